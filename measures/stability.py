"""How well users keep their rank in breadth, and how well noise would let them."""

import numpy as np
from scipy.special import expit, logit

from earspan.measures.arrays import ROUNDING, Floats
from earspan.measures.comparisons import (
    UNDEFINED,
    Estimate,
    rank_correlation,
    share_of,
    spearman,
    with_error,
)
from earspan.measures.halves import FIRST_HALF, SECOND_HALF, WHOLE
from earspan.measures.ranks import quantile_groups

# Each with the sign that puts its tenth lowest.
EXTREMES = {"narrowest_stay": 1, "broadest_stay": -1}


def stability_summary(earlier: Floats, later: Floats, min_users: int) -> dict[str, float] | None:
    """From the same users' breadth by part in two periods. None if there are no ranks to keep."""
    rho = spearman(earlier[:, WHOLE], later[:, WHOLE])
    if np.isnan(rho.value):
        return None
    summary = {"users": len(earlier), **rho.named("spearman")}
    for name, sign in EXTREMES.items():
        stay = lowest_tenth_stays(sign * earlier[:, WHOLE], sign * later[:, WHOLE], min_users)
        summary |= stay.named(name)
    halved = ~np.isnan(earlier + later).any(axis=1)
    enough = halved.sum() >= min_users
    ceiling = reliability(earlier[halved], later[halved]) if enough else UNDEFINED
    return summary | {"reliability_users": halved.sum(), **ceiling.named("reliability")}


def lowest_tenth_stays(earlier: Floats, later: Floats, min_users: int) -> Estimate:
    """The share of it that is still there."""
    before, after = quantile_groups(earlier, 20), quantile_groups(later, 20)
    was_in, is_in = before <= 2, after <= 2
    # Where many users tie, there may be no such tenth to stay in.
    if was_in.sum() < min_users or not is_in.any():
        return UNDEFINED
    stays = is_in[was_in].astype(np.float64)
    borders = [np.isin(twentieth, (2, 3)) for twentieth in (before, after)]
    if stays.var() == 0 or not all(border.any() for border in borders):
        return share_of(stays)
    # Both tenths are cut on these users, so one who joins a tenth pushes out one at its border.
    influence = (was_in & is_in) - is_in[borders[0]].mean() * was_in
    influence -= was_in[borders[1]].mean() * is_in
    return share_of(stays, influence.var() / (was_in.mean() * stays.var()))


def reliability(*periods: Floats) -> Estimate:
    """The halves' rank correlation, stepped up to the whole by Spearman and Brown's formula.

    It is the geometric mean over the periods, with an interval on the scale of log odds.
    """
    halves = [rank_correlation(own[:, FIRST_HALF], own[:, SECOND_HALF]) for own in periods]
    rho = np.maximum([value for value, _ in halves], 0)
    value = float((2 * rho / (1 + rho)).prod() ** (1 / len(periods)))
    if not 0 < value < 1 - ROUNDING:
        return Estimate(value, np.nan, np.nan)
    influence = np.mean([own / (r * (1 + r) * (1 - value)) for r, own in halves], axis=0)
    _, low, high = expit(with_error(logit(value), influence.var(ddof=1) / len(influence)))
    return Estimate(value, low, high)
