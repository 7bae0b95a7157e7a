"""Cutting two slices of a user's listening to samples that can fairly be compared.

A small sample looks narrow, and so does one that comes from few sessions. Both sides therefore
get the same number of sessions, drawn at random, and then as many streams in a row from each.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Integers, compiled
from earspan.measures.log import UNDATED

# Undated counts can run to billions, and a larger sample would tell no more.
MOST_STREAMS_PER_SESSION = 100_000


@dataclass(frozen=True)
class Streams:
    """Rows sorted by user, side, session and time."""

    user: Integers
    side: Integers  # 0 or 1
    session: Integers  # UNDATED for rows with no time
    time: Integers
    plays: Integers
    user_seed: Integers  # below 2**32, so that a user's draw depends on no other user

    def where(self, keep: NDArray[np.bool_]) -> "Streams":
        if keep.all():
            return self
        return Streams(**{name: column[keep] for name, column in vars(self).items()})


def equal_samples(streams: Streams) -> Integers:
    """How many plays of each row are in its side's sample."""
    return _equal_samples(
        streams.user, streams.side, streams.session, streams.time, streams.plays, streams.user_seed
    )


@compiled
def _run_end(values: Integers, start: int, stop: int) -> int:
    end = start
    while end < stop and values[end] == values[start]:
        end += 1
    return end


@compiled
def sessions_of(session: Integers, plays: Integers, start: int, stop: int) -> Integers:
    """First row, end row and size of each session among these rows."""
    sessions = np.empty((stop - start, 3), dtype=np.int64)
    count = 0
    while start < stop:
        end = _run_end(session, start, stop)
        sessions[count, 0], sessions[count, 1] = start, end
        sessions[count, 2] = plays[start:end].sum()
        count += 1
        start = end
    return sessions[:count]


@compiled
def _draw_by_size(sessions: Integers, count: int) -> Integers:
    """Random sessions, shortest first, so that pairing them up wastes few streams."""
    drawn = sessions[np.random.permutation(len(sessions))[:count]]
    return drawn[np.argsort(drawn[:, 2], kind="mergesort")]


@compiled
def _take(taken: Integers, time: Integers, plays: Integers, session: Integers, wanted: int) -> None:
    """The first `wanted` streams of a session; at random among streams that share a time."""
    start, stop = session[0], session[1]
    while wanted > 0:
        end = _run_end(time, start, stop)
        streams = 0
        for row in range(start, end):
            streams += plays[row]
        if wanted < streams:
            _take_at_random(taken[start:end], plays[start:end].cumsum(), wanted)
            return
        for row in range(start, end):
            taken[row] = plays[row]
        wanted, start = wanted - streams, end


@compiled
def _take_at_random(taken: Integers, ends: Integers, count: int) -> None:
    """Floyd's sampling of distinct streams, whose cost does not grow with their number."""
    among, slots = ends[-1], 4
    while slots < 4 * count:
        slots *= 2
    drawn = np.full(slots, -1)  # a hash set, with linear probing
    for last in range(among - count, among):
        for place in (np.random.randint(0, last + 1), last):
            slot = place & (slots - 1)
            while drawn[slot] != -1 and drawn[slot] != place:
                slot = (slot + 1) & (slots - 1)
            if drawn[slot] == -1:
                drawn[slot] = place
                taken[np.searchsorted(ends, place, side="right")] += 1
                break


@compiled
def _keep_longest_runs(
    sessions: Integers, time: Integers, plays: Integers, others: Integers
) -> None:
    """Cut each session to its longest stretch with none of the `others` times inside it.

    Streams scattered through a session see more of its changes of style than as many in a row.
    """
    for session in sessions:
        first, stop = session[0], session[1]
        size = longest = 0
        for row in range(first, stop):
            if row > first:
                after = np.searchsorted(others, time[row - 1], side="right")
                if after < len(others) and others[after] < time[row]:
                    first, size = row, 0
            size += plays[row]
            if size > longest:
                longest = size
                session[0], session[1], session[2] = first, row + 1, size


@compiled
def _equal_samples(
    user: Integers,
    side: Integers,
    session: Integers,
    time: Integers,
    plays: Integers,
    seed: Integers,
) -> Integers:
    taken = np.zeros(len(user), dtype=np.int64)
    start = 0
    while start < len(user):
        stop = _run_end(user, start, len(user))
        middle = _run_end(side, start, stop)
        np.random.seed(seed[start])
        first = sessions_of(session, plays, start, middle)
        second = sessions_of(session, plays, middle, stop)
        _keep_longest_runs(first, time, plays, np.sort(time[middle:stop]))
        _keep_longest_runs(second, time, plays, np.sort(time[start:middle]))
        # Undated streams form one pseudo-session, which only pairs with its like.
        for undated in (True, False):
            ours = first[(session[first[:, 0]] == UNDATED) == undated]
            theirs = second[(session[second[:, 0]] == UNDATED) == undated]
            pairs = min(len(ours), len(theirs))
            ours, theirs = _draw_by_size(ours, pairs), _draw_by_size(theirs, pairs)
            for pair in range(pairs):
                size = min(ours[pair, 2], theirs[pair, 2], MOST_STREAMS_PER_SESSION)
                _take(taken, time, plays, ours[pair], size)
                _take(taken, time, plays, theirs[pair], size)
        start = stop
    return taken


@compiled
def draw_sample(
    taken: Integers,
    session: Integers,
    time: Integers,
    plays: Integers,
    sessions: Integers,
    size: int,
) -> Integers:
    """Take `size` streams in whole random sessions, the last one trimmed. Returns their rows.

    Undated streams get their share of the sample, and are drawn singly.
    """
    undated = sessions[0, 2] if session[sessions[0, 0]] == UNDATED else 0
    dated = sessions[:, 2].sum() - undated
    singles = size if dated == 0 else np.random.hypergeometric(undated, dated, size)
    order = np.arange(len(sessions))
    rows = np.empty(size, dtype=np.int64)
    count, wanted = 0, size
    for place in range(len(sessions)):
        if place == 0 and undated:
            most = singles
        else:
            other = np.random.randint(place, len(sessions))
            order[place], order[other] = order[other], order[place]
            most = wanted
        drawn = sessions[order[place]]
        _take(taken, time, plays, drawn, min(most, drawn[2]))
        wanted -= min(most, drawn[2])
        for row in range(drawn[0], drawn[1]):
            if taken[row]:
                rows[count] = row
                count += 1
        if wanted == 0:
            break
    return rows[:count]
