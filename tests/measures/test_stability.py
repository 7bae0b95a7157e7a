"""Stability and change, against hand-worked values and slow obvious implementations."""

import numpy as np
import pandas as pd
import pytest

from earspan.measures.comparisons import Z_95
from earspan.measures.halves import Halves
from earspan.measures.log import Log, Periods
from earspan.measures.shifts import log_odds_ratio, movers
from earspan.measures.stability import reliability, stability_summary


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_halves_are_whole_sessions_drawn_by_a_coin_and_depend_on_no_other_user():
    user, session = np.indices((200, 5, 3))[:2].reshape(2, -1)
    ones = np.ones_like(user)
    log = Log(user, session, session, session, ones, ones, ones, session, 0 * ones, user_seed=user)
    whole, first, second = Halves(Periods(log, "year")).context_plays(5).transpose(1, 0, 2)
    assert (whole == 3).all()
    assert (first * second == 0).all()
    assert (second > 0).mean(axis=0) == pytest.approx([0.5] * 5, abs=0.1)
    assert (second > 0).sum(axis=1).var() == pytest.approx(5 * 0.5 * 0.5, rel=0.2)
    alone = Halves(Periods(log.rows(user == 7), "year")).context_plays(5)
    assert alone[0, 2].tolist() == second[7].tolist()


def test_reliability_is_stepped_up_from_the_halves():
    halves = np.array([[0] * 5, [0, 1, 2, 3, 4], [0, 2, 1, 4, 3]], dtype=float).T
    assert reliability(halves).value == pytest.approx(2 * 0.8 / 1.8)


def test_the_intervals_of_reliability_and_of_staying_match_the_spread_over_samples(rng):
    samples = rng.normal(size=(400, 1000, 1)) + 0.7 * rng.normal(size=(2, 400, 1000, 3))
    found = pd.DataFrame(stability_summary(*pair, 20) for pair in zip(*samples, strict=True))
    for name in ("reliability", "narrowest_stay", "broadest_stay"):
        margin = (found[f"{name}_high"] - found[f"{name}_low"]).mean() / 2
        assert margin == pytest.approx(Z_95 * found[name].std(), rel=0.1)


def test_the_extremes_are_counted_apart_and_withheld_if_small():
    earlier = np.arange(100.0)
    later = earlier.copy()
    later[[0, 1, 2, 50, 51, 52]] = later[[50, 51, 52, 0, 1, 2]]
    periods = [np.column_stack([scores] * 3) for scores in (earlier, later)]
    found = stability_summary(*periods, min_users=10)
    assert (found["narrowest_stay"], found["broadest_stay"]) == (0.7, 1)
    assert np.isnan(stability_summary(*periods, min_users=11)["narrowest_stay"])


def test_log_odds_ratio_by_hand_with_the_bootstraps_error(rng):
    noise = rng.uniform(-0.15, 0.15, (2, 300, 2))
    shares = np.array([[[0.2, 0.5]], [[0.5, 0.25]]]) + noise - noise.mean(axis=1, keepdims=True)
    found = log_odds_ratio(*shares)
    assert found.value == pytest.approx(np.log(4 * 3))
    again = [log_odds_ratio(*(rng.choice(own, 300) for own in shares)).value for _ in range(1000)]
    assert found.high - found.value == pytest.approx(Z_95 * np.std(again), rel=0.08)
    assert np.isnan(log_odds_ratio(shares[0] * 0, shares[1]).value)


def test_nobody_broadens_by_standing_still():
    broadening, narrowing = movers(np.array([-2.0, -1, -1, -1, -1, -1, 0, 0]))
    assert (broadening.sum(), narrowing.sum()) == (0, 1)
