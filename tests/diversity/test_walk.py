from functools import reduce
from itertools import pairwise
from operator import add

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from earspan.measures.hill import profile_orders
from tests.diversity.graphs import (
    obvious_profiles,
    obvious_walks,
    random_graph,
    rewired,
    sparse,
    styled_listening,
    walk_over,
)
from tests.support import shared

ORDERS = ["richness", "shannon", "herfindahl", "berger_parker"]


def walk(plays, weights, cuts=()):
    tag_walk, plays = walk_over(weights, plays), sparse(plays)
    bounds = [0, *cuts, plays.shape[0]]
    shards = [tag_walk.users(plays[a:b]) for a, b in pairwise(bounds)]
    tags = tag_walk.tags(reduce(add, (audience for _, audience in shards)))
    return pd.concat([pd.DataFrame(u) for u, _ in shards], ignore_index=True), pd.DataFrame(tags)


def test_the_papers_first_figure():
    plays = np.zeros((6, 5))
    for user, songs in enumerate([[0, 2, 4], [0, 1], [2], [2], [2, 3], [1, 2]]):
        plays[user, songs] = 1
    users, tags = walk(plays, [[1, 0, 0], [1, 0, 0], [0, 0, 1], [1, 1, 0], [0, 0, 1]])
    assert users.herfindahl[[1, 4]].tolist() == pytest.approx([1, 8 / 3])
    assert tags.herfindahl[[0, 2]].tolist() == pytest.approx([18 / 5, 10 / 4])
    assert users.volume.tolist() == [3, 2, 1, 1, 3, 2]
    assert tags.volume.tolist() == [5, 1, 6]


counts = st.sampled_from([0, 0, 0, 1, 1, 2, 7, 1000])


@given(
    arrays(float, (7, 6), elements=counts),
    arrays(float, (6, 4), elements=counts),
    st.integers(1, 6),
)
def test_any_graph_in_any_shards_matches_the_definition(plays, weights, cut):
    for found, walks in zip(
        walk(plays, weights, [cut]), obvious_walks(plays, weights), strict=True
    ):
        np.testing.assert_allclose(
            found[ORDERS], obvious_profiles(walks, [0, 1, 2, np.inf]), rtol=1e-12
        )
        ordered = found[ORDERS].dropna().assign(floor=1).to_numpy()
        assert (np.diff(ordered) <= 0).all()
        assert (found.herfindahl_calibrated.isna() == found.herfindahl.isna()).all()


@pytest.mark.parametrize("weighting", ["uniform", "strength"])
def test_matches_triversity(weighting):
    plays = pd.read_csv(shared("reference/weighted30_plays.csv"))
    plays = plays.pivot_table("plays", "user", "song", "sum", fill_value=0)
    weights = pd.read_csv(shared("reference/weighted30_tags.csv"))
    weights = weights.pivot_table("strength", "song", "tag", "sum", fill_value=0)
    weights = weights.reindex(plays.columns, fill_value=0)
    reference = pd.read_csv(shared("reference/weighted30_triversity.csv"), index_col="node")
    reference = reference[reference.tag_weights == weighting]
    users, tags = walk(plays, weights > 0 if weighting == "uniform" else weights)
    for found, nodes in ((users, plays.index), (tags, weights.columns)):
        expected = reference.loc[nodes, ["order0", "order1", "order2", "orderInf"]]
        np.testing.assert_allclose(found[ORDERS], expected, rtol=1e-9)


def test_calibration_agrees_with_rewiring():
    rng = np.random.default_rng(1)
    plays, weights = random_graph(rng)
    user_side, tag_side = [], []
    for _ in range(3000):
        new_items, new_users = rewired(rng, plays)
        user_side.append((obvious_walks(new_items, weights)[0] ** 2).sum(axis=1))
        tag_side.append((obvious_walks(new_users, weights)[1] ** 2).sum(axis=1))
    for found, draws in zip(walk(plays, weights), (user_side, tag_side), strict=True):
        error = np.std(draws, axis=0) / np.sqrt(len(draws))
        assert (abs(1 / found.herfindahl_expected - np.mean(draws, axis=0)) < 4 * error).all()


@pytest.mark.parametrize(("loyalty", "low", "high"), [(0, 0.95, 1.08), (0.9, 0.1, 0.35)])
def test_calibration_finds_taste_only_where_there_is_some(loyalty, low, high):
    for side in walk(*styled_listening(np.random.default_rng(2), loyalty)):
        assert low < side.herfindahl_calibrated.median() < high


@given(arrays(float, (7, 6), elements=counts), arrays(float, (6, 4), elements=counts))
def test_profiles_in_shards_match_the_definition(plays, weights):
    orders = profile_orders([0.01, 0.5, 0.999, 1.5, 3, 40])
    tag_walk = walk_over(weights, plays)
    (first, one), (second, other) = (
        tag_walk.profiles(sparse(shard), orders) for shard in (plays[:3], plays[3:])
    )
    found = np.vstack([first.diversity(), second.diversity()]), (one + other).diversity()
    for profiles, walks in zip(found, obvious_walks(plays, weights), strict=True):
        np.testing.assert_allclose(profiles, obvious_profiles(walks, orders), rtol=1e-11)


def test_a_very_high_order_does_not_underflow():
    # One tag has 2 of 1,001 plays, and the others' part of the sum is negligible.
    plays = sparse([[1] * 999 + [2]])
    profile = walk_over(np.eye(1000)).attention(plays, profile_orders([5000]))
    assert profile[0, -2:] == pytest.approx([500.5 ** (5000 / 4999), 500.5], rel=1e-12)
