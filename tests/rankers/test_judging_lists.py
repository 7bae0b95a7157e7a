"""Offline evaluation, tuning and the audit, on arrays."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import ndcg_score

from earspan.measures.rankers import audit
from earspan.measures.rankers.audit import Sequences
from earspan.measures.rankers.evaluation import (
    Panel,
    Trial,
    judge,
    list_measures,
    mean_accuracy,
    relative_change,
)
from earspan.measures.rankers.inputs import Listeners, Songs, best


def panel_of(later, wanted):
    later = csr_array(np.array(later, dtype=float))
    return Panel(Listeners(later), later, np.array(wanted), np.zeros(len(wanted), dtype=int))


def test_songs_that_no_ranker_knows_count_as_misses():
    found = judge(np.array([[1, 0, -1], [2, -1, -1]]), panel_of([[1, 0, 1], [1, 0, 0]], [4, 1]), [])
    assert found["recall"].tolist() == [0.25, 0]
    np.testing.assert_allclose(found["ndcg"], [(1 / np.log2(3)) / (1 + 1 / np.log2(3) + 0.5), 0])


def test_ndcg_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    scores, later = random.random((40, 30)), random.random((40, 30)) < 0.3
    found = judge(best(scores, 8), panel_of(later, later.sum(axis=1)), [])
    assert found["ndcg"].mean() == pytest.approx(ndcg_score(later, scores, k=8))


@pytest.mark.parametrize("planted", [0, 0.3])
def test_intervals_of_a_relative_change_cover_it(planted):
    random = np.random.default_rng(1)
    covered = 0
    for _ in range(400):
        chance = random.beta(1, 6, 300)
        found = relative_change(*random.poisson([5 * chance * (1 + planted), 5 * chance]) / 5)
        covered += found.low <= planted <= found.high
    assert 0.92 <= covered / 400 <= 0.98


@pytest.mark.parametrize(("users", "chances"), [(25, (0.3, 0.1)), (100, (0.03, 0.03))])
def test_intervals_hold_where_few_users_have_a_hit(users, chances):
    random = np.random.default_rng(2)
    draws = (random.random((600, users, 2)) < chances) * random.beta(1.5, 6, (600, users, 2))
    means = np.array([mean_accuracy(draw[:, 0]) for draw in draws])
    changes = np.array([relative_change(*draw.T) for draw in draws])
    changes = changes[~np.isnan(changes[:, 1])]
    for found, truth in ((means, 0.2 * chances[0]), (changes, chances[0] / chances[1] - 1)):
        assert np.mean((found[:, 1] <= truth) & (truth <= found[:, 2])) >= 0.92
    assert changes.min() > -1


def test_a_list_with_one_scorable_song_has_no_breadth():
    panel = panel_of([[1, 0, 0]] * 2, [1, 1])
    songs = Songs.of(panel.later, np.array([[1.0, 0], [0, 1], [0, 0]]), csr_array(np.eye(3)[:, :2]))
    found = judge(np.array([[0, 1], [0, 2]]), panel, list_measures(songs))
    np.testing.assert_allclose(found["gs_score"], [0.5**0.5, np.nan])
    np.testing.assert_allclose(found["herfindahl"], [2, np.nan])


def test_each_segment_gets_the_trade_off_that_it_can_afford():
    segment = np.repeat([0, 1, 2], [30, 30, 3])
    kept = np.array([[1, 0.97, 0.9, 0.99], [1, 0.99, 0.96, 0.7], [1, 1, 1, 1]])[segment]
    trial = Trial(np.array([0, 0.1, 0.2, 0.3]), segment, {"r": np.dstack([kept] * 4)})
    assert trial.tune("r", budget=0.05, fewest=20).tolist() == [0.1, 0.2, 0.1]
    assert trial.tune("r", budget=0.05, fewest=40).tolist() == [0.1, 0.1, 0.1]
    assert trial.tune("r", budget=0.05, fewest=99).tolist() == [0, 0, 0]
    assert trial.at("r", np.array([0.1, 0.3, 0]))[[0, 30, 60], 1].tolist() == [0.97, 0.7, 1]


def audited(narrowing, streams):
    """Lists of ten drawn from each user's true taste, raised to a power."""
    random = np.random.default_rng(streams)
    users, style = 1500, np.arange(160) // 20
    vectors = np.eye(8)[style] + random.normal(0, 0.1, (160, 8))
    taste = random.dirichlet(np.ones(8), users)[:, style] * random.lognormal(0, 1, 160)
    counts = random.multinomial(streams, taste / taste.sum(axis=1, keepdims=True))
    plays, (user, item) = csr_array(counts.astype(float)), counts.nonzero()
    own = Sequences.shuffled(user, item, plays.data, random.random(len(user)), counts.shape)
    by_style = taste.reshape(users, 8, 20).sum(axis=2)[:, style]
    lists = best(taste * by_style**narrowing / random.exponential(size=taste.shape), 10)
    listed = Sequences(np.repeat(np.arange(users), 10), lists.ravel(), counts.shape)
    for measure in list_measures(Songs.of(plays, vectors, csr_array(np.eye(8)[style]))):
        found = pd.DataFrame(audit.breadth(listed, own, plays, measure, 0.1))
        yield measure.name, audit.breadth_summary(found, measure.name)


@pytest.mark.parametrize("streams", [6, 40, 3000])
def test_lists_drawn_from_taste_are_as_broad_as_any_amount_of_listening(streams):
    for name, found in audited(0, streams):
        assert found[f"{name}_narrower"] == pytest.approx(0.5, abs=0.04)
        width = found[f"{name}_gap_high"] - found[f"{name}_gap_low"]
        assert abs(found[f"{name}_gap"]) < 0.75 * width


def test_planted_narrowing_is_found():
    found = dict(audited(2, 300))
    for name, sign in (("gs_score", 1), ("herfindahl", -1)):
        assert found[name][f"{name}_narrower_low"] > 0.7
        assert sign * found[name][f"{name}_gap"] > 0
        assert min(sign * found[name][f"{name}_change_{end}"] for end in ("low", "high")) > 0
