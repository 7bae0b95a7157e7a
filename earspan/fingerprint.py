"""Short digests that tell whether stored work is still valid."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from pydantic_core import to_jsonable_python

PACKAGE = Path(__file__).parent

# Parsing every module would cost each run a third of a second.
_IMPORT = re.compile(
    r"^ *(?:from (earspan[\w.]*) import (\([^)]*\)|.*)|import (earspan[\w.]*))", re.M
)


def fingerprint(*values: object) -> str:
    text = json.dumps(to_jsonable_python(values), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


@cache
def code_fingerprint() -> str:
    """Changes with any file of the package that a run may read."""
    files = [*PACKAGE.glob("*.py")]
    for layer in PACKAGE.iterdir():
        files += [*layer.rglob("*.py"), *layer.rglob("*.sql"), *layer.glob("templates/*")]
    return _of_files(files)


@cache
def reading_fingerprint() -> str:
    """Changes with the code that turns a file into staged rows."""
    sources = (PACKAGE / "sources").rglob("*.py")
    return _of_files(
        [
            *(file for file in sources if file.parent.name != "simulation"),
            *(PACKAGE / "sql/queries/staging").glob("*.sql"),
            *(PACKAGE / f"sql/macros/{name}.sql" for name in ("names", "parsing")),
            PACKAGE / "sql/database.py",
        ]
    )


@cache
def module_fingerprint(module: str) -> str:
    return _of_files([_file_of(module)])


def with_imports(modules: Iterable[str], *, not_through: Collection[str] = ()) -> set[str]:
    """These modules of ours and all that they import, also inside functions."""
    found, waiting = set(), set(modules)
    while waiting:
        found.add(module := waiting.pop())
        waiting |= imports_of(module).difference(found, not_through)
    return found


@cache
def imports_of(module: str) -> frozenset[str]:
    found = set()
    for origin, names, whole in _IMPORT.findall(_file_of(module).read_text(encoding="utf-8")):
        if whole:
            found.add(whole)
        for name in re.findall(r"(\w+)(?: as \w+)?", re.sub("#.*", "", names)):
            found.add(f"{origin}.{name}" if _file_of(f"{origin}.{name}").exists() else origin)
    return frozenset(found)


def _file_of(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _of_files(files: Iterable[Path]) -> str:
    return fingerprint([hashlib.sha256(file.read_bytes()).hexdigest() for file in sorted(files)])
