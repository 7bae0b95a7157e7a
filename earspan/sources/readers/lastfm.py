"""One listener's Last.fm scrobbles, as the exporters and people's own scripts save them."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.exports.plays import CELLS, History
from earspan.sources.exports.scrobble_tables import is_scrobble_table, read_scrobble_table
from earspan.sources.exports.service import Service
from earspan.sources.paths import ACCOUNT_IN_FILE_NAME
from earspan.sources.reader import batched, with_column
from earspan.sources.streams import head
from earspan.sources.tables.nested_json import Record, is_blank_json, keys_in, member, records

EXPORTER_FILE_NAME = re.compile(r"(scrobbles|recenttracks|lastfmstats)-.*\.json")
ACCOUNT = re.compile(r'"user(?:name)?"\s*:\s*"([^"]+)"|\bDate#([\w-]+)')
# Last.fm numbers its undated scrobbles from 1, so they read as times in 1970. 20240305 is a day.
UNDATED = r"^\d{1,9}(\.0+)?$|(^|[ /.])1970([ ,/.-]|$)"
DAY = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\.0+)?$"
# Among a spreadsheet's day numbers, a whole one is a midnight.
SHEET_TIME, SHEET_MIDNIGHT = r"^[3-9]\d{4}\.\d*[1-9]", r"^[3-9]\d{4}(\.0+)?$"


def _is_api_json(start: str) -> bool:
    keys = keys_in(start)
    return bool(
        "recenttracks" in keys
        or {"artist", "#text", "uts"} <= keys
        or {"artist", "#text", "nowplaying"} <= keys
        or ("scrobbles" in keys and ({"artist", "track"} <= keys or "username" in keys))
    )


def _is_history(file: Path, encoding: str) -> bool:
    start = head(file, encoding)
    keys = keys_in(start)
    # Loved tracks are exported in the same layouts, and Spotify has a flat one of its own.
    if file.name.startswith("lovedtracks") or keys & {"lovedtracks", "trackName"}:
        return False
    is_named = bool(EXPORTER_FILE_NAME.match(file.name)) and is_blank_json(start)
    return is_named or _is_api_json(start) or is_scrobble_table(file, encoding)


def _export_of(file: Path, encoding: str) -> Hashable:
    if inside := ACCOUNT.search(head(file, encoding)):
        return (inside[1] or inside[2]).lower()
    in_name = ACCOUNT_IN_FILE_NAME.search(file.name)
    return in_name[0].lower() if in_name else file


def _read(file: Path, encoding: str) -> History:
    start = head(file, encoding)
    if _is_api_json(start) or not is_scrobble_table(file, encoding):
        scrobbles = records(file, encoding, ("recenttracks", "scrobbles", "track"))
        rows = ({"row_number": number} | _cells(scrobble) for number, scrobble in scrobbles)
        history = History(batched(rows, CELLS), to_the_second=True)
    else:
        history = read_scrobble_table(file, encoding)
        history = replace(history, batches=(_unambiguous(own, file) for own in history.batches))
    return replace(history, batches=map(_without_false_times, history.batches))


def _cells(scrobble: Record | None) -> dict[str, Any]:
    if scrobble is None:
        return {"problem": "bad_json"}
    if "artist" not in scrobble:
        return {"problem": "bad_record"}
    # Every page of an export repeats the track that was playing at the time.
    if member(scrobble, "@attr", "nowplaying") in ("true", True):
        return {"problem": "now_playing"}
    artist, date = scrobble["artist"], scrobble.get("date")
    return {
        "artist": artist.get("#text", artist.get("name")) if isinstance(artist, dict) else artist,
        "title": scrobble.get("name", scrobble.get("track")),
        "played_at": date.get("uts", date.get("#text")) if isinstance(date, dict) else date,
    }


def _unambiguous(rows: pa.Table, file: Path) -> pa.Table:
    times = rows["played_at"].filter(pc.match_substring_regex(rows["played_at"], r"\d"))
    if len(times) and pc.all(pc.match_substring_regex(times, SHEET_MIDNIGHT)).as_py():
        raise EarspanError(
            f"{file}: every time is a number like {times[0]}, which may be a spreadsheet's day or "
            "Last.fm's mark for an undated scrobble. Format that column as dates, or empty it."
        )
    return rows


def _without_false_times(batch: pa.Table) -> pa.Table:
    undated, day = (pc.match_substring_regex(batch["played_at"], own) for own in (UNDATED, DAY))
    if pc.any(pc.match_substring_regex(batch["played_at"], SHEET_TIME)).as_py():
        day = pc.match_substring_regex(batch["played_at"], SHEET_MIDNIGHT)
    times = pc.if_else(pc.and_not(undated, day), None, batch["played_at"])
    return with_column(batch, "played_at", times)


def _notes(files: Sequence[Path]) -> Mapping[str, str]:
    return {"channel": "Scrobbles do not say what chose a track, so their channel is unknown."}


_SERVICE = Service("lastfm", _is_history, _export_of, _read, _notes, has_other_files=False)
parts = _SERVICE.parts


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    """A project that names its own columns has plain tables."""
    if settings.columns.get("events"):
        return []
    return _SERVICE.recognise(files, settings)
