"""Short digests that tell whether stored work is still valid."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pydantic_core import to_jsonable_python

PACKAGE = Path(__file__).parent


def fingerprint(*values: object) -> str:
    text = json.dumps(to_jsonable_python(values), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def file_fingerprint(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:20]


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
            *(PACKAGE / "sql/staging").glob("*.sql"),
            *(PACKAGE / f"sql/ingest/{name}.sql" for name in ("days", "outcomes")),
            *(PACKAGE / f"sql/macros/{name}.sql" for name in ("names", "parsing")),
            PACKAGE / "store/database.py",
        ]
    )


def _of_files(files: Iterable[Path]) -> str:
    return fingerprint([*map(file_fingerprint, sorted(files))])
