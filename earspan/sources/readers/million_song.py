"""Million Song: undated play counts of songs, and Last.fm's tags of those songs' tracks."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.datasets.million_song_tags import database_tracks, json_track, song_tags
from earspan.sources.datasets.million_song_tracks import (
    ACCEPTED,
    MISMATCH,
    SONG_ID,
    TRACK,
    TRACK_ID,
    TextFiles,
    Tracks,
    pair_rows,
)
from earspan.sources.inputs import LOOKUP
from earspan.sources.reader import Batches, Part, batched
from earspan.sources.streams import first_bytes, head
from earspan.sources.tables.headerless import HeaderlessFile, rejecting
from earspan.sources.tables.loose_records import holds_records

TRIPLET = {"user_id": r"[\w-]+", "item_id": SONG_ID, "plays": r"\d[\d.,Ee+]*"}
LINES = {
    role: re.compile(f"^ *{pattern.pattern}", re.MULTILINE)
    for role, pattern in (("tracks", TRACK), ("mismatches", MISMATCH), ("accepted", ACCEPTED))
}
# `similars` comes first, so a file that is cut short is still known, and then refused.
TAG_FILE = re.compile(rf'"similars"\s*:\s*\[\s*(\]|\[\s*"{TRACK_ID})|"tags"\s*:\s*\[\s*\[\s*"')
IDENTITY = {"identity": "A Million Song item is a song; it has each tag of its tracks once."}
NO_MISMATCH_LIST = {
    "mismatches": "Without sid_mismatches.txt, some songs carry the tags of another song."
}


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    encoding = settings.reading.encoding
    roles = {file: role for file in files if (role := _role(file, encoding))}
    if set(roles.values()) <= {"headed_triplets"}:  # alone, they are a plain table
        return []
    # With an input of their own, the tag files are written to the settings as one glob.
    return [
        Source(format="million_song", path=str(file), input="item_tags" if role == "json" else None)
        for file, role in roles.items()
    ]


def parts(files: Mapping[Path, Source], settings: Settings) -> list[Part]:
    by_role = _by_role(files, settings)
    tracks = Tracks(by_role["tracks"], by_role["mismatches"], by_role["accepted"])
    found = [
        Part("events", file, files[file], partial(_plays, file, encoding))
        for file, encoding in (by_role["triplets"] | by_role["headed_triplets"]).items()
    ]
    found += [
        Part("items", file, files[file], partial(_songs, tracks, file), needs=tracks.files)
        for file in by_role["tracks"]
    ]
    found += [
        Part(LOOKUP, file, files[file], partial(_listed_pairs, file, encoding, pattern))
        for role, pattern in (("mismatches", MISMATCH), ("accepted", ACCEPTED))
        for file, encoding in by_role[role].items()
    ]
    if tag_files := [*by_role["database"], *by_role["json"]]:
        first, *others = tag_files
        if not by_role["tracks"]:
            raise EarspanError(
                f"{first} tags tracks, and plays are of songs. Add unique_tracks.txt, which joins "
                "them, to the sources."
            )
        read = partial(_tags, by_role["database"], by_role["json"], tracks)
        notes = IDENTITY | ({} if by_role["mismatches"] else NO_MISMATCH_LIST)
        needs = (*others, *tracks.files)
        found.append(Part("item_tags", first, files[first], read, needs=needs, notes=notes))
    return found


def _role(file: Path, encoding: str) -> str | None:
    if first_bytes(file, 16) == b"SQLite format 3\0":
        return "database" if b"tid_tag" in first_bytes(file, 1 << 16) else None
    start = head(file, encoding)
    if holds_records(start):
        return "json" if TAG_FILE.search(start) and re.search(TRACK_ID, start) else None
    if table := HeaderlessFile.matching(file, encoding, start, TRIPLET):
        return "headed_triplets" if table.has_added_header else "triplets"
    return next((role for role, line in LINES.items() if line.search(start)), None)


def _by_role(files: Mapping[Path, Source], settings: Settings) -> dict[str, dict[Path, str]]:
    encodings = {source: settings.reading_for(source).encoding for source in set(files.values())}
    by_role: dict[str, dict[Path, str]] = defaultdict(dict)
    for file, source in files.items():
        role = _role(file, encodings[source])
        if role is None:
            raise _not_million_song(file)
        by_role[role][file] = encodings[source]
    return by_role


def _not_million_song(file: Path) -> EarspanError:
    return EarspanError(
        f"{file} is not a Million Song file: triplets, track list, mismatches or tags. Download "
        "it again, or take it out of the sources."
    )


def _plays(file: Path, encoding: str) -> Batches:
    table = HeaderlessFile.matching(file, encoding, head(file, encoding), TRIPLET)
    if table is None:
        raise _not_million_song(file)
    batches = table.batches({name: name for name in TRIPLET})
    batches = rejecting(batches, "item_id", SONG_ID, "bad_song_id")
    # Staging would take a blank count for one play.
    return rejecting(batches, "plays", r"\d.*", "bad_plays")


def _songs(tracks: Tracks, file: Path) -> Batches:
    return batched(tracks.rows(file), ("item_id", "artist", "title"))


def _listed_pairs(file: Path, encoding: str, pattern: re.Pattern[str]) -> Batches:
    return batched(pair_rows(file, encoding, pattern), ())


def _tags(databases: TextFiles, json_files: TextFiles, tracks: Tracks) -> Batches:
    tagged = chain(
        *map(database_tracks, databases),
        (json_track(file, encoding) for file, encoding in json_files.items()),
    )
    return batched(song_tags(tagged, tracks), ("file", "item_id", "tag", "strength"))
