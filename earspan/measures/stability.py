"""How well users keep their rank in breadth, and how well they would if nobody changed.

The gap between the two is a product: the share of true differences in breadth that did not last,
and the share of the score's ranks that true breadth explains. Only the first decides whether
anything changed, and its expectation is zero if nothing did, whatever each user's activity.
"""

from collections.abc import Iterable

import numpy as np

from earspan.measures.arrays import ROUNDING, Floats, ratio
from earspan.measures.comparisons import (
    UNDEFINED,
    Z_95,
    Estimate,
    Ranks,
    on_fishers_scale,
    rank_correlation,
    share_of,
    spearman,
    with_error,
)
from earspan.measures.halves import Scores, halved
from earspan.measures.ranks import quantile_groups

# Each with the sign that puts its tenth lowest.
EXTREMES = {"narrowest_stay": 1, "broadest_stay": -1}
# A user's weight grows with their listening days, and levels off beyond about so many.
AMPLE_DAYS = 20
# Fewer do not speak for all the users behind the correlation.
LEAST_HALVED = 0.25
# Simulations put the gap off by about these shares of it: for Spearman and Brown's step up, and
# for taking the users who can be halved for those who cannot.
STEP_UP_ERROR, UNHALVED_ERROR = 0.06, 0.2

# An estimate, and each user's influence on it.
Influenced = tuple[float, Floats]


def stability_summary(earlier: Scores, later: Scores, min_users: int) -> dict[str, float] | None:
    """From the same users' scores in two periods. None if there are no ranks to keep."""
    ranks = Ranks(earlier.breadth), Ranks(later.breadth)
    rho = spearman(*ranks)
    if np.isnan(rho.value):
        return None
    users = len(earlier.user)
    coverage = min(own.scorable_streams.sum() / own.plays.sum() for own in (earlier, later))
    summary = {"users": users, "coverage": coverage, **rho.named("spearman")}
    for name, sign in EXTREMES.items():
        stay = lowest_tenth_stays(sign * earlier.breadth, sign * later.breadth, min_users)
        summary |= stay.named(name)
    (loss, halved_users), reliability, gap = _loss(earlier, later, min_users), UNDEFINED, UNDEFINED
    if not np.isnan(loss[0]):
        reliability, gap = _ceiling(rank_correlation(*ranks), loss, halved_users)
    summary |= reliability.named("reliability") | gap.named("gap")
    return summary | {"reliability_users": halved_users}


def pooled_summary(
    pairs: Iterable[tuple[Scores, Scores]], min_users: int
) -> dict[str, float] | None:
    """The mean over several pairs of periods, each weighted by its users. A user counts once."""
    members, correlations, losses, halved_shares = [], [], [], []
    for earlier, later in pairs:
        if not np.isnan((rho := rank_correlation(earlier.breadth, later.breadth))[0]):
            loss, halved_users = _loss(earlier, later, min_users)
            members.append(earlier.user)
            correlations.append(rho)
            losses.append(loss)
            halved_shares.append(halved_users / len(earlier.user))
    if not members:
        return None
    sizes, user = (
        np.array([*map(len, members)]),
        np.unique(np.hstack(members), return_inverse=True)[1],
    )
    users = int(user.max()) + 1

    def pooled(estimates: list[Influenced]) -> Influenced:
        values, influences = (np.nan_to_num(np.hstack(own)) for own in zip(*estimates, strict=True))
        total = sizes @ ~np.isnan([value for value, _ in estimates])
        if 2 * total < sizes.sum():
            return np.nan, np.zeros(users)
        return float(sizes @ values / total), np.bincount(user, influences) * users / total

    rho, loss, reliability, gap = pooled(correlations), pooled(losses), UNDEFINED, UNDEFINED
    freedom = int((sizes - 3).sum())
    estimate = on_fishers_scale(rho[0], rho[1].var() * sizes.sum() / users, freedom)
    if not np.isnan(loss[0]):
        halved_users = round(users * np.average(halved_shares, weights=sizes))
        reliability, gap = _ceiling(rho, loss, halved_users)
    found = estimate.named("spearman") | reliability.named("reliability") | gap.named("gap")
    return found | {"pairs": len(members), "users": users}


def _loss(earlier: Scores, later: Scores, min_users: int) -> tuple[Influenced, int]:
    """`loss_to_change` among the users who can be halved, and their number."""
    users, places = len(earlier.user), halved(earlier, later)
    loss, influence = np.nan, np.zeros(users)
    if len(places) >= max(min_users, LEAST_HALVED * users):
        loss, of_halved = loss_to_change(earlier.rows(places), later.rows(places))
        influence[places] = of_halved * users / len(places)
    return (loss, influence), len(places)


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


def _ceiling(rho: Influenced, loss: Influenced, halved_users: int) -> tuple[Estimate, Estimate]:
    """The correlation if nobody changed, and the observed one less that."""
    ceiling, users = float(np.clip(rho[0] + loss[0], -1, 1)), len(rho[1])
    error = loss[0] * (STEP_UP_ERROR + UNHALVED_ERROR * (1 - halved_users / users))
    reliability, gap = (
        with_error(value, influence.var(ddof=1) / users + error**2, halved_users - 1)
        for value, influence in ((ceiling, rho[1] + loss[1]), (rho[0] - ceiling, loss[1]))
    )
    return Estimate(*np.clip(reliability, -1, 1)), gap


def loss_to_change(earlier: Scores, later: Scores) -> Influenced:
    """How much lower the rank correlation is for it. NaN if users differ by no more than noise."""
    changed, on_changed = share_changed(earlier, later)
    (first, on_first), (second, on_second) = map(share_explained, (earlier, later))
    explained = float(np.sqrt(first * second))
    on_log_explained = (on_first / first + on_second / second) / 2
    return changed * explained, explained * (on_changed + changed * on_log_explained)


def share_changed(earlier: Scores, later: Scores) -> Influenced:
    """Half the variance of the true change in breadth, over that of breadth at like activity.

    A change of rank in one half is set against the change of breadth in the other. The second has
    no bias, so the two go together only if breadth did change.
    """
    weight = 1 / (1 / earlier.days + 1 / later.days + 1 / AMPLE_DAYS)
    breadth = np.stack([earlier.across.T, later.across.T])
    ranks = np.array([[Ranks(half).centred for half in period] for period in breadth])
    moved, spread = np.ones((2, len(weight))), np.ones((2, 2, len(weight)))
    for own in (ranks, breadth[:, ::-1]):
        change = own[1] - own[0]
        moved *= change - np.average(change, axis=1, weights=weight, keepdims=True)
        spread *= [
            _at_like_activity(*period, weight) for period in zip(own, (earlier, later), strict=True)
        ]
    moved, spread = weight * moved.sum(axis=0), weight * spread.sum(axis=(0, 1))
    if spread.mean() <= Z_95 * spread.std() / np.sqrt(len(spread)) + ROUNDING:
        return np.nan, np.full(len(spread), np.nan)
    share = float(moved.mean() / spread.mean())
    return share, (moved - share * spread) / spread.mean()


def share_explained(scores: Scores) -> Influenced:
    """Of the variance of the ranks: what activity leaves, times its split-half reliability."""
    ranks = np.array([Ranks(own).centred for own in (scores.breadth, *scores.halves.T)])
    rest = _at_like_activity(ranks, scores, np.ones(len(scores.user)))
    squares = (rest**2).mean(axis=1)
    whole, first, second = ratio(rest.T, np.sqrt(np.where(squares > ROUNDING, squares, 0))).T
    alike = float((first * second).mean())
    if not (alike > 0 and np.isfinite(whole).all()):
        return np.nan, np.full(len(whole), np.nan)
    left = squares[0] / ranks[0].var()
    share = float(left * 2 * alike / (1 + alike))
    on_left = whole**2 - ranks[0] ** 2 / ranks[0].var()
    on_alike = first * second - alike * (first**2 + second**2) / 2
    return share, share * (on_left + on_alike / (alike * (1 + alike)))


def _at_like_activity(rows: Floats, scores: Scores, weight: Floats) -> Floats:
    """What a quadratic in the logarithms of days and of streams leaves of each row."""
    activity = np.log([scores.days, scores.scorable_streams])
    design, root = np.vstack([np.ones(len(weight)), activity, activity**2]), np.sqrt(weight)
    fit = np.linalg.lstsq((design * root).T, (rows * root).T)[0]
    return np.asarray(rows - fit.T @ design)
