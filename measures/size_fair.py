"""Diversity that does not grow with the amount of listening.

Order 2 has a closed form: count only pairs of streams from different sessions. The other orders
are rarefied.
"""

from collections.abc import Callable

import numpy as np

from earspan.measures.arrays import (
    ROUNDING,
    Columns,
    Floats,
    Integers,
    Matrix,
    compiled,
    ratio,
    run_starts,
    snap,
    summed_runs,
)
from earspan.measures.equal_size import Streams, draw_sample, sessions_of
from earspan.measures.hill import NAMED_ORDERS, profile_orders
from earspan.measures.log import UNDATED
from earspan.measures.space import along_centres
from earspan.measures.walk import TagWalk
from earspan.measures.walk_loops import Links


def herfindahl_size_fair(
    streams: Streams, item: Integers, walk: TagWalk, raw: Floats | None = None
) -> Floats:
    """For each user of these tagged streams: 1 / the chance that two sessions meet on a tag.

    `raw` is their plain Herfindahl diversity. If it is known, it spares a walk.
    """

    def overlap(plays: Matrix) -> Floats:
        return np.asarray(plays.sum(axis=1) ** 2 / walk.herfindahl(plays))

    meeting = _between_sessions(streams, item, overlap, walk.item_overlap, raw)
    return snap(ratio(1, meeting), 1, np.inf)


def cosine_size_fair(streams: Streams, item: Integers, unit: Floats) -> Floats:
    """For each user of these embedded streams: the mean cosine between two sessions' streams."""

    def overlap(plays: Matrix) -> Floats:
        return along_centres(Links.of(plays), unit, ones)[0]

    ones = np.ones(len(unit))
    return snap(_between_sessions(streams, item, overlap, ones), -1, 1)


def _between_sessions(
    streams: Streams,
    item: Integers,
    overlap: Callable[[Matrix], Floats],
    item_overlap: Floats,
    raw: Floats | None = None,
) -> Floats:
    """The mean overlap of two streams from different sessions. An undated stream is a session.

    `overlap` sums over all ordered pairs of a row's streams. `item_overlap` is an item's own.
    `raw` is 1 / each user's mean overlap over all pairs.
    """
    items, users = len(item_overlap), run_starts(streams.user)
    pairs = np.add.reduceat(streams.plays, users[:-1]).astype(np.float64) ** 2
    singles = streams.plays * (streams.session == UNDATED)
    within = np.add.reduceat(singles * item_overlap[item], users[:-1])
    pairs_within = np.add.reduceat(singles, users[:-1]).astype(np.float64)
    if (dated := streams.session != UNDATED).any():
        starts = run_starts(streams.user[dated], streams.session[dated])
        sessions = summed_runs(starts, item[dated], streams.plays[dated], items)
        owner = np.searchsorted(streams.user[users[:-1]], streams.user[dated][starts[:-1]])
        within += np.bincount(owner, overlap(sessions), len(within))
        pairs_within += np.bincount(owner, sessions.sum(axis=1) ** 2, len(within))
    total = overlap(summed_runs(users, item, streams.plays, items)) if raw is None else pairs / raw
    between = total - within
    between[abs(between) <= ROUNDING * total] = 0
    return ratio(between, pairs - pairs_within)


def rarefied(streams: Streams, item: Integers, walk: TagWalk, size: int, draws: int) -> Columns:
    """For each user of these tagged streams: mean diversity of `size` streams in whole sessions."""
    starts = run_starts(streams.user)
    total = np.zeros((len(starts) - 1, len(NAMED_ORDERS)))
    for draw in range(draws):
        seeds = (streams.user_seed[starts[:-1]] + draw) % 2**32
        taken = _sample(starts, streams.session, streams.time, streams.plays, seeds, size)
        sample = summed_runs(starts, item, taken, len(walk.tagged))
        total += walk.attention(sample, profile_orders())
    means = zip(NAMED_ORDERS, total.T / draws, strict=True)
    return {f"{name}_at_size": mean for name, mean in means}


@compiled
def _sample(
    starts: Integers, session: Integers, time: Integers, plays: Integers, seeds: Integers, size: int
) -> Integers:
    taken = np.zeros(len(plays), dtype=np.int64)
    for user in range(len(starts) - 1):
        start, stop = starts[user], starts[user + 1]
        if plays[start:stop].sum() >= size:
            np.random.seed(seeds[user])
            draw_sample(taken, session, time, plays, sessions_of(session, plays, start, stop), size)
    return taken
