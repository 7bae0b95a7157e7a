"""How an outcome's rate goes with breadth, with activity and the like held equal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd
import scipy
from scipy.special import ndtr

from earspan.measures.arrays import Floats
from earspan.measures.comparisons import UNDEFINED, Z_95, Estimate, share_of, with_error
from earspan.measures.habit import PERIODS, Habit, frequency, intensity, levels_given
from earspan.measures.ranks import quantile_groups, rounded
from earspan.measures.regression import attribute_columns, logistic, spline

NARROW, BROAD = 0.1, 0.9
FEWEST_USERS, FEWEST_CASES, USERS_PER_TERM = 50, 10, 5
# A straight line overstates a step between two kinds of listener by a fifth; four knots follow it.
BREADTH_KNOTS = 4
# The correction for noise in activity rests on a model, and may fall short by this share of itself.
DOUBT_IN_CORRECTION = 0.1
# Logarithms of rates that agree to so many decimals differ only by rounding.
DECIMALS = 6


def effect_summary(
    at_risk: pd.DataFrame, attributes: pd.DataFrame, min_users: int
) -> dict[str, object] | None:
    """`at_risk` has `breadth`, and the columns of user_outcomes. None if it is too little.

    Users with no breadth or no known outcome still show how activity is spread.
    """
    kept = at_risk[["happened", "breadth"]].notna().all(axis=1).to_numpy()
    happened, breadth = (at_risk[c].to_numpy(np.float64)[kept] for c in ("happened", "breadth"))
    rarer = min(happened.sum(), (1 - happened).sum())
    if len(happened) < max(FEWEST_USERS, min_users) or rarer < FEWEST_CASES:
        return None
    more_knots = int(rarer >= 100) + int(rarer >= 1000)
    knots, other_knots = BREADTH_KNOTS + more_knots, 3 + more_knots

    tenure = np.log(at_risk["tenure_days"].to_numpy(np.float64))
    # Where the log's start cuts tenure off, most users share one value, and so would the knots.
    traits = [("tenure", spline(np.unique(tenure), other_knots)(tenure))]
    for name, values in attributes.items():
        traits.append((str(name), attribute_columns(values, other_knots, min_users)))
    known = np.column_stack([np.ones(len(at_risk)), *(columns for _, columns in traits)])
    habits, rates_by_period = _activity(at_risk, known)
    habits = [Habit(h.level[kept].round(DECIMALS), h.variance[kept]) for h in habits]
    counted, by_period = [habit.level for habit in habits], rates_by_period[:, kept]

    def effect(as_counted: Floats, *, calibrated: bool) -> Estimate:
        exact = np.column_stack([_curves(as_counted, other_knots - 1), known[kept, 1:]])
        # Not its rank: few streams skew a concentration, and only its mean ignores their number.
        levels = levels_given(breadth, habits, exact) if calibrated else counted
        return breadth_effect(happened, breadth, knots, [_curves(levels, other_knots), exact])

    # With two periods held as they were counted, the third shows how much the habit matters. If
    # habits drift, the early one understates that, and the late one overstates it.
    by_early, by_late = (effect(held, calibrated=True) for held in (by_period[1:], by_period[:-1]))
    corrected = Estimate(*np.mean([by_early, by_late], axis=0))
    uncorrected = effect(by_period[1:], calibrated=False)
    raw = breadth_effect(happened, breadth, knots)
    if np.isnan([*corrected, *uncorrected, raw.value]).any():
        return None
    held = [
        ("activity", _curves(by_period, 2)),
        ("long-run activity", _curves(counted, 2)),
        *traits,
    ]
    return {
        "users": len(happened),
        "cases": happened.sum(),
        "users_left_out": len(at_risk) - len(happened),
        **bounded(corrected, uncorrected, by_early).named("effect"),
        "error": _error(corrected),
        "correction": corrected.value - uncorrected.value,
        "raw_effect": raw.value,
        "adjusted_for": ", ".join(name for name, columns in held if columns.size) or "nothing",
    }


def _activity(users: pd.DataFrame, known: Floats) -> tuple[list[Habit], Floats]:
    """The habits, and a row for each period with the logarithm of its listening days per day."""
    covered, days, plays = (
        users[[f"{period}_{count}" for period in PERIODS]].to_numpy(np.float64)
        for count in ("covered_days", "listening_days", "plays")
    )
    usual_wait = (covered.sum() + 1) / (days.sum() + 1)
    habits = [frequency(days, covered, known), intensity(plays, days, known)]
    return habits, np.log((days + 1) / (covered + usual_wait)).T


def _curves(variables: Iterable[Floats], knots: int) -> Floats:
    plain = (values.round(DECIMALS) for values in variables)
    return np.column_stack([spline(values, knots)(values) for values in plain])


def bounded(corrected: Estimate, uncorrected: Estimate, by_early: Estimate) -> Estimate:
    """With Imbens and Manski's interval for a value that is known only to lie in a range.

    The data cannot tell which estimate is right: `uncorrected` if the outcome follows the counts
    and not the habit, `by_early` if users fade before they leave, and else `corrected`.
    """
    estimates = corrected, uncorrected, by_early
    values, errors = np.array([(each.value, _error(each)) for each in estimates]).T
    ends = values + DOUBT_IN_CORRECTION * (values - uncorrected.value)
    width = np.ptp(ends) / errors.max()
    margins = errors * scipy.optimize.brentq(lambda z: ndtr(z + width) - ndtr(-z) - 0.95, 1, 2)
    interval = (ends - margins).min(), (ends + margins).max()
    return Estimate(corrected.value, *np.clip(interval, -1, 1))


def _error(estimate: Estimate) -> float:
    return (estimate.high - estimate.value) / Z_95


def _ranks(breadth: Floats) -> Floats:
    return scipy.stats.rankdata(rounded(breadth)) / len(breadth)


def breadth_effect(
    happened: Floats, breadth: Floats, knots: int, covariates: Sequence[Floats] = ()
) -> Estimate:
    """The modelled rate if everyone were BROAD, minus that if everyone were NARROW."""
    rank = _ranks(breadth)
    narrow, broad = np.quantile(rank, [NARROW, BROAD])
    curve = spline(rank, knots)

    def design(at: Floats) -> Floats:
        return np.column_stack([np.ones(len(at)), curve(at), *covariates])

    observed = design(rank)
    if narrow == broad or len(rank) < USERS_PER_TERM * observed.shape[1]:
        return UNDEFINED
    fit = logistic(observed, happened)
    if fit is None:
        return UNDEFINED
    differences, gradient = np.zeros(len(rank)), np.zeros(observed.shape[1])
    for sign, at in ((1, broad), (-1, narrow)):
        supposed = design(np.full(len(rank), at))
        chance = fit.chances(supposed)
        differences += sign * chance
        gradient += sign * np.einsum("ui,u->i", supposed, chance * (1 - chance)) / len(rank)
    # The model's error by the delta method, and that of averaging over these users.
    variance = fit.variance(gradient) + differences.var() / len(rank)
    return with_error(float(differences.mean()), float(variance))


def rates(users: pd.DataFrame, groups: int, min_users: int) -> Iterator[dict[str, object]]:
    """By activity and breadth group; None is all groups together."""
    happened = users["happened"].to_numpy(np.float64)

    def members(column: str) -> list[tuple[int | None, np.ndarray]]:
        group = quantile_groups(users[column].to_numpy(np.float64), groups)
        return [(None, group > 0), *((n, group == n) for n in range(1, groups + 1))]

    for (activity, active), (breadth, broad) in product(members("plays"), members("breadth")):
        cell = happened[active & broad]
        if len(cell) >= min_users:
            yield {
                "activity_group": activity,
                "breadth_group": breadth,
                "users": len(cell),
                "cases": cell.sum(),
                **share_of(cell).named("rate"),
            }
