"""Reading and writing `earspan.toml`, with errors that name the key."""

import difflib
import os
import shutil
import tomllib
from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from earspan.errors import EarspanError
from earspan.files import replacing
from earspan.settings import FORMAT_VERSION, Section, Settings, Source, described_settings
from earspan.settings.upgrade import upgraded

Model = TypeVar("Model", bound=Section)


def read_settings(file: Path) -> Settings:
    return validated(Settings, tomllib.loads(current_text(file)), str(file))


def current_text(file: Path) -> str:
    """As it reads in today's format, whichever format it has on disk."""
    try:
        text = file.read_text(encoding="utf-8-sig")
        version = tomllib.loads(text).get("format_version")
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise EarspanError(f"{file} is not valid UTF-8 TOML: {error}") from None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise EarspanError(f"{file} is from a newer Earspan (format {version}). Upgrade Earspan.")
    return upgraded(text, version)


def replace_text(file: Path, text: str) -> None:
    """In one step. The file keeps its mode, and a link to it stays a link."""
    file = file.resolve()
    with replacing(file) as unfinished:
        unfinished.unlink(missing_ok=True)  # one that a kill left may be read-only
        with unfinished.open("w", encoding="utf-8") as stream:
            shutil.copymode(file, unfinished)
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())


def from_assignments(
    model: type[Model], assignments: Iterable[str], values: dict[str, Any] | None = None
) -> Model:
    """Defaults, or these values, overridden by `KEY=VALUE` texts, such as `tags.top=250`."""
    values = deepcopy(values or {})
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        *sections, name = key.split(".")
        table = values
        for section in sections:
            table = table.setdefault(section, {}) if isinstance(table, dict) else table
        if not equals or not isinstance(table, dict):
            raise EarspanError(f"--set {assignment}: write KEY=VALUE, such as tags.top=250.")
        try:
            table[name] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            table[name] = text  # a bare word, as people type it in a shell
    return validated(model, values, "--set")


def validated(model: type[Model], values: dict[str, Any], origin: str) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        keys = [key for key, _, _ in described_settings(model())]
        keys += model.model_fields
        keys += [f"sources.{name}" for name in Source.model_fields if "sources" in keys]
        problems = (f"{origin}: {_explain(problem, keys)}" for problem in error.errors())
        raise EarspanError("\n".join(problems)) from None


def _explain(problem: ErrorDetails, known_keys: list[str]) -> str:
    key = ".".join(part for part in problem["loc"] if isinstance(part, str) and "[" not in part)
    if problem["type"] != "extra_forbidden":
        return f"{key or 'sources'}: {problem['msg'].removeprefix('Value error, ')}."
    name = key.rpartition(".")[2]
    misplaced = [known for known in known_keys if known.rpartition(".")[2] == name]
    near = misplaced or difflib.get_close_matches(key, known_keys, n=1, cutoff=0.5)
    return f"unknown key {key}." + (f" Did you mean {near[0]}?" if near else "")
