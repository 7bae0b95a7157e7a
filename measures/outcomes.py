"""How an outcome's rate goes with breadth, with activity and the like held equal."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from earspan.measures.arrays import Floats
from earspan.measures.comparisons import UNDEFINED, Estimate, share_of, with_error
from earspan.measures.habit import habit
from earspan.measures.ranks import quantile_groups, rounded
from earspan.measures.regression import attribute_columns, logistic, spline

NARROW, BROAD = 0.1, 0.9
FEWEST_USERS, FEWEST_CASES, USERS_PER_TERM = 50, 10, 5
# A straight line overstates a step between two kinds of listener by a fifth; four knots follow it.
BREADTH_KNOTS = 4
# The share of the correction for noise in activity that widens the interval.
DOUBT_IN_CORRECTION = 0.2


def effect_summary(
    users: pd.DataFrame, attributes: pd.DataFrame, min_users: int
) -> dict[str, object] | None:
    """`users` has `breadth`, and the columns of user_outcomes. None if it is too little."""
    happened, breadth = (users[name].to_numpy(np.float64) for name in ("happened", "breadth"))
    rarer = min(happened.sum(), (1 - happened).sum())
    if len(users) < max(FEWEST_USERS, min_users) or rarer < FEWEST_CASES:
        return None
    more_knots = int(rarer >= 100) + int(rarer >= 1000)

    knots = BREADTH_KNOTS + more_knots

    def column(name: str) -> Floats:
        return users[name].to_numpy(np.float64)

    def curve(counts: Floats) -> Floats:
        return spline(np.log1p(counts), 3 + more_knots)(np.log1p(counts))

    covariates = [
        ("activity", np.column_stack([curve(column("plays")), curve(column("active_days"))])),
        ("tenure", curve(column("tenure_days"))),
        *(
            (str(name), attribute_columns(values, 3 + more_knots, min_users))
            for name, values in attributes.items()
        ),
    ]
    exact, rank = [columns for _, columns in covariates], _ranks(breadth)
    known = np.column_stack([np.ones(len(users)), spline(rank, knots)(rank), *exact])
    if len(users) < USERS_PER_TERM * known.shape[1]:
        return None
    # Only days before the lookback: the luck of the lookback's own count is in breadth too.
    counted = column("earlier_active_days")
    long_run = curve(habit(counted, column("earlier_odd_days"), known))
    covariates.insert(1, ("long-run activity", long_run))
    effect = _allowing_for_correction(
        breadth_effect(happened, breadth, knots, [*exact, long_run]),
        breadth_effect(happened, breadth, knots, [*exact, curve(counted)]),
    )
    raw = breadth_effect(happened, breadth, knots)
    if np.isnan(effect.value + raw.value):
        return None
    return {
        "users": len(users),
        "cases": happened.sum(),
        **effect.named("effect"),
        "raw_effect": raw.value,
        "adjusted_for": ", ".join(name for name, columns in covariates if columns.size)
        or "nothing",
    }


def _allowing_for_correction(corrected: Estimate, uncorrected: Estimate) -> Estimate:
    """The correction rests on a model, whose error more users would not shrink."""
    value, low, high = corrected
    allowance = DOUBT_IN_CORRECTION * (value - uncorrected.value)
    low, high = value - np.hypot(value - low, allowance), value + np.hypot(high - value, allowance)
    return Estimate(*np.clip([value, low, high], -1, 1))


def _ranks(breadth: Floats) -> Floats:
    return rankdata(rounded(breadth)) / len(breadth)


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
    return Estimate(*np.clip(with_error(float(differences.mean()), float(variance)), -1, 1))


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
