"""Which of one person's rows repeat a play that another row already counts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from earspan.sources.exports.plays import Play


def repeated_rows(plays: Sequence[Play]) -> dict[tuple[str, int], str]:
    """File and position to the reason for dropping the row."""
    copies = {(play.file, play.row_number): reason for play, reason in _copies(plays)}
    left = (play for play in plays if (play.file, play.row_number) not in copies)
    return copies | {(play.file, play.row_number): reason for play, reason in _too_soon(left)}


def _copies(plays: Iterable[Play]) -> Iterator[tuple[Play, str]]:
    """Rows that another file has too. They pair off one to one, so true repeats stay."""
    by_minute: dict[object, list[Play]] = defaultdict(list)
    for play in plays:
        by_minute[play.track if play.second is None else play.second // 60].append(play)
    for together in (group for group in by_minute.values() if len(group) > 1):
        # The row that knows more is the one to keep.
        together.sort(key=lambda play: (not play.to_the_second, play.problem is None))
        originals: list[Play] = []
        for _, of_one_file in groupby(together, key=lambda play: play.file):
            unpaired = originals.copy()
            for play in of_one_file:
                twin = next((other for other in unpaired if _is_copy(play, other)), None)
                if twin is None:
                    originals.append(play)
                else:
                    unpaired.remove(twin)
                    yield play, twin.problem or "duplicate"


def _is_copy(play: Play, original: Play) -> bool:
    """Of two rows in the same minute."""
    if play.problem or play.file == original.file:
        return False
    same_length = _agree(play.ms_played, original.ms_played)
    if play.to_the_second:
        return (
            original.problem is None
            and play.second == original.second
            and same_length
            and _agree(play.offline_at, original.offline_at)
            and (play.track == original.track or bool(play.uri and play.uri == original.uri))
        )
    if play.track == original.track:
        return same_length or original.to_the_second
    # Between two exports, Spotify may rename the artist or the title.
    same_milliseconds = bool(play.ms_played) and play.ms_played == original.ms_played
    return same_milliseconds and (play.artist == original.artist or play.title == original.title)


def _agree(one: object, other: object) -> bool:
    return one is None or other is None or one == other


def _too_soon(plays: Iterable[Play]) -> Iterator[tuple[Play, str]]:
    """Rows alike in all but time, and too close together for both to have been heard."""
    timed = [
        (play.second, play)
        for play in plays
        if play.second is not None and play.to_the_second and play.problem is None
        # Offline plays can share the time of their upload.
        if play.offline_at or not play.offline
    ]
    last_heard: dict[object, int] = {}
    for second, play in sorted(timed, key=lambda pair: pair[0]):
        alike = (play.track, play.ms_played, play.offline_at)
        before = last_heard.get(alike)
        if before == second:
            yield play, "duplicate"
        # Half the length, since the stamps of a true loop overlap by some seconds.
        elif before is not None and (second - before) * 1000 < (play.ms_played or 0) / 2:
            yield play, "near_duplicate"
        else:
            last_heard[alike] = second
