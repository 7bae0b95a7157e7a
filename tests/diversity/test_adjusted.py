"""Size-fair and similarity-sensitive diversity."""

import numpy as np
import pytest
from scipy.stats import hypergeom

from earspan.measures import similarity, size_fair
from earspan.measures.breadth import tag_measure
from earspan.measures.space import Space
from tests.diversity.graphs import by_row, log_of, random_graph, sparse, walk_over


def unit_vectors(rng, count, dimensions, shift=0):
    vectors = rng.normal(shift, 1, (count, dimensions))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_pair_means_by_hand():
    # Sessions a a | b on one day, then a. The second user has one session, the third no times.
    log = log_of(
        user=[0, 0, 0, 0, 1, 1, 2, 2],
        item=[0, 0, 1, 0, 0, 1, 0, 1],
        day=[1, 1, 1, 2, 1, 1, -1, -1],
        session=[0, 0, 1, 2, 0, 0, -1, -1],
        plays=[1, 1, 1, 1, 1, 1, 3, 1],
    )
    found = size_fair.pair_means(log, tag_measure(walk_over(np.eye(2))))
    expected = [[3, 2 / 5, 2 / 3, 1], [1, np.nan, np.nan, 0], [4, 1 / 2, 1 / 2, np.nan]]
    columns = ["sessions", "across_sessions", "across_days", "within_sessions"]
    np.testing.assert_allclose(found[columns], expected)


def in_one_style_sessions(rng, sessions, styles):
    """500 users whose sessions are five streams of one random style."""
    item = rng.integers(styles, size=500 * sessions).repeat(5)
    user, place = np.divmod(np.arange(len(item)), 5 * sessions)
    return log_of(user, item, place // 5)


@pytest.mark.parametrize("styles", [4, 10])
def test_light_and_heavy_listeners_of_one_taste_score_alike(styles):
    rng, walk = np.random.default_rng(1), walk_over(np.eye(styles))
    at_size = []
    for sessions in (8, 80):
        log = in_one_style_sessions(rng, sessions, styles)
        meeting = size_fair.pair_means(log, tag_measure(walk))[["across_sessions", "across_days"]]
        assert [*meeting.mean()] == pytest.approx([1 / styles] * 2, rel=0.06)
        at_size += [[v.mean() for v in size_fair.rarefied(log, walk, 30, 3).values()]]
    assert at_size[0] == pytest.approx(at_size[1], rel=0.04)


def test_rarefied_richness_matches_the_hypergeometric_formula():
    plays = np.array([50, 20, 5, 3, 1, 1])
    user, item = np.append(np.arange(300).repeat(6), 300), np.append(np.tile(np.arange(6), 300), 0)
    log = log_of(user, item, plays=[*plays] * 300 + [9])
    found = size_fair.rarefied(log, walk_over(np.eye(6)), 10, 10)["richness_at_size"]
    assert found[:-1].mean() == pytest.approx(hypergeom.sf(0, 80, plays, 10).sum(), rel=0.015)
    assert np.isnan(found[-1])


def alike(plays, unit):
    return similarity.similarity_diversity(sparse(plays), unit, np.arange(len(plays)))


def obviously_alike(plays, unit):
    shares = by_row(plays)
    ordinariness = np.where(shares > 0, shares @ np.maximum(unit @ unit.T, 0), 1)
    return np.exp(-(shares * np.log(ordinariness)).sum(1)), 1 / (shares * ordinariness).sum(1)


def test_similarity_diversity_matches_the_pairwise_definition():
    rng = np.random.default_rng(2)
    plays, unit = random_graph(rng)[0], unit_vectors(rng, 30, 5)
    np.testing.assert_allclose([*alike(plays, unit).values()], obviously_alike(plays, unit))


def test_it_is_herfindahl_for_unlike_items_and_the_gs_score_for_related_ones():
    unit = np.array([[1.0, 0], [1, 0], [0, 1], [-1, 0]])
    plays = [[1, 1, 0, 0], [1, 0, 0, 1], [1, 1, 1, 1]]
    assert alike(plays, unit)["similarity_herfindahl"] == pytest.approx([1, 2, 8 / 3])
    rng = np.random.default_rng(3)
    plays, unit = random_graph(rng)[0], abs(unit_vectors(rng, 30, 5))
    gs_score = Space(unit).users(sparse(plays))["gs_score"]
    assert alike(plays, unit)["similarity_herfindahl"] == pytest.approx(gs_score**-2)


def test_sampling_a_large_library_stays_within_three_percent():
    rng = np.random.default_rng(4)
    plays, unit = rng.zipf(2, (5, 3000)).astype(float), unit_vectors(rng, 3000, 20, shift=0.4)
    assert plays.shape[1] > similarity.EXACT_UP_TO
    found = [*alike(plays, unit).values()]
    np.testing.assert_allclose(found, obviously_alike(plays, unit), rtol=0.03)


def test_a_library_of_several_blocks_is_exact():
    rng, items = np.random.default_rng(5), 3 * similarity.ITEMS_AT_A_TIME + 5
    plays, unit = rng.zipf(2, (2, items)).astype(float), unit_vectors(rng, items, 6)
    np.testing.assert_allclose([*alike(plays, unit).values()], obviously_alike(plays, unit))
