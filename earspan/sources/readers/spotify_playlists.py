"""The playlists in Spotify's account data, without their names or descriptions."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from earspan.fingerprint import fingerprint
from earspan.settings import Settings, Source
from earspan.sources.exports.service import IDENTITY, own_files
from earspan.sources.reader import Batches, Part, batched
from earspan.sources.streams import head
from earspan.sources.tables.nested_json import keys_in, member, records

COLUMNS = ("file", "playlist_id", "position", "artist", "title")


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    found = (file for file in files if _has_playlists(file, settings.reading.encoding))
    return [Source(format="spotify_playlists", path=str(file)) for file in found]


def parts(files: Mapping[Path, Source], settings: Settings) -> list[Part]:
    files = own_files(files, settings, _has_playlists, has_other_files=True)
    first, *others = files
    read = partial(_batches, files, settings)
    return [Part("playlists", first, files[first], read, tuple(others), notes=IDENTITY)]


def _has_playlists(file: Path, encoding: str) -> bool:
    keys = keys_in(head(file, encoding))
    return "playlists" in keys and bool({"lastModifiedDate", "trackName", "localTrack"} & keys)


def _batches(files: Mapping[Path, Source], settings: Settings) -> Batches:
    seen: set[str] = set()
    for file, source in files.items():
        entries = _entries(file, settings.reading_for(source).encoding, seen)
        rows = (row | {"row_number": n, "file": str(file)} for n, row in enumerate(entries, 1))
        yield from batched(rows, COLUMNS)


def _entries(file: Path, encoding: str, seen: set[str]) -> Iterator[dict[str, Any]]:
    for _, playlist in records(file, encoding, ("playlists",)):
        items = member(playlist, "items")
        if not isinstance(items, list):
            yield {"problem": "bad_record"}
            continue
        entries = [*map(_cells, items)]
        # Known by its tracks, so that a playlist in two exports is learned from once.
        playlist_id = f"spotify-{fingerprint(ascii(entries))}"
        repeated = {"problem": "duplicate"} if playlist_id in seen else {}
        seen.add(playlist_id)
        for position, entry in enumerate(entries):
            yield repeated | entry | {"playlist_id": playlist_id, "position": position}


def _cells(item: object) -> dict[str, Any]:
    artist, title = member(item, "track", "artistName"), member(item, "track", "trackName")
    if artist and title:
        return {"artist": artist, "title": title}
    if member(item, "episode"):
        return {"problem": "podcast"}
    return {"problem": "audiobook" if member(item, "audiobook") else "unidentified"}
