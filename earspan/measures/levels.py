"""Hill numbers over items or artists themselves, which need neither tags nor vectors."""

import numpy as np

from earspan.measures.arrays import Columns, Floats, Integers, compiled, ratio, snap
from earspan.measures.hill import HillSums
from earspan.measures.samples import draw_sample, sessions_of

# The mean of several samples is steadier than one. Among many users that matters less.
DRAWS_IN_ALL, MOST_DRAWS = 20_000, 200
# Most counts are small, and looking their logarithms up takes no branch.
_LOGS = np.log(np.arange(256).clip(1))


def draws_for(users: int) -> int:
    return min(MOST_DRAWS, max(1, DRAWS_IN_ALL // max(1, users)))


def level_diversity(
    starts: Integers,
    category: Integers,
    session: Integers,
    time: Integers,
    plays: Integers,
    ms_played: Integers,
    seeds: Integers,
    sample_size: int,
    draws: int,
) -> Columns:
    """For each group of rows, such as a user's year. Rows are sorted by session and time.

    `starts` holds each group's first row, and the end. Unknown `ms_played` is negative.
    """
    whole, by_time, sampled = _measure(
        starts, category, session, time, plays, ms_played, seeds, sample_size, draws
    )
    columns = HillSums(*whole.T).diversity()
    samples = HillSums(*sampled.reshape(-1, 4).T).diversity()
    at_size = {f"{name}_at_size": v.reshape(-1, draws).mean(axis=1) for name, v in samples.items()}
    total = np.add.reduceat(plays, starts[:-1]).astype(np.float64)
    by_time_heard = snap(ratio(1, by_time[:, 2]), 1, np.inf)
    return columns | at_size | {"plays": total, "herfindahl_by_time": by_time_heard}


@compiled
def _hill_sums(
    category: Integers, weights: Integers, scratch: Integers, sums: Floats, entropy: bool
) -> None:
    """Fill the four `sums` of HillSums. `scratch` is zero before and after."""
    total, count, largest, logs, squares = float(weights.sum()), 0, 0, 0.0, 0.0
    for row in range(len(category)):
        scratch[category[row]] += weights[row]
    for one in category:
        own, scratch[one] = scratch[one], 0
        if entropy:
            logs += own * (_LOGS[own] if own < len(_LOGS) else np.log(own))
        count, squares, largest = count + (own > 0), squares + float(own) ** 2, max(largest, own)
    if total:
        sums[0], sums[1] = count, logs / total - np.log(total)
        sums[2], sums[3] = squares / total**2, largest / total


@compiled
def _measure(
    starts: Integers,
    category: Integers,
    session: Integers,
    time: Integers,
    plays: Integers,
    ms_played: Integers,
    seeds: Integers,
    sample_size: int,
    draws: int,
) -> tuple[Floats, Floats, Floats]:
    groups = len(starts) - 1
    whole, by_time = np.zeros((groups, 4)), np.zeros((groups, 4))
    sampled = np.zeros((groups, draws, 4))
    scratch = np.zeros(category.max() + 1, dtype=np.int64)
    taken = np.zeros(len(plays), dtype=np.int64)
    for group in range(groups):
        start, stop = starts[group], starts[group + 1]
        _hill_sums(category[start:stop], plays[start:stop], scratch, whole[group], True)
        if ms_played[start:stop].min() >= 0:
            _hill_sums(category[start:stop], ms_played[start:stop], scratch, by_time[group], False)
        if plays[start:stop].sum() < sample_size:
            continue
        np.random.seed(seeds[start])
        sessions = sessions_of(session, plays, start, stop)
        for draw in range(draws):
            rows = draw_sample(taken, session, time, plays, sessions, sample_size)
            _hill_sums(category[rows], taken[rows], scratch, sampled[group, draw], True)
            taken[rows] = 0
    return whole, by_time, sampled
