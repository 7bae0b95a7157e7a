"""Seeded samples of a user's streams."""

import numpy as np

from earspan.measures.arrays import Integers, compiled
from earspan.measures.log import UNDATED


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
def draw_singly(starts: Integers, plays: Integers, seeds: Integers, most: int) -> Integers:
    """How many plays of each row are among at most so many random streams of its run of rows."""
    taken = np.zeros(len(plays), dtype=np.int64)
    for run in range(len(seeds)):
        ends = plays[starts[run] : starts[run + 1]].cumsum()
        np.random.seed(seeds[run])
        _take_at_random(taken[starts[run] : starts[run + 1]], ends, min(most, ends[-1]))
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
