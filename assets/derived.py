"""Files that several steps share, kept in `.earspan/derived` until what they come from changes.

A folder's name identifies its contents, and it gets that name only once it is complete.
"""

import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path

from earspan.assets.step import Build
from earspan.fingerprint import fingerprint, module_fingerprint, with_imports
from earspan.sql.database import scalar

LISTING = "contents.txt"


def kept(parent: Path, kind: str, key: object, write: Callable[[Path], None]) -> Path:
    """The folder that `write` fills for this key. It replaces any other of its kind."""
    folder = parent / f"{kind}-{fingerprint(key)}"
    if not _is_whole(folder):
        for stale in parent.glob(f"{kind}-*"):
            shutil.rmtree(stale)
        unfinished = parent / f"{kind}-unfinished"
        unfinished.mkdir(parents=True)
        write(unfinished)
        listing = _sizes(unfinished)
        (unfinished / LISTING).write_text(listing, encoding="utf-8")
        unfinished.replace(folder)
    return folder


def _is_whole(folder: Path) -> bool:
    """A deletion or a copy may have been cut short."""
    listing = folder / LISTING
    return listing.exists() and listing.read_text(encoding="utf-8") == _sizes(folder)


def _sizes(folder: Path) -> str:
    files = (file for file in sorted(folder.iterdir()) if file.is_file() and file.name != LISTING)
    return "".join(f"{file.name} {file.stat().st_size}\n" for file in files)


@cache
def code_of(module: str) -> list[str]:
    modules = with_imports([module], not_through=["earspan.assets.step"])
    return [module_fingerprint(name) for name in sorted(modules)]


def is_hidden(build: Build, table: str) -> bool:
    """Whether a temporary namesake stands in for the stored table, as in `cut_off`."""
    namesakes = "FROM information_schema.tables WHERE table_catalog = 'temp' AND table_name = ?"
    return bool(scalar(build.db, f"SELECT EXISTS ({namesakes})", table))


def rows_of(build: Build, table: str) -> str:
    """Identifies the rows that a query on this name sees."""
    if not is_hidden(build, table):
        return build.digests(table)[table]
    digest = f"SELECT concat(count(*), ':', sum(hash(hash(*COLUMNS(*))))) FROM {table}"
    return str(scalar(build.db, digest))
