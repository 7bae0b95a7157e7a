"""The rows of personal exports, parsed early so that plays can be compared between files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from earspan.settings import Reading
from earspan.sources.cleaning import Cleaner
from earspan.sources.reader import Batches

CELLS = ("artist", "title", "played_at", "ms_played", "skipped")
# These only tell one play from another, and are never staged.
CLUES = ("uri", "offline", "offline_at")
_ROWS = pa.schema(
    {"row_number": pa.int64()} | dict.fromkeys(("file", "problem", *CELLS, *CLUES), pa.string())
)
# Exports of one play differ in these: one Last.fm exporter even deletes commas from names.
_UNSTEADY_MARKS = r"""[,"'\x{2019}\s\pZ]"""


@dataclass(frozen=True)
class History:
    """One file's rows, with any of CELLS and CLUES."""

    batches: Batches
    # Whether its times are exact, rather than cut to the minute. None: let the times show.
    to_the_second: bool | None
    # False if times without an offset are in the zone of the reading settings.
    is_utc: bool = True


class Play(NamedTuple):
    file: str
    row_number: int
    problem: str | None
    artist: str
    title: str
    second: int | None
    to_the_second: bool
    ms_played: int | None
    uri: str | None
    offline: bool
    offline_at: str | None

    @property
    def track(self) -> tuple[str, str]:
        return self.artist, self.title


@dataclass(frozen=True)
class ParsedExport:
    # Still text, but with times in UTC, so that files in several zones can share a part.
    rows: pa.Table
    # The rows that are well formed and name something, podcasts included.
    plays: list[Play]
    # Those whose times were put in the zone of the reading settings.
    local_files: list[Path]


def parse_export(histories: Mapping[Path, History], reading: Reading) -> ParsedExport:
    """Of files that write their times alike. Staging's own parser reads the cells."""
    rows = pa.concat_tables(
        [_ROWS.empty_table()]
        + [
            _widened(batch, file)
            for file, history in histories.items()
            for batch in history.batches
        ]
    )
    cells = rows.drop_columns(CLUES).append_column("user_id", pa.repeat("listener", len(rows)))
    cleaner = Cleaner("events", reading)
    typed = cleaner.clean(cells)
    local = [
        file for file, own in histories.items() if not own.is_utc and cleaner.has_local_times()
    ]
    times = typed["played_at"]
    unnamed = pc.if_else(pc.equal(typed["outcome"], "missing_item"), "unidentified", None)
    settled = {"problem": unnamed, "played_at": times, "ms_played": typed["ms_played"]}
    for name, values in settled.items():
        column = pc.coalesce(values.cast(pa.string()), rows[name])
        rows = rows.set_column(rows.column_names.index(name), name, column)

    seconds = pc.divide(times.cast(pa.int64()), 1_000_000)
    plays = pa.table(
        {name: rows[name] for name in Play._fields if name in rows.column_names}
        | {
            "artist": _comparable(typed["artist"]),
            "title": _comparable(typed["title"]),
            "second": seconds,
            "to_the_second": _exactness(histories, rows["file"], times),
            "ms_played": typed["ms_played"],
            "offline": pc.is_valid(rows["offline"]),
        }
    )
    judged = pc.or_(pc.equal(typed["outcome"], "kept"), pc.is_valid(rows["problem"]))
    plays = plays.filter(pc.and_(judged, pc.is_valid(typed["item_id"])))
    columns = (plays[name].to_pylist() for name in Play._fields)
    made = [*map(Play._make, zip(*columns, strict=True))]
    return ParsedExport(rows.drop_columns(CLUES), made, local)


def _widened(batch: pa.Table, file: Path) -> pa.Table:
    batch = batch.append_column("file", pa.repeat(str(file), len(batch)))
    for name in set(_ROWS.names) - set(batch.column_names):
        batch = batch.append_column(name, pa.nulls(len(batch), pa.string()))
    return batch.select(_ROWS.names).cast(_ROWS)


def _comparable(names: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_lower(pc.replace_substring_regex(names.cast(pa.string()), _UNSTEADY_MARKS, ""))


def _exactness(
    histories: Mapping[Path, History], files: pa.ChunkedArray, times: pa.ChunkedArray
) -> pa.ChunkedArray:
    with_seconds = set(files.filter(pc.not_equal(pc.second(times), 0)).unique().to_pylist())
    exact = [
        str(file)
        for file, history in histories.items()
        if history.to_the_second or (history.to_the_second is None and str(file) in with_seconds)
    ]
    return pc.is_in(files, pa.array(exact, pa.string()))
