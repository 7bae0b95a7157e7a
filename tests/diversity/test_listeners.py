import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array
from scipy.stats import spearmanr

from earspan.measures.baselines import item_baselines
from earspan.measures.ranks import diversity_percentile, quantile_groups, transitions
from earspan.measures.space import Space


def sparse(rows):
    return csr_array(np.array(rows, dtype=float))


def gs_scores(plays, vectors):
    return Space(np.array(vectors, dtype=float)).users(sparse(plays))["gs_score"]


def test_gs_score_by_hand():
    vectors = [[1, 0], [0, 1], [-1, 0], [0, 0], [0, 3]]
    plays = [
        [9, 0, 0, 0, 0],
        [2, 2, 0, 0, 0],
        [1, 0, 1, 0, 0],
        [1, 0, 0, 5, 0],
        [1, 0, 0, 0, 1],
        [0] * 5,
    ]
    # The fifth centre is that of the raw vectors, (1, 3), not of the unit ones.
    expected = [1, 0.5**0.5, np.nan, 1, 2 / 10**0.5, np.nan]
    np.testing.assert_allclose(gs_scores(plays, vectors), expected)


def test_vectors_that_cancel_up_to_rounding_have_no_score():
    assert np.isnan(gs_scores([[1, 1, 1]], [[0.1, 0], [0.2, 0], [-0.3, 0]])).all()


@given(arrays(int, (4, 6), elements=st.integers(0, 9)), st.integers(0, 99))
def test_gs_score_is_the_mean_cosine_over_streams(plays, seed):
    vectors = np.random.default_rng(seed).normal(size=(6, 3))
    for found, counts in zip(gs_scores(plays, vectors), plays, strict=True):
        streams = np.repeat(vectors, counts, axis=0)
        if len(streams):
            centre = streams.mean(axis=0)
            cosines = [s @ centre / np.linalg.norm(s) / np.linalg.norm(centre) for s in streams]
            assert found == pytest.approx(np.mean(cosines))


def test_mean_cosine_leaves_out_self_pairs_and_zero_vectors():
    assert Space(np.array([[2.0, 0], [1, 0], [0, 5], [0, 0]])).mean_cosine() == pytest.approx(1 / 3)


def test_baselines_by_hand():
    found = item_baselines(sparse([[2, 1, 1], [0, 7, 0], [3, 3, 0], [0, 0, 0]]))
    np.testing.assert_allclose(found["item_entropy"], [1.5, 0, 1, np.nan])
    np.testing.assert_allclose(found["item_gini"], [1 / 6, 0, 0, np.nan])


def test_percentile_runs_from_narrowest_to_broadest_with_ties_shared():
    scores = np.array([1, 1 - 1e-15, 0.5, np.nan, 0.2])
    expected = [100 / 6, 100 / 6, 200 / 3, np.nan, 100]
    np.testing.assert_allclose(diversity_percentile(scores, np.ones(5)), expected)


@pytest.mark.parametrize("scores", [[], [np.nan], [0.4]])
def test_nobody_to_rank_against_is_undefined(scores):
    assert np.isnan(diversity_percentile(np.array(scores), np.ones(len(scores)))).all()


def test_percentile_removes_activity_and_keeps_taste():
    rng = np.random.default_rng(0)
    plays, narrowness = rng.integers(10, 1000, 3000).astype(float), rng.normal(size=3000)
    scores = 0.9 - plays / 2000 + 0.08 * narrowness
    percentile = diversity_percentile(scores, plays)
    assert spearmanr(scores, plays).statistic < -0.8
    assert abs(spearmanr(percentile, plays).statistic) < 0.05
    assert spearmanr(percentile, narrowness).statistic < -0.95


def test_deciles_are_even_and_never_split_a_tie():
    assert np.bincount(quantile_groups(np.arange(50.0)))[1:].tolist() == [5] * 10
    assert len(set(quantile_groups(np.ones(50)))) == 1


def test_transitions_of_a_reversal():
    cells = transitions(np.arange(20.0), -np.arange(20.0))
    assert cells.to_numpy().tolist() == [[decile, 11 - decile, 2, 1] for decile in range(1, 11)]
