"""Counting plays that are new to a user, repeated or in the long tail."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Floats, Integers, compiled
from earspan.measures.log import UNDATED

CELL = ("month", "channel_code")
COUNTS = (
    "plays",
    "tail_plays",
    "settled_plays",
    "settled_artist_plays",
    "new_items",
    "new_artists",
    "repeats",
)


class History(NamedTuple):
    """Counted streams by user and time. Undated ones come first: they may have been earlier."""

    user: Integers
    time: Integers
    month: Integers
    item: Integers
    channel: Integers  # 0, 1 or -1, which is also their order at one time and item
    plays: Integers


def long_tail(plays: Floats, head_share: float) -> NDArray[np.bool_]:
    """All slices share one head, so that they can be compared. It holds ties at its edge."""
    more_played = np.searchsorted(np.sort(-plays), -plays)
    return np.asarray(more_played >= round(head_share * int(np.count_nonzero(plays)), 6))


def cells(
    heard: History, artists: Integers, in_tail: NDArray[np.bool_], span: int
) -> dict[str, Integers]:
    """COUNTS by CELL. `artists` is -1 for an item without one, and `span` is in units of time."""
    artist, width = artists[heard.item], int(artists.max()) + 2
    settled, new_item, new_artist, recent = _judge(heard, artist, len(artists), width, span)
    counts = (
        heard.plays,
        heard.plays * in_tail[heard.item],
        heard.plays * settled,
        heard.plays * (settled & (artist >= 0)),
        settled & new_item,
        settled & new_artist,
        # Within one row, every play after the first is a repeat.
        (heard.plays - 1 + recent) * settled,
    )
    cell = (heard.month + 1) * 3 + heard.channel + 1
    distinct = np.flatnonzero(np.bincount(cell))
    labels = (distinct // 3 - 1, distinct % 3 - 1)
    sums = (np.bincount(cell, count)[distinct].astype(np.int64) for count in counts)
    return dict(zip((*CELL, *COUNTS), (*labels, *sums), strict=True))


def first_plays(heard: History, items: int, span: int) -> NDArray[np.bool_]:
    """For each row: whether it is settled, and whether it is then the user's first of its item."""
    settled, new_item, *_ = _judge(heard, np.full(len(heard.user), -1), items, 0, span)
    return np.array([settled, settled & new_item])


@compiled
def _judge(
    heard: History, artist: Integers, items: int, artists: int, span: int
) -> NDArray[np.bool_]:
    """For each row, whether it is: settled, a first of its item, of its artist, a recent item's."""
    user, time, month, item, channel, _ = heard
    found = np.zeros((4, len(user)), dtype=np.bool_)
    last_of_item, first_of_artist = np.full(items, -1), np.full(artists, -1)
    start, first_time = 0, -1
    for row in range(len(user)):
        if user[row] != user[start]:
            start, first_time = row, -1
        if month[row] != UNDATED:
            first_time = time[row] if first_time < 0 else first_time
            # At the start of a log everything looks new.
            found[0, row] = time[row] - first_time >= span
        last, last_of_item[item[row]] = last_of_item[item[row]], row
        found[1, row] = last < start
        found[3, row] = last >= start and month[last] != UNDATED and time[row] - time[last] <= span
        if artist[row] >= 0:
            first = first_of_artist[artist[row]]
            if first >= start:
                if time[first] < time[row] or channel[first] % 3 <= channel[row] % 3:
                    continue
                found[2, first] = False
            found[2, row], first_of_artist[artist[row]] = True, row
    return found
