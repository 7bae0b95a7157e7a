"""Which song each Million Song track belongs to, and which of those pairs to distrust."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from earspan.sources.streams import numbered_lines

SONG_ID, TRACK_ID = "SO[0-9A-Z]{16}", "TR[0-9A-Z]{16}"
TRACK = re.compile(f"({TRACK_ID})<SEP>({SONG_ID})<SEP>(.*?)<SEP>(.*)")
MISMATCH = re.compile(f"ERROR: <({SONG_ID}) ({TRACK_ID})>")
# The accepted matches are a diff of the mismatch list: they are the lines that it removes.
ACCEPTED = re.compile(f"< {MISMATCH.pattern}")
OTHER_DIFF_LINE = re.compile(r"[\d,]+[acd][\d,]+|---|> .*")
ADDED_HEADER = re.compile(r"\D+<SEP>\D+<SEP>\D+<SEP>\D+")

Row = dict[str, Any]
# Each file with its encoding.
TextFiles = Mapping[Path, str]


class Tracks:
    """Nothing is read until it is asked for."""

    def __init__(self, lists: TextFiles, mismatches: TextFiles, accepted: TextFiles) -> None:
        self._lists, self._mismatches, self._accepted = lists, mismatches, accepted
        self.files = (*lists, *mismatches, *accepted)

    def rows(self, file: Path) -> Iterator[Row]:
        """A mismatched track would give its song the name of another."""
        for place, (number, line) in enumerate(numbered_lines(file, self._lists[file])):
            if match := TRACK.fullmatch(line.strip()):
                track, song, artist, title = match.groups()
                yield {
                    "row_number": number,
                    "problem": "mismatched_track" if (song, track) in self._distrusted else None,
                    "track": track,
                    "item_id": song,
                    "artist": artist,
                    "title": title,
                }
            elif place > 0 or not ADDED_HEADER.fullmatch(line):
                yield {"row_number": number, "problem": "bad_track_line"}

    def song_of(self, track: str) -> tuple[str | None, str | None]:
        """The song, or the reason that this track's tags have none to go to."""
        return self._songs.get(track, (None, "unlisted_track"))

    @cached_property
    def songs_with_several_tracks(self) -> set[str | None]:
        counts = Counter(song for song, problem in self._songs.values() if not problem)
        return {song for song, count in counts.items() if count > 1}

    @cached_property
    def _songs(self) -> dict[str, tuple[str, str | None]]:
        rows = (row for file in self._lists for row in self.rows(file) if "track" in row)
        return {row["track"]: (row["item_id"], row["problem"]) for row in rows}

    @cached_property
    def _distrusted(self) -> set[tuple[str, str]]:
        return _pairs(self._mismatches, MISMATCH) - _pairs(self._accepted, ACCEPTED)


def pair_rows(file: Path, encoding: str, pattern: re.Pattern[str]) -> Iterator[Row]:
    """The lines of the mismatch list, or of the accepted matches."""
    for number, line in numbered_lines(file, encoding):
        if match := pattern.match(line.strip()):
            yield {"row_number": number, "pair": match.groups()}
        else:
            is_markup = pattern is ACCEPTED and OTHER_DIFF_LINE.fullmatch(line.strip())
            yield {"row_number": number, "problem": "diff_markup" if is_markup else "bad_pair"}


def _pairs(files: TextFiles, pattern: re.Pattern[str]) -> set[tuple[str, str]]:
    rows = (row for file, encoding in files.items() for row in pair_rows(file, encoding, pattern))
    return {row["pair"] for row in rows if "pair" in row}
