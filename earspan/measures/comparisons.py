"""Comparing two scores of the same users, with 95% intervals."""

from typing import NamedTuple

import numpy as np
import scipy

from earspan.measures.arrays import ROUNDING, Counts, Floats, Integers, compiled
from earspan.measures.ranks import mid_ranks

Z_95 = float(scipy.special.ndtri(0.975))
USERS_TO_SHOW_A_VARIANCE = 50


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def named(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


UNDEFINED = Estimate(np.nan, np.nan, np.nan)


def with_error(value: float, variance: float, degrees_of_freedom: float = np.inf) -> Estimate:
    """Student's interval. Users who all agree show nothing of the error, so they give none."""
    if not variance > 0:
        return Estimate(value, np.nan, np.nan)
    margin = float(scipy.special.stdtrit(degrees_of_freedom, 0.975) * np.sqrt(variance))
    return Estimate(value, value - margin, value + margin)


def mean_difference(first: Floats, second: Floats) -> Estimate:
    """First minus second, paired by user."""
    ties = np.isclose(first, second, rtol=ROUNDING, atol=0)
    gaps = np.where(ties, 0, first - second)
    if len(gaps) < 2:
        return Estimate(float(gaps.mean()), np.nan, np.nan)
    return with_error(float(gaps.mean()), float(gaps.var(ddof=1)) / len(gaps), len(gaps) - 1)


def ratio_of_means(top: Floats, bottom: Floats) -> Estimate:
    """Paired by user, with Fieller's interval: it holds 1 if that of the difference holds 0."""
    if not (len(top) and top.mean() >= 0 and bottom.mean() > 0):
        return UNDEFINED
    value = float(top.mean() / bottom.mean())
    if len(top) < 2 or np.allclose(top, value * bottom, rtol=ROUNDING, atol=0):
        return Estimate(value, np.nan, np.nan)
    (of_top, shared), (_, of_bottom) = np.cov(top, bottom) / len(top)
    low, high = fieller((top.mean(), bottom.mean()), (of_top, of_bottom), shared, len(top) - 1)
    return Estimate(value, float(np.maximum(low, 0)), high)


def fieller(
    means: tuple[float, float], variances: tuple[float, float], covariance: float, freedom: float
) -> tuple[float, float]:
    """The ratios r at which first - r * second is just significant. NaN if unbounded."""
    (first, second), critical = means, scipy.special.stdtrit(freedom, 0.975) ** 2
    square = second**2 - critical * variances[1]
    cross = first * second - critical * covariance
    constant = first**2 - critical * variances[0]
    if square <= 0:
        return np.nan, np.nan
    root = np.sqrt(max(cross**2 - square * constant, 0))
    return (cross - root) / square, (cross + root) / square


def is_greater(first: Floats, second: Floats) -> Floats:
    """1 or 0 for each user, and one half for a tie."""
    return np.where(np.isclose(first, second, rtol=ROUNDING, atol=0), 0.5, first > second)


def share_greater(first: Floats, second: Floats) -> Estimate:
    """The share of users whose first score is the greater, ties counting half (Wilson)."""
    greater = is_greater(first, second)
    share = greater.mean()
    # Ties vary less than wins and losses do.
    if len(greater) >= USERS_TO_SHOW_A_VARIANCE and greater.var() > 0:
        return share_of(greater, float(greater.var() / (share * (1 - share))))
    return share_of(greater)


def share_of(successes: Floats, design_effect: float = 1) -> Estimate:
    """The mean of values from 0 to 1, one per user, with Wilson's interval.

    `design_effect` is the mean's variance over what independent draws would give.
    """
    return wilson(float(successes.mean()), len(successes), design_effect)


def wilson(share: float, size: float, design_effect: float = 1) -> Estimate:
    pull = design_effect * Z_95**2 / size
    centre = (share + pull / 2) / (1 + pull)
    margin = float(np.sqrt(pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
    return Estimate(share, max(0, min(share, centre - margin)), min(1, max(share, centre + margin)))


def spearman(first: "Floats | Ranks", second: "Floats | Ranks") -> Estimate:
    """Rank correlation, with an interval on Fisher's scale.

    Bonett and Wright's variance suits few users, but is too small where most users keep their rank
    and some jump. The variance that the data show is used where it is larger.
    """
    rho, influence = rank_correlation(first, second)
    if np.isnan(rho):
        return UNDEFINED
    return on_fishers_scale(
        rho, influence.var() * (len(first) >= USERS_TO_SHOW_A_VARIANCE), len(first) - 3
    )


def on_fishers_scale(rho: float, shown_variance: float, freedom: int) -> Estimate:
    """With Bonett and Wright's variance, or that of the users' influences if it is larger."""
    if abs(rho) > 1 - ROUNDING:
        # The interval would shrink to a point, and claim a certainty that few users cannot give.
        return Estimate(float(np.sign(rho)), np.nan, np.nan)
    variance = max(1 + rho**2 / 2, shown_variance / (1 - rho**2) ** 2)
    margin = Z_95 * np.sqrt(variance / freedom)
    low, high = np.tanh(np.arctanh(rho) + np.array([-margin, margin]))
    return Estimate(rho, float(low), float(high))


def rank_correlation(first: "Floats | Ranks", second: "Floats | Ranks") -> tuple[float, Floats]:
    """Spearman's, and each user's influence on it. NaN with under four users, or if all tie."""
    if len(first) < 4:
        return np.nan, np.zeros(len(first))
    x, y = (own if isinstance(own, Ranks) else Ranks(own) for own in (first, second))
    if x.spread == 0 or y.spread == 0:
        return np.nan, np.zeros(len(first))
    rho = float(np.einsum("i,i", x.standard, y.standard)) / len(x)
    influence = np.zeros(len(x))
    for own, other in ((x, y), (y, x)):
        _add_influence(influence, own.level, own.standard, other.standard, rho, own.spread)
    return rho, influence


@compiled
def _add_influence(
    influence: Floats, level: Integers, own: Floats, other: Floats, rho: float, spread: float
) -> None:
    """A user moves the correlation by their own rank, and by pushing up those above them."""
    pushed, above = np.zeros(len(level)), 0.0
    for user in range(len(level)):
        pushed[level[user]] += other[user] - rho * own[user]
    for place in range(len(level) - 1, -1, -1):
        pushed[place], above = above + pushed[place] / 2, above + pushed[place]
    scale = 1 / (len(level) * spread)
    for user in range(len(level)):
        influence[user] += own[user] * (other[user] - rho * own[user]) / 2
        influence[user] += scale * pushed[level[user]]


class Ranks:
    """Mid-ranks, from -1/2 to 1/2."""

    def __init__(self, scores: Counts) -> None:
        ranks, self.level = mid_ranks(scores)
        centred = (ranks - 0.5) / len(scores) - 0.5
        self.spread = float(np.sqrt((centred**2).mean()))
        self.standard = centred / (self.spread or 1)

    @property
    def centred(self) -> Floats:
        return self.standard * self.spread

    def __len__(self) -> int:
        return len(self.level)
