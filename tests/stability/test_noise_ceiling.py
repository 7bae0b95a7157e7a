"""Stability and change, against hand-worked values and slow obvious implementations."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse import csr_array

from earspan.measures.breadth import breadth_measures
from earspan.measures.comparisons import Z_95
from earspan.measures.halves import Halves, Scores
from earspan.measures.log import Log, Periods
from earspan.measures.shifts import log_odds_ratio, movers
from earspan.measures.space import Space
from earspan.measures.stability import stability_summary


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_halves_are_stretches_of_days_and_their_breadth_is_that_of_every_pair(rng):
    # Three days in each of two years for one user, and eight for another.
    user, year, day = np.indices((2, 2, 8)).reshape(3, -1).repeat(4, axis=1)
    user, year, day = (own[(user == 1) | (day < 3)] for own in (user, year, day))
    item, plays = rng.integers(6, size=len(day)), rng.integers(1, 4, len(day))
    date = 365 * year + 3 * day
    log = Log(user, date, date, date, 12 * year, item, plays, day % 2, 0 * day, user)
    rows = rng.random((6, 3)) * (np.arange(6) > 0)[:, None]
    halves = Halves(Periods(log, "year"))
    scores = halves.scores(breadth_measures(csr_array(rows), Space(rows)))

    for (name, norm), half in product([("gs_score", 2), ("herfindahl", 1)], range(2)):
        found, own = scores[name], (user == 1) & (year == 1) & (day // 4 == half)
        assert found.days.tolist() == [3, 3, 8, 8]
        assert np.isnan([found.halves[:2], found.across[:2]]).all()
        streams = np.arange(len(day)).repeat(plays * own * (item > 0))
        pairs = np.array([*product(streams, streams)]).T
        vectors = rows[item[pairs]] / np.linalg.norm(rows[item[pairs]], norm, 2, keepdims=True)
        alike, apart = vectors.prod(axis=0).sum(axis=1), np.diff(day[pairs] // 2, axis=0)[0] != 0
        assert -found.halves[3, half] == pytest.approx(alike.mean())
        assert -found.across[3, half] == pytest.approx(alike[apart].mean())
        assert halves.context_plays(2)[3, half].tolist() == [*np.bincount(day % 2, plays * own)]


def period(rng, breadth, days=None):
    """Scores that grow with activity, from a true breadth and noise."""
    days = rng.integers(4, 40, len(breadth)) if days is None else days
    across = breadth[:, None] + rng.normal(size=(len(breadth), 2))
    halves = across + np.log(days)[:, None]
    return Scores(days, days, days, 5.0 * days, 5.0 * days, halves.mean(axis=1), halves, across)


@pytest.mark.parametrize("kept", [1, 0.7])
def test_the_ceiling_is_that_of_unchanged_users_and_intervals_match_the_spread(rng, kept):
    many = rng.normal(size=100_000)
    unchanged = stats.spearmanr(period(rng, many).breadth, period(rng, many).breadth).statistic
    found = pd.DataFrame(
        stability_summary(
            period(rng, first), period(rng, kept * first + np.sqrt(1 - kept**2) * other), 20
        )
        for first, other in rng.normal(size=(300, 2, 600))
    )
    assert found.reliability.mean() == pytest.approx(unchanged, abs=0.01)
    assert found.gap.mean() == pytest.approx((kept - 1) * unchanged, abs=0.01)
    for name in ("reliability", "gap", "narrowest_stay", "broadest_stay"):
        margin = (found[f"{name}_high"] - found[f"{name}_low"]).mean() / 2
        assert margin == pytest.approx(Z_95 * found[name].std(), rel=0.12), name


def test_the_ceiling_holds_where_active_users_are_truly_broader(rng):
    days = rng.integers(4, 40, 30_000)
    own, other = rng.normal(size=(2, len(days)))
    earlier, same, changed = (
        period(rng, 2 * np.log(days) + rest, days) for rest in (own, own, 0.6 * own + 0.8 * other)
    )
    unchanged = stats.spearmanr(earlier.breadth, same.breadth).statistic
    found = stability_summary(earlier, changed, 20)
    assert found["spearman"] + 0.05 < found["reliability"] == pytest.approx(unchanged, abs=0.01)


def test_there_is_no_ceiling_for_identical_users_or_from_a_few_of_many(rng):
    same, different = ([period(rng, own) for _ in range(2)] for own in np.arange(500) * [[0], [1]])
    assert np.isnan(stability_summary(*same, 20)["reliability"])
    assert stability_summary(*different, 20)["reliability"] > 0.99
    different[0].across[100:] = np.nan
    assert np.isnan(stability_summary(*different, 20)["reliability"])


def test_the_extremes_are_counted_apart_and_withheld_if_small(rng):
    earlier = np.arange(100.0)
    later = earlier.copy()
    later[[0, 1, 2, 50, 51, 52]] = later[[50, 51, 52, 0, 1, 2]]
    periods = [replace(period(rng, scores), breadth=scores) for scores in (earlier, later)]
    found = stability_summary(*periods, min_users=10)
    assert (found["narrowest_stay"], found["broadest_stay"]) == (0.7, 1)
    assert np.isnan(stability_summary(*periods, min_users=11)["narrowest_stay"])


def test_log_odds_ratio_by_hand_with_the_error_of_a_bootstrap_of_users(rng):
    # A user's halves are alike, so counting them as independent would show.
    noise = rng.uniform(-0.15, 0.15, (2, 300, 1, 2)).repeat(2, axis=2)
    shares = np.reshape([0.2, 0.5, 0.5, 0.25], (2, 1, 1, 2)) + noise - noise.mean(1, keepdims=True)
    shares, up = np.concatenate(shares), (np.arange(1200) < 600).reshape(600, 2)
    found = log_odds_ratio([up, ~up], shares)
    assert found.value == pytest.approx(np.log(4 * 3))
    again = [
        log_odds_ratio([up[own], ~up[own]], shares[own]).value
        for own in rng.integers(600, size=(1000, 600))
    ]
    assert found.high - found.value == pytest.approx(Z_95 * np.std(again), rel=0.08)
    assert np.isnan(log_odds_ratio([up, ~up], shares * up[..., None]).value)


def test_nobody_broadens_by_standing_still():
    broadening, narrowing = movers(np.array([-2.0, -1, -1, -1, -1, -1, 0, 0]))
    assert (broadening.sum(), narrowing.sum()) == (0, 1)
