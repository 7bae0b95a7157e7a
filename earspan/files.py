"""Writing a file so that a kill or a full disk leaves the old one or the new one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(file: Path, *, by_way_of: Path | None = None) -> Iterator[Path]:
    """A path to write to, which takes the file's name when the block ends.

    It is beside the file, or in the folder `by_way_of` on the same disk.
    """
    unfinished = (by_way_of or file.parent) / f"{file.name}.partial"
    try:
        yield unfinished
        unfinished.replace(file)
    finally:
        unfinished.unlink(missing_ok=True)
