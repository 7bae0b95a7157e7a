"""Last.fm's tags of Million Song tracks, moved to the songs that were played."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from earspan.errors import EarspanError
from earspan.sources.datasets.million_song_tracks import Row, Tracks
from earspan.sources.names import name_key
from earspan.sources.streams import read_json

# A track's id, and a row for each of its tags in one file.
TaggedTrack = tuple[str, list[Row]]

# The numbers in tid_tag are the ROWIDs of the other two tables.
PAIRS = """
    SELECT tids.tid, pair.rowid, CAST(tags.tag AS TEXT), CAST(pair.val AS TEXT)
    FROM tid_tag AS pair
    LEFT JOIN tids ON tids.rowid = pair.tid
    LEFT JOIN tags ON tags.rowid = pair.tag
    ORDER BY pair.tid, pair.rowid
"""


def database_tracks(file: Path) -> Iterator[TaggedTrack]:
    name = str(file)
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as db:
            for track, pairs in groupby(db.execute(PAIRS), itemgetter(0)):
                yield track, [_row(name, track, *pair[1:]) for pair in pairs]
    except sqlite3.Error as error:
        raise EarspanError(
            f"{file} cannot be read as the tag database: it is damaged, cut short or compressed. "
            "Unpack it, or download it again.",
            private=str(error),
        ) from None


def json_track(file: Path, encoding: str) -> TaggedTrack:
    """A row is a tag. A file without any has one row, so that the ledger lists it."""
    name = str(file)
    match read_json(file, encoding):
        case {"track_id": str(track), "tags": []}:
            return track, [{"file": name, "row_number": 1, "problem": "untagged_track"}]
        case {"track_id": str(track), "tags": list(tags)}:
            pairs = (p if isinstance(p, list) and len(p) == 2 else (None, None) for p in tags)
            return track, [_row(name, track, number, *pair) for number, pair in enumerate(pairs, 1)]
    return "", [{"file": name, "row_number": 1, "problem": "bad_tag_file"}]


def song_tags(tagged: Iterable[TaggedTrack], tracks: Tracks) -> Iterator[Row]:
    """Every row once. A track's tags are taken from the first file that has any."""
    taken: set[str] = set()
    # Only about a thousand songs have several tracks, so the rest need not wait in memory.
    waiting: dict[str | None, list[list[Row]]] = defaultdict(list)
    for track, rows in tagged:
        song, problem = tracks.song_of(track)
        problem = problem or ("repeated_track" if track in taken else None)
        spellings: set[str] = set()
        for row in rows:
            repeated = "repeated_tag" if row.get("tag") in spellings else None
            row.update(item_id=song, problem=row["problem"] or problem or repeated)
            if not row["problem"]:
                spellings.add(row["tag"])
        if spellings:
            taken.add(track)
        if song in tracks.songs_with_several_tracks:
            waiting[song].append(rows)
        else:
            yield from rows
    for rows_by_track in waiting.values():
        _keep_strongest(rows_by_track)
        yield from (row for rows in rows_by_track for row in rows)


def _row(file: str, track: object, number: int, tag: object, score: object) -> Row:
    is_whole = isinstance(track, str) and isinstance(tag, str) and isinstance(score, str)
    problem = None if is_whole else "bad_tag"
    return {"file": file, "row_number": number, "problem": problem, "tag": tag, "strength": score}


def _keep_strongest(rows_by_track: list[list[Row]]) -> None:
    """Each tag of a song comes from the one track that gives it the highest score."""
    givers: dict[str, dict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for place, rows in enumerate(rows_by_track):
        for row in rows:
            if not row["problem"]:
                givers[name_key(row["tag"])][place].append(row)
    for by_track in givers.values():
        for weaker in sorted(by_track.values(), key=_total_score, reverse=True)[1:]:
            for row in weaker:
                row["problem"] = "repeated_tag"


def _total_score(rows: list[Row]) -> float:
    with suppress(ValueError):  # staging rejects the score, if no other track has a better one
        return sum(float(row["strength"]) for row in rows)
    return -1
