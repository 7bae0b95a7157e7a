"""Slices of Spotify's Million Playlist Dataset, by artist and title, as personal exports are."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.exports.service import IDENTITY, own_files
from earspan.sources.reader import Batches, Part, batched
from earspan.sources.streams import head
from earspan.sources.tables.nested_json import keys_in, member, records

COLUMNS = ("playlist_id", "position", "artist", "title")
FIRST_PLAYLIST = re.compile(r'"pid"\s*:\s*(\d+)')


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    found = (file for file in files if _is_slice(file, settings.reading.encoding))
    return [Source(format="million_playlist", path=str(file)) for file in found]


def parts(files: Mapping[Path, Source], settings: Settings) -> list[Part]:
    found = []
    starting_with: dict[str, Path] = {}
    for file, source in own_files(files, settings, _is_slice, has_other_files=True).items():
        encoding = settings.reading_for(source).encoding
        first = FIRST_PLAYLIST.search(head(file, encoding))
        if first and (other := starting_with.setdefault(first[1], file)) != file:
            raise EarspanError(f"{other} and {file} hold the same playlists. Keep only one.")
        read = partial(_batches, file, encoding)
        found.append(Part("playlists", file, source, read, notes=IDENTITY))
    return found


def _is_slice(file: Path, encoding: str) -> bool:
    keys = keys_in(head(file, encoding))
    return {"info", "slice"} <= keys or ("playlists" in keys and bool({"pid", "pos"} & keys))


def _batches(file: Path, encoding: str) -> Batches:
    entries = enumerate(_entries(file, encoding), 1)
    return batched((entry | {"row_number": number} for number, entry in entries), COLUMNS)


def _entries(file: Path, encoding: str) -> Iterator[dict[str, Any]]:
    for _, playlist in records(file, encoding, ("playlists",)):
        pid, tracks = member(playlist, "pid"), member(playlist, "tracks")
        if not isinstance(tracks, list):
            yield {"problem": "bad_record"}
            continue
        for track in tracks:
            artist, title = member(track, "artist_name"), member(track, "track_name")
            yield {
                "problem": None if artist and title else "unidentified",
                "playlist_id": pid and f"mpd-{pid}",
                "position": member(track, "pos"),
                "artist": artist,
                "title": title,
            }
