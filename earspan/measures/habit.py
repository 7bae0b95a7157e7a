"""How active each user is by habit, which counts of days and plays show only through noise.

Counts have a column for each of PERIODS. The first two periods measure the same habit twice, so
their difference shows the noise, including that of bursts which last for weeks.
"""

from typing import NamedTuple

import numpy as np

from earspan.measures.arrays import ROUNDING, Floats, ratio
from earspan.measures.regression import MOST_STEPS, least_squares, predicted

PERIODS = ("early", "middle", "late")
# Counts that are nearly all noise are corrected only in part, or the result would be noise too.
LEAST_SIGNAL_TO_NOISE = 1 / 5


class Habit(NamedTuple):
    """What the counts tell of the logarithm of each user's rate."""

    level: Floats
    variance: Floats


def frequency(days: Floats, covered_days: Floats, known: Floats) -> Habit:
    """Listening days per covered day, shrunk towards those of users with like `known` columns."""
    count, exposure = days.sum(axis=1), covered_days.sum(axis=1)
    if not count.any():
        return Habit(*np.zeros((2, len(count))))
    usual = _poisson_rates(count, exposure, known)
    expected, noise = usual * exposure, _dispersion(days[:, :2], covered_days[:, :2])
    # A count's variance is noise * expected + spread * expected².
    spread = (((count - expected) ** 2).sum() - noise * count.sum()) / (expected**2).sum()
    prior = noise / max(spread, LEAST_SIGNAL_TO_NOISE * noise / count.mean())
    return Habit(np.log(usual * (prior + count) / (prior + expected)), noise / (prior + count))


def intensity(plays: Floats, days: Floats, known: Floats) -> Habit:
    """Plays per listening day, shrunk in the same way."""
    count = days.sum(axis=1)
    if not count.any():
        return Habit(*np.zeros((2, len(count))))
    observed = np.log(ratio(plays.sum(axis=1), count, 1))
    usual = predicted(known, least_squares(known, observed, count))
    twice = days[:, :2].all(axis=1)
    first, second = np.log(plays[twice, :2] / days[twice, :2]).T
    squares = (first - second) ** 2 / (1 / days[twice, :2]).sum(axis=1)
    # The variance of a mean over so many days is noise / days + spread.
    noise = max(squares.sum() / max(1, len(squares)), ROUNDING)
    spread = ((count * (observed - usual) ** 2).sum() - noise * (count > 0).sum()) / count.sum()
    spread = max(spread, LEAST_SIGNAL_TO_NOISE * noise / count.mean())
    trust = count / (count + noise / spread)
    return Habit(usual + trust * (observed - usual), spread * (1 - trust))


def levels_given(clue: Floats, habits: list[Habit], known: Floats) -> list[Floats]:
    """Of users with the same counts, those with more of what goes with a habit have more of it.

    This is regression calibration. It takes the counts as given, so it holds among users who were
    chosen by them.
    """
    design = np.column_stack([*(habit.level for habit in habits), known])
    design, clue = design - design.mean(axis=0), clue - clue.mean()
    slopes = least_squares(design, clue, np.ones(len(clue)))
    surprise = clue - predicted(design, slopes)
    pull = ratio(surprise, surprise.var(), 0)
    return [h.level + h.variance * slope * pull for h, slope in zip(habits, slopes, strict=False)]


def _dispersion(counts: Floats, exposures: Floats) -> float:
    """Of two periods' counts around their user's mean. It is 1 for Poisson's."""
    if not counts.any(axis=0).all():
        return 1
    # What changes for everyone is no noise.
    weights = exposures * counts.sum(axis=0) / exposures.sum(axis=0)
    twice = exposures.all(axis=1)
    total, share = counts[twice].sum(axis=1), weights[twice, 0] / weights[twice].sum(axis=1)
    squares = (counts[twice, 0] - total * share) ** 2 / (share * (1 - share))
    return max(float(ratio(squares.sum(), total.sum(), 1)), ROUNDING)


def _poisson_rates(counts: Floats, exposures: Floats, design: Floats) -> Floats:
    """A log-linear fit of chances per day, by reweighted least squares."""
    rates = np.full(len(counts), counts.sum() / exposures.sum())
    for _ in range(MOST_STEPS):
        target = np.log(rates) + ratio(counts, rates * exposures, 1) - 1
        fitted = predicted(design, least_squares(design, target, rates * exposures))
        # A group that was never active would sink without end.
        new = np.exp(np.clip(fitted, -np.log(exposures.sum()), 0))
        if np.allclose(new, rates, rtol=1e-6, atol=0):
            break
        rates = new
    return rates
