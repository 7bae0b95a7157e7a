"""Outcomes against breadth: hand-worked values, planted effects and planted confounders."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize
from scipy.special import expit

from earspan.measures.comparisons import with_error
from earspan.measures.habit import PERIODS, frequency, intensity, levels_given
from earspan.measures.outcomes import bounded, breadth_effect, effect_summary, rates
from earspan.measures.regression import PRIOR_VARIANCE, attribute_columns, logistic


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_logistic_regression_finds_the_optimum_even_for_a_level_with_no_case(rng):
    design = np.column_stack([np.ones(200), rng.normal(size=200), np.arange(200) < 20])
    happened = (rng.random(200) < expit(design[:, 1])) * (1 - design[:, 2])

    def loss(weights):
        odds = design @ weights
        prior = weights @ weights / (2 * PRIOR_VARIANCE)
        return (np.logaddexp(0, odds) - happened * odds).sum() + prior

    best = optimize.minimize(loss, np.zeros(3)).x
    assert logistic(design, happened).coefficients == pytest.approx(best, abs=1e-3)


def test_the_sandwich_is_the_jackknife(rng):
    design = np.column_stack([np.ones(200), rng.normal(size=200)])
    happened = (rng.random(200) < expit(design[:, 1] ** 2 - 1)).astype(float)
    fit = logistic(design, happened)
    without = (logistic(np.delete(design, n, 0), np.delete(happened, n)) for n in range(200))
    moves = np.array([other.coefficients - fit.coefficients for other in without])
    assert fit.variance(np.array([0, 1])) == pytest.approx(moves[:, 1] @ moves[:, 1], rel=0.05)


def cohort(rng, count, days=5, plays_per_day=4, **columns):
    """`days` may have a row for each period, and a column for each user."""
    users = pd.DataFrame({"tenure_days": 900, "breadth": rng.random(count)} | columns)
    for period, own in zip(PERIODS, np.broadcast_to(days, (3, count)), strict=True):
        users[f"{period}_covered_days"] = 90
        users[f"{period}_listening_days"] = own
        users[f"{period}_plays"] = own * plays_per_day
    return users


def effect_of(users):
    return effect_summary(users, users[[]], 20)


def test_the_effect_is_the_rate_at_the_ninetieth_percentile_minus_the_tenth(rng):
    rank = rng.random(40_000)
    happened = (rng.random(len(rank)) < 0.6 - 0.4 * rank**2).astype(float)
    found = breadth_effect(happened, np.exp(5 * rank), knots=5)
    assert found.low < -0.4 * (0.9**2 - 0.1**2) < found.high < found.low + 0.04


@pytest.mark.parametrize("cause", ["days", "plays_per_day", "tenure_days", "country", "age"])
def test_a_common_cause_is_adjusted_away(rng, cause):
    level = rng.integers(2, size=4000) if cause == "country" else rng.integers(40, size=4000) / 39
    users = cohort(rng, 4000, breadth=level + rng.normal(0, 0.4, 4000), **{cause: 79 * level + 1})
    users["happened"] = rng.random(4000) < 0.5 - 0.4 * level**2
    found = effect_summary(users, users.filter(["country", "age"]).astype(str), 20)
    assert found["raw_effect"] < -0.15
    assert found["effect_low"] < 0 < found["effect_high"]
    named = {"days": "activity, long-run activity", "plays_per_day": "long-run activity"}
    assert found["adjusted_for"] == (named | {"tenure_days": "tenure"}).get(cause, cause)


def test_habits_are_calibrated_against_the_truth(rng):
    often, long = rng.normal(0, 0.5, (2, 30_000, 1))
    days = rng.poisson(4 * np.exp(often), (len(often), 3)).astype(float)
    plays = days * 9 * np.exp(long + rng.normal(size=days.shape) / np.sqrt(days.clip(1)) / 2)
    known = np.ones((len(days), 1))
    habits = [frequency(days, np.full(days.shape, 90), known), intensity(plays, days, known)]
    clue = (often + long)[:, 0] + rng.normal(0, 0.5, len(days))
    levels = levels_given(clue, habits, known)

    def left_in_clue(truth, held):
        design = np.column_stack([known, *held])
        return np.corrcoef(truth - design @ np.linalg.lstsq(design, truth)[0], clue)[0, 1]

    for truth, habit in zip((often[:, 0], long[:, 0]), habits, strict=True):
        assert (truth - habit.level).var() == pytest.approx(habit.variance.mean(), rel=0.2)
        assert left_in_clue(truth, [habit.level for habit in habits]) > 0.15
        assert abs(left_in_clue(truth, levels)) < 0.04


@pytest.mark.parametrize("bursts", [0, 0.4])
def test_a_common_cause_is_adjusted_away_although_it_is_measured_with_noise(rng, bursts):
    habit = rng.normal(size=30_000)
    days = rng.poisson(4 * np.exp(0.5 * habit + bursts * rng.normal(size=(3, len(habit)))))
    users = cohort(rng, len(habit), days, breadth=habit + rng.normal(size=len(habit)))
    # Light users have no breadth, which narrows the spread of the others' counts.
    users.loc[days.sum(axis=0) < 8, "breadth"] = np.nan
    found = effect_of(users.assign(happened=rng.random(len(habit)) < expit(-habit)))
    assert found["effect"] - found["correction"] < -0.09
    assert found["effect_low"] < 0 < found["effect_high"] < found["correction"] / 3
    assert abs(found["effect"]) < 0.03


def test_a_habit_that_drifts_is_adjusted_away(rng):
    habits = [rng.normal(size=30_000)]
    for _ in range(2):
        habits.append(0.9 * habits[-1] + rng.normal(0, 0.19**0.5, 30_000))
    days, now = rng.poisson(4 * np.exp(0.6 * np.array(habits))), habits[-1]
    happened = rng.random(len(now)) < expit(-now)
    found = effect_of(cohort(rng, len(now), days, breadth=rng.normal(now), happened=happened))
    assert found["effect"] - found["correction"] < -0.09
    assert found["effect_low"] < 0 < found["effect_high"]


def test_fading_before_leaving_by_a_coin_makes_no_finding(rng):
    habit, happened = rng.normal(size=20_000), rng.random(20_000) < 0.3
    days = rng.poisson(5 * np.exp(0.6 * habit) * np.where(happened, [[1], [0.7], [0.3]], 1))
    found = effect_of(cohort(rng, len(habit), days, breadth=rng.normal(habit), happened=happened))
    # At like counts, the broader user has the stronger habit, and so has faded.
    assert found["effect"] - found["correction"] > 5 * found["error"]
    assert found["effect_low"] < 0 < found["effect_high"]


def test_a_correction_that_is_not_due_makes_no_finding(rng):
    habit = rng.normal(size=20_000)
    days = rng.poisson(4 * np.exp(0.5 * habit), (3, len(habit)))
    happened = rng.random(len(habit)) < expit(5 - 2 * np.log1p(days.sum(axis=0)))
    breadth = habit + rng.normal(size=len(habit))
    found = effect_of(cohort(rng, len(habit), days, breadth=breadth, happened=happened))
    assert found["correction"] > 5 * found["error"]
    assert found["effect_low"] < 0 < found["effect_high"]


def test_skewed_noise_in_the_breadth_of_light_users_is_not_corrected_for(rng):
    habit = rng.normal(size=20_000)
    days = rng.poisson(2 * np.exp(0.6 * habit), (3, len(habit)))
    shape = (1 + days.sum(axis=0)) / 10
    happened = rng.random(len(habit)) < expit(-habit)
    users = cohort(rng, len(habit), days, breadth=-rng.gamma(shape, 1 / shape), happened=happened)
    found = effect_of(users)
    assert found["raw_effect"] > 0.1
    assert abs(found["correction"]) < 0.01
    assert found["effect_low"] < 0 < found["effect_high"]


def test_the_bound_by_hand():
    assert bounded(*[with_error(0.1, 0.01**2)] * 3) == pytest.approx(with_error(0.1, 0.01**2))
    # Far apart, each end can miss on one side only.
    found = bounded(with_error(-0.1, 0.02**2), with_error(-0.3, 0.01**2), with_error(-0.2, 1e-4))
    assert found == pytest.approx((-0.1, -0.3 - 0.01645, -0.08 + 0.0329), abs=1e-5)


def test_a_group_with_no_earlier_listening_does_not_upset_the_effect(rng):
    is_new = np.arange(2000) < 300
    days = rng.poisson(np.where(is_new, 0, rng.gamma(3, 4, 2000)), (3, 2000))
    breadth = rng.random(2000)
    columns = {"breadth": breadth, "happened": rng.random(2000) < 0.5 - 0.25 * breadth}
    users = cohort(rng, 2000, days, new=is_new, **columns)
    found = effect_summary(users, users[["new"]].astype(str), 20)
    # Earlier listening has no bearing on this outcome, so knowing it should change nothing.
    plain = effect_of(cohort(rng, 2000, 0, **columns))
    for name in ("effect", "effect_low", "effect_high"):
        assert found[name] == pytest.approx(plain[name], abs=0.01)


@pytest.mark.parametrize(
    ("count", "cases", "columns"), [(49, 20, {}), (500, 9, {}), (500, 99, {"breadth": 1.0})]
)
def test_too_little_gives_no_effect(rng, count, cases, columns):
    users = cohort(rng, count, happened=np.arange(count) < cases, **columns)
    assert effect_of(users) is None


def test_rare_levels_are_pooled_and_missing_is_a_level():
    values = pd.Series([*"aaabbb", None, None, None, "x", "y"], dtype="str")
    columns = attribute_columns(values, knots=3, min_users=3)
    assert columns.sum(axis=0).tolist() == [3, 3, 3]
    assert not columns[-2:].any()


def test_a_stray_text_leaves_a_quantity_a_quantity():
    ages = pd.Series([*map(str, range(20, 60)), "n/a"])
    columns = attribute_columns(ages, knots=3, min_users=5)
    assert columns.shape == (41, 3)
    assert columns[:, -1].tolist() == [0] * 40 + [1]


def test_rates_by_hand():
    users = pd.DataFrame(
        {"plays": [1, 1, 1, 9, 9, 9], "breadth": [1, 2, 4, 3, 5, 6], "happened": [1, 1, 0, 1, 0, 1]}
    )
    found = {(c["activity_group"], c["breadth_group"]): c["rate"] for c in rates(users, 2, 2)}
    assert found == pytest.approx(
        {(None, None): 4 / 6, (None, 1): 1, (None, 2): 1 / 3}
        | {(1, None): 2 / 3, (1, 1): 1, (2, None): 2 / 3, (2, 2): 0.5}
    )
