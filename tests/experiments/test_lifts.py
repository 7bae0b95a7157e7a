"""Lifts, their intervals, and the checks on arms."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from earspan.measures.assignment import arm_of
from earspan.measures.breadth import breadth_measures
from earspan.measures.experiment_breadth import user_breadth
from earspan.measures.experiments import in_order, lost_users, sample_ratio_p
from earspan.measures.lift import Arm, Means, adjusted_means, thinning_weights
from earspan.measures.space import Space
from tests.diversity.graphs import log_of, sparse


def arm(values, before=np.nan):
    values = np.asarray(values, dtype=float)
    return Arm(values, np.broadcast_to(before, values.shape).astype(float), np.ones(len(values)))


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def test_a_lift_ends_where_a_t_test_of_the_scaled_control_turns():
    treatment, control = np.random.default_rng(0).poisson([[12], [10]], (2, 40))
    lift = Means.of(arm(treatment), arm(control)).lift()
    assert lift.value == pytest.approx(treatment.sum() / control.sum() - 1)
    for end in (lift.low, lift.high):
        statistic = stats.ttest_ind(treatment, (1 + end) * control, equal_var=False).statistic
        assert abs(statistic) == pytest.approx(stats.t.ppf(0.975, 39))


def test_a_control_of_zero_has_a_difference_but_no_lift():
    means = Means.of(arm([1, 2, 3, 2, 2]), arm([0] * 5))
    assert np.isnan(means.lift()).all()
    assert 0 < means.difference().low < 2 < means.difference().high


@pytest.mark.parametrize(
    ("treatment", "control", "lift"),
    [([0] * 5, [3, 4, 5, 4, 4], -1), ([0.3] * 7, [0.1] * 7, 2), ([1, 2, 1, 1], [0, 0, 0, 4], 0.25)],
    ids=["silent treatment", "all alike", "control that might be zero"],
)
def test_a_lift_whose_error_cannot_be_bounded_has_no_interval(treatment, control, lift):
    found = Means.of(arm(treatment), arm(control)).lift()
    assert found == pytest.approx((lift, np.nan, np.nan), nan_ok=True)


@pytest.mark.parametrize("was_extreme_before", [False, True])
def test_one_extreme_user_is_no_effect(was_extreme_before):
    before, usual = np.random.default_rng(1).poisson(20, (2, 2, 500)).astype(float)
    usual[0, 0] = 1e6
    before[0, 0] += 1e6 * was_extreme_before
    arms = [arm(*own) for own in zip(usual, before, strict=True)]
    plain, adjusted = Means.of(*arms).lift(), adjusted_means(*arms).lift()
    assert plain.value > 10
    assert covers(plain, 0)
    assert covers(adjusted, 0) or np.isnan(adjusted.low)


@pytest.mark.parametrize(("treated", "lift"), [(300, 0), (300, 0.5), (60, 0), (60, 0.5)])
def test_intervals_hold_on_skewed_counts(treated, lift):
    rng, hits, narrowing = np.random.default_rng(2), [], []
    for _ in range(200):
        rate = 5 * rng.lognormal(size=600)
        before = rng.poisson(4 * rate)
        during = rng.poisson(rate * (1 + lift * (np.arange(600) < treated)))
        arms = [arm(during[own], before[own]) for own in np.split(np.arange(600), [treated])]
        plain, adjusted = Means.of(*arms).lift(), adjusted_means(*arms).lift()
        hits.append([covers(plain, lift), covers(adjusted, lift)])
        narrowing.append((adjusted.high - adjusted.low) / (plain.high - plain.low))
    assert np.mean(hits, axis=0).min() >= 0.92
    assert np.median(narrowing) < 0.6


def test_days_before_that_tell_nothing_give_no_adjustment():
    for before in (np.nan, 0):
        assert adjusted_means(arm([1, 2, 3], before), arm([2, 3, 5], before)) is None


def test_thinning_weights_are_binomial_chances():
    # With half of the sessions dropped, two are left of 2, 3 and 4 by these chances.
    chances = [1 / 4, 4 / 8, 11 / 16]
    assert thinning_weights(np.array([2, 3, 4]), 2, np.mean(chances)) == pytest.approx(chances)


def test_diversity_is_across_days_whatever_the_month():
    # User 0 hears a, a and then b. User 1 hears a, b on one day. User 2 hears a, and then a, b.
    user, day, item = np.array(
        [[0, 0, 0], [0, 0, 0], [0, 40, 1], [1, 0, 0], [1, 0, 1], [2, 0, 0], [2, 1, 0], [2, 1, 1]]
    ).T
    measures = breadth_measures(sparse(np.eye(2)), Space(np.array([[2.0, 0], [3, 4]])))
    found = user_breadth(log_of(user, item, day), measures)
    assert found["active_days"].tolist() == [2, 1, 2]
    assert found["diversity"].tolist() == pytest.approx([0.4, np.nan, 0.2], nan_ok=True)
    assert found["tag_diversity"].tolist() == pytest.approx([1, np.nan, 0.5], nan_ok=True)


def test_tag_diversity_is_lifted_as_an_effective_number():
    # Streams meet with chance 1/200 and 1/100.
    noise = np.resize([-1e-3, 1e-3], 100)
    means = Means.of(arm(0.995 + noise), arm(0.99 + noise)).as_effective_numbers()
    assert (means.treatment, means.control, means.lift().value) == pytest.approx((200, 100, 1))
    assert means.lift().high - 1 == pytest.approx(2 * 1.98 * np.hypot(0.02, 0.01), rel=0.05)


@pytest.mark.parametrize(
    ("silent", "listening", "lost"),
    [
        (100, 900, False),
        (90, 810, False),
        (0, 900, True),
        (0, 950, True),
        (0, 1100, False),
        (20, 960, False),
        (60, 540, True),
    ],
)
def test_a_short_arm_that_lacks_silent_users_has_lost_them(silent, listening, lost):
    arms = {"a": [0] * 100 + [5] * 900, "b": [0] * silent + [5] * listening}
    arms = {name: pd.DataFrame({"streams": streams}) for name, streams in arms.items()}
    assert lost_users(arms, {"a": 1, "b": 1}, 0.001) == lost


def test_arms_are_in_the_chosen_order_and_then_by_name():
    assert in_order("dcbab", ["c", "x", "a", "c"]) == ["c", "a", "b", "d"]


def test_sample_ratio():
    assert sample_ratio_p({"a": 60, "b": 40}, {"a": 1, "b": 1}) == pytest.approx(0.0455, abs=1e-4)
    assert sample_ratio_p({"a": 90, "b": 10}, {"a": 9, "b": 1}) == pytest.approx(1)
    assert sample_ratio_p({"a": 50, "b": 50}, {"a": 1, "b": 1, "lost": 1}) < 1e-9


def test_hashed_arms_follow_their_weights_and_are_independent_between_experiments():
    users, weights = [str(user) for user in range(800)], {"a": 6, "b": 3, "c": 1}
    trials = [[arm_of(f"trial {n}", user, weights) for user in users] for n in range(20)]
    sizes = [sample_ratio_p(Counter(arms), weights) for arms in trials]
    tables = (stats.contingency.crosstab(*pair).count for pair in combinations(trials, 2))
    for chances in (sizes, [stats.chi2_contingency(table).pvalue for table in tables]):
        assert stats.kstest(chances, "uniform").pvalue > 0.01
    grown = [arm_of("trial 0", user, {"c": 5, "b": 3, "a": 6}) for user in users]
    assert {new for old, new in zip(trials[0], grown, strict=True) if new != old} == {"c"}


def test_hashed_arms_never_change():
    assert (
        "".join(arm_of("trial", str(user), {"a": 1, "b": 1}) for user in range(20))
        == "aaaababbbaababbbbbab"
    )
