import pickle

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse

import earspan
from earspan import EarspanError, in_memory

RNG = np.random.default_rng(0)
PLAYS = RNG.integers(1, 200, (30, 20)) * (RNG.random((30, 20)) < 0.3)
PLAYS[3] = PLAYS[-1] = PLAYS[:, 5] = 0
STRENGTHS = RNG.integers(1, 100, (20, 8)) * (RNG.random((20, 8)) < 0.3)
VECTORS = RNG.normal(size=(20, 4))


def long(values, *names):
    rows, columns = np.nonzero(values)
    return pd.DataFrame(dict(zip(names, (rows, columns, values[rows, columns]), strict=True)))


def untidy(values):
    """Each entry in two unsorted halves, and every zero stored."""
    rows, columns = values.shape
    halves = np.hstack([values // 2, values - values // 2])[:, ::-1].astype(float)
    indices = np.tile(np.arange(columns)[::-1], 2 * rows)
    return sparse.csr_matrix((halves.ravel(), indices, np.arange(rows + 1) * 2 * columns))


@pytest.mark.parametrize("options", [{}, {"top_tags": 3, "weighting": "equal"}])
def test_matrices_give_what_frames_give(options, monkeypatch):
    events = long(PLAYS, "user_id", "item_id", "plays")
    expected = earspan.walk_diversity(
        events, long(STRENGTHS, "item_id", "tag", "strength"), **options
    )
    monkeypatch.setattr(in_memory, "LINKS_PER_SHARD", 20)
    found = earspan.walk_diversity(PLAYS, STRENGTHS, **options)
    assert (len(found.users), len(found.tags)) == (30, 8)
    assert found.users.iloc[[3, -1], 2:].isna().all(axis=None)
    np.testing.assert_allclose(found.users.loc[expected.users.user_id], expected.users, rtol=1e-12)
    np.testing.assert_allclose(found.tags.dropna(), expected.tags.astype(float), rtol=1e-12)


@pytest.mark.parametrize(
    "form",
    [
        sparse.csr_array,
        sparse.csc_matrix,
        sparse.lil_array,
        untidy,
        lambda values: untidy(values).tocoo(),
        lambda values: untidy(values).tocsc(),
        lambda values: sparse.csr_array(values.astype(np.uint8)),
        lambda values: sparse.csr_array(values.astype(float)),
    ],
)
def test_every_format_gives_the_same_and_is_left_alone(form):
    given = form(PLAYS), form(STRENGTHS)
    before = pickle.dumps(given)
    found, expected = earspan.walk_diversity(*given), earspan.walk_diversity(PLAYS, STRENGTHS)
    assert_frame_equal(found.users, expected.users, check_exact=True)
    assert_frame_equal(found.tags, expected.tags, check_exact=True)
    assert pickle.dumps(given) == before


def test_repeated_small_integers_do_not_overflow():
    plays = sparse.coo_array((np.array([200, 200], np.uint8), ([0, 0], [0, 0])))
    assert earspan.walk_diversity(plays, np.ones((1, 1))).users.plays.tolist() == [400]


def test_the_gs_score_is_the_mean_cosine_to_the_centre():
    scores = earspan.gs_score(untidy(PLAYS), VECTORS).gs_score
    for plays, score in zip(PLAYS, scores, strict=True):
        if not plays.any():
            assert np.isnan(score)
            continue
        centre = plays @ VECTORS
        cosines = VECTORS @ centre / np.linalg.norm(VECTORS, axis=1) / np.linalg.norm(centre)
        assert score == pytest.approx(np.average(cosines, weights=plays))


def test_collapsed_vectors_give_no_score():
    with pytest.warns(UserWarning, match="point one way"):
        assert earspan.gs_score(PLAYS, np.ones((20, 4))).gs_score.isna().all()


@pytest.mark.parametrize("measure", ["walk_diversity", "gs_score"])
@pytest.mark.parametrize(
    ("plays", "items", "message"),
    [
        (-PLAYS, STRENGTHS, "events holds a negative"),
        (PLAYS, STRENGTHS * np.nan, "NaN value"),
        (PLAYS.T, STRENGTHS, "30 columns, but item_.* has 20 rows"),
        (PLAYS[0], STRENGTHS, r"shape \(20,\)"),
        (PLAYS.astype(str), STRENGTHS, "real numbers"),
    ],
)
def test_bad_matrices_are_explained(measure, plays, items, message):
    with pytest.raises(EarspanError, match=message):
        getattr(earspan, measure)(plays, items)
