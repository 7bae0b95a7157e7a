"""Pair sums and the comparison of slices, against listing every pair and values worked by hand."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from earspan.measures.breadth import breadth_measures
from earspan.measures.channel_gap import Gap
from earspan.measures.comparisons import Estimate, mean_difference, ratio_of_means
from earspan.measures.contrasts import Comparison, Contrast
from earspan.measures.day_samples import DaySample
from earspan.measures.doubts import coverage_could_explain
from earspan.measures.log import UNDATED, Periods, scrambled
from earspan.measures.pair_sums import Blocks, Vectors
from earspan.measures.space import Space
from tests.diversity.graphs import by_row, log_of, obvious_hill, random_graph, sparse

CHANNELS = Contrast("channel", "organic", "programmed", frozenset([0]), frozenset([1]))


def by_tags(weights):
    return breadth_measures(sparse(weights), Space(np.zeros((len(weights), 0))))[1]


def listed(log, features, wanted):
    """The mean product over the ordered pairs of single streams whose rows are wanted."""
    singles = np.arange(len(log.item)).repeat(log.plays)
    pairs = [(a, b) for a, b in permutations(singles, 2) if wanted(a, b)]
    return np.mean([features[log.item[a]] @ features[log.item[b]] for a, b in pairs] or np.nan)


def random_log(rng, users=4, rows=40):
    """Over two months, with some undated rows. Each day is one session."""
    day = np.sort(rng.choice([UNDATED, 2, 3, 9, 20, 33, 34, 50], (users, rows))).ravel()
    item, plays, side = (rng.integers(*ends, len(day)) for ends in ((0, 30), (1, 3), (0, 2)))
    return log_of(np.arange(users).repeat(rows), item, day=day, plays=plays, channel=side)


@pytest.mark.parametrize("dense", [True, False])
def test_sums_are_those_of_every_pair(dense):
    rng = np.random.default_rng(0)
    features, log = by_row(random_graph(rng)[1]), random_log(rng)
    vectors = Vectors(features if dense else sparse(features))
    sums = Blocks(log.user, log.day, log.item, log.plays, units=5).sums(vectors)
    for user in range(5):
        own = log.rows(log.user == user)
        together = (own.day[:, None] == own.day) & (own.day != UNDATED)
        expected = [listed(own, features, lambda a, b, m=m: m[a, b]) for m in (~together, together)]
        found = [sums.across().mean()[user], sums.within().mean()[user]]
        assert found == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("dense", [True, False])
def test_a_block_is_paired_with_the_one_before_it_in_its_unit(dense):
    features = by_row(random_graph(np.random.default_rng(0))[1])
    log = log_of([0, 0, 0, 1, 1, 1], [3, 4, 5, 3, 6, 4], day=[1, 2, 3, 1, 1, 2])
    days = Blocks(log.user, log.day, log.item, log.plays, units=2)
    sums = days.sums(Vectors(features if dense else sparse(features)))
    expected = (
        features[[3, 5]].sum(axis=0) @ features[4],
        features[[3, 6]].sum(axis=0) @ features[4],
    )
    assert sums.with_previous(days.label > 1).products == pytest.approx(expected)


def test_sessions_count_alike_whether_or_not_they_change_context():
    rng = np.random.default_rng(4)
    space, log = Space(rng.normal(size=(30, 3)) * (np.arange(30) > 3)[:, None]), random_log(rng)
    # Odd days stay in one context.
    context = np.where(log.day % 2, log.day % 3, rng.integers(3, size=len(log.day)))
    log = replace(log, context=context).as_one_month()
    measure, _ = breadth_measures(sparse(np.zeros((30, 1))), space)
    contrast = replace(CHANNELS, in_baseline=frozenset([0, 2]))
    found = Comparison(log, measure, 1).users(contrast).dropna(subset="sessions_baseline")
    assert len(found) > 1
    for user in found.itertuples():
        own = log.rows((log.user == user.user) & (context != 1) & (log.day != UNDATED))
        own = own.on(space.has_vector)
        expected = listed(own, space.unit, lambda a, b, day=own.day: day[a] == day[b])
        assert user.sessions_baseline == pytest.approx(expected)


def test_raw_scores_are_of_all_streams_of_those_who_are_compared():
    rng = np.random.default_rng(5)
    weights, log = random_graph(rng)[1] * (np.arange(30) > 3)[:, None], random_log(rng)
    log = log.rows((log.user > 0) | (log.day == 2) | (log.day == 33))
    comparison = Comparison(log, by_tags(weights), 1)
    for grain, period in (("all", 0 * log.month), ("month", log.month)):
        found = comparison.users(replace(CHANNELS, grain=grain))
        assert found.raw_baseline.isna().tolist() == found.days_baseline.isna().tolist()
        assert 0 < found.raw_baseline.count() < len(found)
        for user in found.dropna(subset="raw_baseline").itertuples():
            own = log.rows((log.user == user.user) & (period == user.period) & (log.channel == 0))
            tags = own.plays @ by_row(weights)[own.item]
            assert user.raw_baseline == pytest.approx(obvious_hill(tags / tags.sum(), 2))


def test_an_items_tags_come_strongest_first_and_ties_by_a_hash():
    weights = np.random.default_rng(6).integers(3, size=(20, 12))
    for own, found in zip(weights, by_tags(weights).vectors.rows, strict=True):
        tags = np.flatnonzero(own)
        luck = scrambled(np.full(len(tags), (tags**2).sum()), tags)
        assert found.indices.tolist() == tags[np.lexsort((luck, -own[tags]))].tolist()


def test_a_month_that_returns_when_clocks_go_back_is_one_unit():
    months = Periods(log_of([0, 0, 0, 1], 0, day=[30, 31, 30, 31]), "month")
    assert months.unit_of_row.tolist() == [0, 1, 0, 2]
    assert (months.user.tolist(), months.period.tolist()) == ([0, 0, 1], [0, 1, 1])


def test_a_users_months_weigh_their_fewer_days_less_one():
    rng = np.random.default_rng(1)
    vectors, log = rng.normal(size=(30, 3)), random_log(rng, rows=24)
    measure, _ = breadth_measures(sparse(np.zeros((30, 1))), space := Space(vectors))
    found = Comparison(log, measure, min_streams=2).users(CHANNELS).set_index("user")
    for user in range(4):
        weights, means = [], []
        for month in (UNDATED, 0, 1):
            rows = (log.user == user) & (log.month == month)
            sides = [log.rows(rows & (log.channel == side)) for side in (0, 1)]
            days = min(s.plays.sum() if month == UNDATED else len(set(s.day)) for s in sides)
            if days > 1:
                weights.append(days - 1)
                apart = [(s.day[:, None] != s.day) | (month == UNDATED) for s in sides]
                means.append(
                    [
                        listed(s, space.unit, lambda a, b, m=m: m[a, b])
                        for s, m in zip(sides, apart, strict=True)
                    ]
                )
        expected = np.average(means, axis=0, weights=weights)
        assert [*found.loc[user, ["days_baseline", "days_compared"]]] == pytest.approx(expected)


def test_a_month_and_a_user_stand_alone():
    rng = np.random.default_rng(2)
    measure, log = by_tags(random_graph(rng)[1]), random_log(rng, rows=80)
    monthly = Contrast(**vars(CHANNELS) | {"grain": "month"})
    whole, part = (
        Comparison(own, measure, 2).users(monthly).query("user == 2 and period == 1")
        for own in (log, log.rows((log.user == 2) & (log.month == 1)))
    )
    assert whole.days_sample_size.item() >= 2
    pd.testing.assert_frame_equal(whole.reset_index(drop=True), part.reset_index(drop=True))


def test_a_session_that_runs_past_midnight_is_one_day():
    log = log_of(0, 0, day=[4, 5, 5, 6, 7, 8], session=[0, 0, 1, 2, 2, 2])
    assert log.listening_days().tolist() == [4, 4, 5, 6, 6, 8]


def test_a_repeat_counts_alike_however_many_tags_the_song_has():
    weights = np.array([[1, 0, 0, 0, 0], [0, 1, 1, 1, 1]])
    log = log_of(0, [0, 1, 0, 1], day=[1, 1, 2, 2], channel=[0, 1, 0, 1])
    (found,) = Comparison(log, by_tags(weights), 2).users(CHANNELS).itertuples()
    assert (found.days_baseline, found.days_compared) == pytest.approx((5 / 8, 5 / 8))
    assert (found.days_baseline_sample, found.days_compared_sample) == pytest.approx((1, 1))


@pytest.mark.parametrize("day", [[1, 1, 2, 3], UNDATED], ids=["days", "undated"])
def test_samples_expect_what_their_streams_give(day):
    # Two of the days, or two of the streams, against a slice that has only two.
    users, plays = 6000, [3, 1, 2, 1]
    unit, seeds = np.arange(users).repeat(4), np.arange(users)
    many = Blocks(
        unit, np.resize(day, 4 * users), np.tile([0, 1, 0, 1], users), np.tile(plays, users), users
    )
    two = Blocks(unit[::2], np.tile([1, 2], users), 0 * unit[::2], 0 * unit[::2] + 1, users)
    size, sampled, _ = DaySample(many, seeds).against(DaySample(two, seeds), Vectors(np.eye(2)))
    assert set(size) == {2}
    expected = (5 * 4 + 2 * 1) / (7 * 6) if day == UNDATED else (3 / 4 + 1 / 4 + 0) / 3
    assert sampled.mean() == pytest.approx(expected, abs=0.02)


def test_billions_of_undated_plays_are_sampled_at_once():
    log = log_of(0, [0, 1, 0], plays=[10**9, 10**9, 10**9], channel=[0, 0, 1])
    gap = Gap(Comparison(log, by_tags(np.eye(2)), 10).users(CHANNELS), "herfindahl").summary()
    assert (gap["median_sample_size"], gap["share"], gap["sampling"]) == (100, 1, "single streams")
    assert (gap["baseline_mean"], gap["compared_mean"]) == pytest.approx((2, 1))
    assert (gap["gap"], gap["breadth_ratio"]) == pytest.approx((0.5, 0.5))


def test_a_ratio_ends_where_a_paired_test_of_the_scaled_values_turns():
    top, bottom = np.random.default_rng(3).gamma(3, size=(2, 30))
    found = ratio_of_means(top, bottom)
    assert mean_difference(top, found.low * bottom).low == pytest.approx(0, abs=1e-12)
    assert mean_difference(top, found.high * bottom).high == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    ("gap", "coverages", "withheld"),
    [
        (0.0, (1, 0.6), True),
        (0.05, (1, 0.6), True),
        (0.2, (1, 0.6), False),
        (0.0, (0.6, 0.6), False),
        (0.0, (1, 0.995), False),
        (0.0, ([0.9, 0.5, 0.8, 0.4], [0.5, 0.6, 0.4, 0.7]), False),
    ],
    ids=["could hide", "could make", "survives", "equal", "nearly equal", "unequal by luck"],
)
def test_unequal_coverage_withholds_what_it_could_explain(gap, coverages, withheld):
    estimate = Estimate(gap, gap - 0.001, gap + 0.001)
    assert (
        coverage_could_explain(estimate, (0.2, 0.2), [np.resize(c, 4) for c in coverages])
        == withheld
    )
