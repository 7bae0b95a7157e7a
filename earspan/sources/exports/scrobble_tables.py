"""One listener's scrobbles as a table: artist, title and time, with or without a header."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from earspan.errors import EarspanError
from earspan.sources.exports.plays import CELLS, History
from earspan.sources.names import name_key
from earspan.sources.reader import Batches, with_column
from earspan.sources.streams import JSON, head
from earspan.sources.tables.columns import match_columns
from earspan.sources.tables.delimited import DELIMITERS, DelimitedFile, cells_of
from earspan.sources.tables.opening import TabularFile, open_table
from earspan.sources.tables.repairs import clock_column, with_clock
from earspan.sources.tables.texts import as_texts

_LASTFM_TIME = r"\d\d? [A-Z][a-z]{2} \d{4},? \d\d?:\d\d"
_MBID = r"([0-9a-f-]{36})?"
# Each layout's columns, with what their cells look like. The patterns are strict, since the first
# column of some other table without a header may well be its users.
HEADERLESS: Sequence[dict[str, str]] = (
    {"artist": ".*", "album": ".*", "track": ".*", "utc_time": f"({_LASTFM_TIME})?"},
    {"uts": r"\d+", "utc_time": _LASTFM_TIME, "artist": ".*", "artist_mbid": _MBID}
    | {"album": ".*", "album_mbid": _MBID, "track": ".*", "track_mbid": _MBID},
    {"artist": ".*", "album": ".*", "album_mbid": _MBID, "track": ".*", "uts": r"\d{13}"},
)
_UNIX_TIME = re.compile(r"(date.?)?uts|unix.?time(stamp)?|date#.*", re.IGNORECASE)
_UTC_TIME = re.compile(r"utc.?time|(date|time|datetime).?utc", re.IGNORECASE)
# With such a column, the rows are several people's, or are not one play each.
_NOT_SCROBBLES = re.compile(
    r"user|listener|member|participant|person|subject|respondent|donor|customer|account|profile"
    r"|^(playlist(id|name)?|pid|itemid|tag|rank|ranker)$"
)
_SCROBBLE_COLUMNS = re.compile(
    r"|index|unnamed\d*|x|.*(album|artist|track|song|mbid|url|image|date|time).*"
    r"|title|name|loved|streamable|duration|year|month|day|weekday|hour"
)


def is_scrobble_table(file: Path, encoding: str) -> bool:
    start = head(file, encoding).lstrip()
    if re.match(r"\{|\[\s*[\[\]{]", start) and not _columns(_first_flat_record(start)):
        return False
    try:
        table = _open(file, encoding)
        return bool(_columns(table.names)) and not _may_hold_several_people(table)
    except EarspanError:
        return False


def read_scrobble_table(file: Path, encoding: str) -> History:
    table = _open(file, encoding)
    columns = _columns(table.names)
    if not columns or _may_hold_several_people(table):
        raise EarspanError(f"{file} is not one listener's table. Give its source format = plain.")
    if twice := [column for column, name in columns.items() if table.names.count(name) > 1]:
        raise EarspanError(f"{file} has two columns for {twice[0]}. Rename or remove one.")
    is_unix = bool(_UNIX_TIME.fullmatch(columns["played_at"]))
    batches = map(as_texts, with_clock(table.batches(columns)))
    return History(
        _marking_now_playing(batches, by_exporter=table.names in map(list, HEADERLESS)),
        to_the_second=is_unix or None,
        is_utc=is_unix or bool(_UTC_TIME.fullmatch(columns["played_at"])),
    )


def _marking_now_playing(batches: Batches, by_exporter: bool) -> Batches:
    """The track that was playing heads each page, with no time. Undated scrobbles come last.

    In a script's own table, that is taken to be so only if the first row shows it.
    """
    if not (pieces := [*batches]):
        return
    rows = pa.concat_tables(pieces, promote_options="default").sort_by("row_number")
    has_time = np.array(pc.match_substring_regex(rows["played_at"].fill_null(""), r"\d"))
    is_playing = np.zeros(len(rows), np.bool_)
    if by_exporter or has_time[:2].tolist() == [False, True]:
        is_playing[:-1] = has_time[1:] & ~has_time[:-1]
        is_playing &= is_playing.sum() > 1  # a single one may as well be undated
    yield with_column(rows, "problem", pc.if_else(is_playing, "now_playing", rows["problem"]))


def _open(file: Path, encoding: str) -> TabularFile:
    lines = head(file, encoding).split("\n", 50)[:50]
    for delimiter in DELIMITERS:
        rows = [row for line in lines if any(row := cells_of(line, delimiter))]
        for layout in HEADERLESS:
            if _has_layout(rows, layout):
                return DelimitedFile(file, encoding, delimiter, [*layout])
    return open_table(file, encoding, lambda names: {"artist", "title"} <= _matched(names).keys())


def _has_layout(rows: list[list[str]], layout: dict[str, str]) -> bool:
    """Most rows fit, and so do all above the first with a time, where a header would be."""

    def fits(row: list[str]) -> bool:
        is_as_wide = len(row) >= len(layout) and not any(row[len(layout) :])
        return is_as_wide and all(map(re.fullmatch, layout.values(), row))

    leading = (dict(zip(layout, row, strict=False)) for row in takewhile(fits, rows))
    is_dated = any(row.get("uts") or row.get("utc_time") for row in leading)
    return is_dated and 2 * sum(map(fits, rows)) > len(rows)


def _may_hold_several_people(table: TabularFile) -> bool:
    """Any column that exporters do not write may tell people apart, unless it never varies."""
    read = _columns(table.names).values()
    unknown = [
        name
        for name in table.names
        if name not in read
        and not _UNIX_TIME.fullmatch(name)
        and not _SCROBBLE_COLUMNS.fullmatch(name_key(name))
    ]
    for name in unknown:
        values = set()
        for batch in table.batches({"cell": name}):
            values.update(batch["cell"].filter(batch["problem"].is_null()).unique().to_pylist())
            if len(values) > 1:
                return True
    return False


def _first_flat_record(start: str) -> list[str]:
    try:
        record, _ = JSON.raw_decode(start.removeprefix("[").lstrip())
    except (ValueError, RecursionError):
        return []
    is_flat = isinstance(record, dict) and not any(
        isinstance(value, list | dict) for value in record.values()
    )
    return list(record) if is_flat else []


def _matched(names: Sequence[str]) -> dict[str, str]:
    found = match_columns("events", names, {})
    return {column: name for column, name in found.items() if isinstance(name, str)}


def _columns(names: Sequence[str]) -> dict[str, str]:
    """Empty unless this is a table of single plays with no user column."""
    found = _matched(names)
    times = [name for form in (_UNIX_TIME, _UTC_TIME) for name in names if form.fullmatch(name)]
    if times:
        found["played_at"] = times[0]
    others = (name_key(name) for name in names if name not in times)
    if {"user_id", "plays"} & found.keys() or any(map(_NOT_SCROBBLES.search, others)):
        return {}
    if not {"artist", "title", "played_at"} <= found.keys():
        return {}
    columns = {column: found[column] for column in CELLS if column in found}
    return columns | clock_column(names, found["played_at"])
