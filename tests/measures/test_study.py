"""The study's mathematics, against hand-worked values and slow obvious implementations."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit

from earspan.measures.comparisons import Z_95, mean_difference, spearman
from earspan.measures.outcomes import breadth_effect, effect_summary, rates
from earspan.measures.regression import PRIOR_VARIANCE, attribute_columns, logistic


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_paired_gap_has_students_interval(rng):
    first, second = rng.normal(size=(2, 12))
    interval = stats.ttest_rel(first, second).confidence_interval()
    assert mean_difference(first, second) == pytest.approx(((first - second).mean(), *interval))
    np.testing.assert_equal(mean_difference(first, first), (0, np.nan, np.nan))


def test_spearmans_interval_widens_to_the_jackknifes_when_some_users_jump(rng):
    first = rng.integers(40, size=500).astype(float)
    second = np.where(rng.random(500) < 0.25, rng.permutation(first), first)
    without_one = [stats.spearmanr(*np.delete([first, second], n, 1))[0] for n in range(500)]
    found = spearman(first, second)
    assert found.value == pytest.approx(stats.spearmanr(first, second)[0])
    error = np.sqrt(499 * np.var(without_one))
    assert (found.high - found.low) / 2 == pytest.approx(Z_95 * error, rel=0.03)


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


def cohort(rng, count, **columns):
    constant = {"plays": 50, "active_days": 5, "tenure_days": 9}
    constant |= {"earlier_active_days": 0, "earlier_odd_days": 0}
    return pd.DataFrame(constant | {"breadth": rng.random(count)} | columns)


def test_the_effect_is_the_rate_at_the_ninetieth_percentile_minus_the_tenth(rng):
    rank = rng.random(40_000)
    happened = (rng.random(len(rank)) < 0.6 - 0.4 * rank**2).astype(float)
    found = breadth_effect(happened, np.exp(5 * rank), knots=5)
    assert found.low < -0.4 * (0.9**2 - 0.1**2) < found.high < found.low + 0.04


@pytest.mark.parametrize("cause", ["plays", "tenure_days", "country", "age"])
def test_a_common_cause_is_adjusted_away(rng, cause):
    level = rng.integers(2, size=4000) if cause == "country" else rng.integers(40, size=4000) / 39
    users = cohort(rng, 4000, breadth=level + rng.normal(0, 0.4, 4000), **{cause: 99 * level + 1})
    users["happened"] = rng.random(4000) < 0.5 - 0.4 * level**2
    found = effect_summary(users, users.filter(["country", "age"]).astype(str), 20)
    assert found["raw_effect"] < -0.15
    assert found["effect_low"] < 0 < found["effect_high"]
    assert found["adjusted_for"] == {"plays": "activity", "tenure_days": "tenure"}.get(cause, cause)


def test_a_common_cause_is_adjusted_away_although_it_is_measured_with_noise(rng):
    habit = rng.normal(size=60_000)
    odd, even = rng.poisson(5 * np.exp(0.4 * habit), (2, len(habit)))
    happened = rng.random(len(habit)) < expit(-habit)
    users = cohort(rng, len(habit), breadth=habit + rng.normal(size=len(habit)), happened=happened)
    noisy, taken_as_exact = (
        effect_summary(
            users.assign(earlier_active_days=odd + even, earlier_odd_days=half), users[[]], 20
        )
        for half in (odd, (odd + even) / 2)
    )
    assert taken_as_exact["effect_high"] < -0.15
    assert noisy["effect_low"] < 0 < noisy["effect_high"] < 0.05


def test_a_group_with_no_earlier_listening_does_not_upset_the_effect(rng):
    is_new = np.arange(2000) < 300
    odd, even = rng.poisson(np.where(is_new, 0, rng.gamma(3, 4, 2000)), (2, 2000))
    users = cohort(rng, 2000, earlier_active_days=odd + even, earlier_odd_days=odd, new=is_new)
    users["happened"] = rng.random(2000) < 0.5 - 0.25 * users.breadth
    found = effect_summary(users, users[["new"]].astype(str), 20)
    # Earlier listening has no bearing on this outcome, so knowing it should change nothing.
    plain = effect_summary(users.assign(earlier_active_days=0, earlier_odd_days=0), users[[]], 20)
    for name in ("effect", "effect_low", "effect_high"):
        assert found[name] == pytest.approx(plain[name], abs=0.01)


@pytest.mark.parametrize(
    ("count", "cases", "columns"), [(49, 20, {}), (500, 9, {}), (500, 99, {"breadth": 1.0})]
)
def test_too_little_gives_no_effect(rng, count, cases, columns):
    users = cohort(rng, count, happened=np.arange(count) < cases, **columns)
    assert effect_summary(users, users[[]], 20) is None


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
