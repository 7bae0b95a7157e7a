"""The text of `earspan.toml`: a line for each choice, and a commented-out one for each default."""

import io
import re
import tomllib
from collections.abc import Collection, Iterator
from typing import Any

import tomlkit

from earspan.settings import FORMAT_VERSION, Settings, described_settings

HEADER = """\
# To choose a setting, remove the # before its name and edit the value. A setting that is
# not chosen follows the default of the installed release.

"""
_LONGEST_SHOWN_LIST = 12

# A dotted key, split.
Key = tuple[str, ...]


def render_settings(settings: Settings) -> str:
    """Only what was set is in force, so that corrected defaults reach the project."""
    settings = settings.model_copy(update={"format_version": FORMAT_VERSION})
    chosen = settings.model_dump(exclude_unset=True)
    text, current = HEADER, ""
    for key, field, value in described_settings(settings):
        section, _, name = key.rpartition(".")
        if section != current:
            text, current = f"{text}\n[{section}]\n", section
        if key == "sources":
            value = [source.model_dump(exclude_defaults=True) for source in settings.sources]
        if key in ("sources", "columns"):
            text += f"\n# {field.description}\n{tomlkit.dumps({key: value})}"
        elif name in (chosen.get(section, {}) if section else chosen):
            text += f"# {field.description}\n{_line(name, value)}"
        else:
            text += f"# {field.description}\n{unchosen_line(name, value)}"
    return text


def unchosen_line(name: str, default: object) -> str:
    if isinstance(default, list) and len(default) > _LONGEST_SHOWN_LIST:
        return f'# Write {name} = ["a", "b"] to replace the {len(default)} in docs/settings.md.\n'
    return "#" + _line(name, default)


def _line(name: str, value: Any) -> str:
    item = tomlkit.inline_table() if isinstance(value, dict) else tomlkit.item(value)
    if isinstance(value, dict):
        item.update(value)
    return f"{name} = {item.as_string()}\n"


def uncommented(text: str, keys: Collection[str]) -> str:
    """With a line in force for these keys wherever a commented-out one holds their place."""
    pieces = list(statements(text))
    waiting = {tuple(key.split(".")) for key in keys}
    waiting -= {(*table, *key_of(statement)) for table, statement in pieces}
    lines = []
    for table, statement in pieces:
        place = re.fullmatch(r'#((\w+) = (?:\[\]|"")\n?)', statement)
        if place and (key := (*table, place[2])) in waiting:
            waiting.remove(key)
            lines.append(place[1])
        else:
            lines.append(statement)
    return "".join(lines)


def statements(text: str) -> Iterator[tuple[Key, str]]:
    """Valid TOML cut into headers, comments and assignments, each with the table it is in."""
    table: Key = ()
    statement = ""
    for line in io.StringIO(text):
        may_end = not statement or re.search(r"""[\]}]|"{3}|'{3}""", line)
        statement += line
        if may_end and (values := _parsed(statement)) is not None:
            table = _path(values) if statement.lstrip().startswith("[") else table
            yield table, statement
            statement = ""


def key_of(statement: str) -> Key:
    """Empty unless it is an assignment."""
    return _path(_parsed(statement.partition("=")[0] + "= 0") or {})


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None


def _path(values: object) -> Key:
    if not isinstance(values, dict) or not values:
        return ()
    ((name, inner),) = values.items()
    return (name, *_path(inner))
