"""Seeing which settings, queries and macros a step uses, so that nobody has to list them.

A step is a function of its code and of what it reads. While none of what it was seen to use has
changed, it would take the same path again, so the rest cannot matter.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from types import FunctionType
from typing import Any, cast

from earspan.assets.step import Build
from earspan.settings import Section, Settings, described_settings
from earspan.sql import files

# They decide where, when and whether work is done, and no result.
WITHOUT_EFFECT = ("cluster", "memory_limit", "partitions", "rankers.enabled", "refresh.")


@dataclass
class Uses:
    """By name. Settings have their dotted keys."""

    settings: list[str] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)
    macros: list[str] = field(default_factory=list)


def setting_values(settings: Settings) -> dict[str, Any]:
    """All that a result may depend on. With `_` for the dot, a key is a variable in SQL."""
    values = {key: value for key, _, value in described_settings(settings)}
    values["borrows"] = any(source.borrow for source in settings.sources)
    return {key: value for key, value in values.items() if not key.startswith(WITHOUT_EFFECT)}


@cache
def macro_texts() -> dict[str, str]:
    text = "".join(files.macros(file.stem) for file in sorted(files.FOLDER.glob("macros/*.sql")))
    _, *pieces = re.split(r"\bCREATE\b[\w ]*? MACRO (\w+)", re.sub(r"(?m)^\s*--.*", "", text))
    texts: dict[str, str] = {}
    for name, body in zip(pieces[::2], pieces[1::2], strict=True):
        texts[name] = texts.get(name, "") + body.strip()
    return texts


@contextmanager
def watch(build: Build) -> Iterator[tuple[Build, Uses]]:
    """A build to use in place of this one, and what was used of it once the block has ended."""
    uses, db = Uses(), build.db
    read: set[str] = set()
    db.execute("CALL enable_logging('QueryLog')").fetchall()
    db.execute("CALL truncate_duckdb_logs()").fetchall()
    with files.queries_opened() as opened:
        yield replace(build, settings=cast(Settings, _Watched(build.settings, "", read))), uses
    # The log has SQL that was written in Python, and the files have SQL for other sessions.
    logged = db.execute("SELECT DISTINCT message FROM duckdb_logs").fetchall()
    sql = "\n".join(statement for (statement,) in logged)
    queries = files.all_queries()
    uses.queries = [name for name, text in queries.items() if name in opened or text.strip() in sql]
    sql += "".join(queries[name] for name in uses.queries)
    uses.macros = sorted(_macros_called_by(sql))
    sql += "".join(macro_texts()[name] for name in uses.macros)
    # A variable whose name is computed could be any.
    variables = set(re.findall(r"getvariable\s*\(\s*(?:'(\w+)'\s*\))?", sql, re.IGNORECASE))
    uses.settings = [
        key
        for key in setting_values(build.settings)
        if key in read or variables & {key.replace(".", "_"), ""}
    ]


def _macros_called_by(sql: str) -> set[str]:
    called: set[str] = set()
    while new := (set(re.findall(r"(\w+)\(", sql)) & macro_texts().keys()) - called:
        called |= new
        sql = "\n".join(macro_texts()[name] for name in new)
    return called


class _Watched:
    """Stands in for a section of the settings, and notes the keys that are read."""

    __slots__ = ("_prefix", "_read", "_section")

    def __init__(self, section: Section, prefix: str, read: set[str]) -> None:
        self._section, self._prefix, self._read = section, prefix, read

    def __getattr__(self, name: str) -> Any:
        if isinstance(derived := vars(type(self._section)).get(name), property | FunctionType):
            return derived.__get__(self)  # it reads its settings through this stand-in
        value = getattr(self._section, name)
        if name not in type(self._section).model_fields:
            self._whole()  # Pydantic, or a library that takes the section apart
        elif isinstance(value, Section):
            return _Watched(value, f"{self._prefix}{name}.", self._read)
        else:
            self._read.add(self._prefix + name)
        return value

    def model_dump(self, **options: Any) -> dict[str, Any]:
        dumped = self._section.model_dump(**options)
        # What an option such as exclude_defaults leaves out was looked at too.
        for name in self._section.model_dump(
            include=options.get("include"), exclude=options.get("exclude")
        ):
            if isinstance(inner := getattr(self, name), _Watched):
                inner._whole()
        return dumped

    def _whole(self) -> Section:
        self._read.update(key for key, _, _ in described_settings(self._section, self._prefix))
        return self._section

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter(self._whole())

    def __eq__(self, other: object) -> bool:
        return self._whole() == other

    def __hash__(self) -> int:
        return hash(self._whole())

    def __repr__(self) -> str:
        return repr(self._whole())

    def __reduce_ex__(self, protocol: Any) -> Any:
        return next, (iter([self._whole()]),)  # a copy, as for another process, is a plain section
