"""The study's mathematics, against hand-worked values and slow obvious implementations."""

import numpy as np
import pytest
from scipy import stats

from earspan.measures.comparisons import Z_95, mean_difference, spearman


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
