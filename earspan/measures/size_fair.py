"""Diversity that does not grow with the amount of listening.

Order 2 has a closed form in pair sums. The other orders are rarefied.
"""

import numpy as np
import pandas as pd

from earspan.measures.arrays import (
    Columns,
    Integers,
    compiled,
    run_numbers,
    run_starts,
    snap,
    summed_runs,
)
from earspan.measures.breadth import Measure, concentrations
from earspan.measures.hill import NAMED_ORDERS, profile_orders
from earspan.measures.log import UNDATED, Log
from earspan.measures.pair_sums import Blocks
from earspan.measures.samples import draw_sample, sessions_of
from earspan.measures.walk import TagWalk


def pair_means(log: Log, measure: Measure) -> pd.DataFrame:
    """By user with a scorable stream: their `sessions`, and three concentrations."""
    log = log.on(measure.scorable)
    user = run_numbers(run_starts(log.user))
    sessions = Blocks(user, log.session, log.item, log.plays, len(log.users))
    sums = sessions.sums(measure.vectors)
    columns = {"across_sessions": sums.across().mean(), "within_sessions": sums.within().mean()}
    users = pd.DataFrame({name: snap(own, -1, 1) for name, own in columns.items()}, index=log.users)
    # Undated streams are each a day and a session, so the two means are one.
    dated = (log.day != UNDATED).any()
    across_days = concentrations(log, measure) if dated else users["across_sessions"]
    return users.assign(sessions=sessions.count, across_days=across_days)


def rarefied(log: Log, walk: TagWalk, size: int, draws: int) -> Columns:
    """For each user of these tagged streams: mean diversity of `size` streams in whole sessions."""
    starts = run_starts(log.user)
    total = np.zeros((len(starts) - 1, len(NAMED_ORDERS)))
    for draw in range(draws):
        seeds = (log.user_seed[starts[:-1]] + draw) % 2**32
        taken = _sample(starts, log.session, log.time, log.plays, seeds, size)
        sample = summed_runs(starts, log.item, taken, len(walk.tagged))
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
