import numpy as np
import pytest
from scipy.stats import binomtest

from earspan.measures.comparisons import share_greater, spearman


@pytest.mark.parametrize("wins", [0, 7, 20])
def test_share_has_wilsons_interval(wins):
    found = share_greater((np.arange(20) < wins) * 2.0, np.ones(20))
    interval = binomtest(wins, 20).proportion_ci(method="wilson")
    assert found == pytest.approx((wins / 20, interval.low, interval.high))


def test_ties_count_half():
    assert share_greater(np.array([0.1 + 0.2, 1]), np.array([0.3, 0])).value == 0.75


def test_spearman_by_hand():
    assert spearman(np.arange(5.0), np.array([0, 2, 1, 4, 3.0])).value == pytest.approx(0.8)


def test_spearman_claims_nothing_that_it_cannot_know():
    np.testing.assert_equal(spearman(np.arange(5.0), np.arange(5.0)), (1, np.nan, np.nan))
    assert np.isnan(spearman(np.arange(5.0), 1 + 1e-16 * np.arange(5))).all()


@pytest.mark.parametrize("users", [8, 100])
@pytest.mark.parametrize("pearson", [0, 0.7])
def test_spearman_interval_covers_the_truth(users, pearson):
    rng = np.random.default_rng(3)
    truth = 6 / np.pi * np.arcsin(pearson / 2)
    draws = rng.multivariate_normal([0, 0], [[1, pearson], [pearson, 1]], (600, users))
    estimates = [spearman(*draw.T) for draw in draws]
    assert 0.92 < np.mean([found.low <= truth <= found.high for found in estimates]) < 0.99
