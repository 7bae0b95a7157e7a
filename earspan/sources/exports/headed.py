"""A personal export that is one table with a header of its own."""

from collections.abc import Callable, Mapping
from pathlib import Path

import pyarrow as pa

from earspan.errors import EarspanError
from earspan.sources.exports.plays import History
from earspan.sources.exports.service import Service
from earspan.sources.names import name_key
from earspan.sources.streams import head
from earspan.sources.tables.delimited import DelimitedFile

NO_CHANNEL = {"channel": "This export has no channel: organic or programmed is unknown."}


def service(
    format: str,
    marks: tuple[str, ...],
    columns: Mapping[str, tuple[str, ...]],
    judge: Callable[[pa.Table], pa.Table],
    *,
    is_utc: bool,
) -> Service:
    """`marks` are the columns that it is known by, and `columns` lists each one's names.

    `judge` gives a problem to the rows that are no plays of music.
    """

    def is_header(names: list[str]) -> bool:
        keys = {*map(name_key, names)}
        return keys.issuperset(map(name_key, marks)) and not keys & {"userid", "user"}

    def is_history(file: Path, encoding: str) -> bool:
        start = head(file, encoding, 1 << 14).lower()
        return marks[0].lower() in start and is_header(_open(file, encoding).names)

    def _open(file: Path, encoding: str) -> DelimitedFile:
        return DelimitedFile.with_header(file, encoding, is_header)

    def read(file: Path, encoding: str) -> History:
        table = _open(file, encoding)
        own = {name_key(name): name for name in table.names}
        found = {
            column: own[key]
            for column, names in columns.items()
            for key in map(name_key, reversed(names))
            if key in own
        }
        if lacking := [columns[name][0] for name in ("artist", "title") if name not in found]:
            raise EarspanError(
                f"{file} has no column {lacking[0]}, so its songs cannot be told apart. Add that "
                "column, or use an export that has it."
            )
        return History(map(judge, table.batches(found)), to_the_second=None, is_utc=is_utc)

    return Service(format, is_history, lambda file, _: file.parent, read, lambda _: NO_CHANNEL)
