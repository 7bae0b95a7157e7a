from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from earspan.measures.crowd import Crowd
from earspan.measures.narrowness import narrowness, without_taste
from earspan.measures.null_models import same_object, with_null_models
from earspan.measures.taste import Taste
from tests.diversity.graphs import (
    by_row,
    log_of,
    random_graph,
    rewired,
    sparse,
    styled_listening,
    walk_over,
)

DRAWS = 4000


def with_taste(plays, weights):
    walk, (user, item) = walk_over(weights, plays), plays.nonzero()
    taste = Taste(walk.item_to_tag)
    *crowds, users = taste.of_shard(log_of(user, item, plays=plays[user, item]))
    columns, audience = walk.users(sparse(plays))
    users = users.assign(**columns, same=same_object(sparse(plays), walk))
    factor = taste.factors(*crowds)
    users["without_taste"] = without_taste(users, factor[-1])
    tags = pd.DataFrame(walk.tags(audience)).assign(same=walk.same_link_of_tags())
    return (
        with_null_models(users, (weights > 0).sum(axis=0), seed=0),
        with_null_models(tags, (plays > 0).sum(axis=1), seed=0),
        factor,
    )


def modelled(plays, weights):
    return with_taste(plays, weights)[:2]


def dropped(rng, objects, chances, tie=0):
    """Sum p^2 after dropping objects into places. Two objects are tied with chance `tie`."""
    places = rng.choice(len(chances), (DRAWS, len(objects)), p=chances)
    anchor = rng.choice(len(chances), (DRAWS, 1), p=chances)
    places = np.where(rng.random(places.shape) < np.sqrt(tie), anchor, places)
    filled = np.zeros((DRAWS, len(chances)))
    np.add.at(filled, (np.arange(DRAWS)[:, None], places), objects)
    return (filled**2).sum(axis=1)


@pytest.mark.parametrize("side", [0, 1], ids=["users", "tags"])
def test_closed_forms_agree_with_dropping_objects(side):
    rng = np.random.default_rng(3)
    plays, weights = random_graph(rng, users=12, items=14)
    plays[0] += 1
    first, second = ((plays, weights), (weights.T, plays.T))[side]
    by_degree = (second > 0).sum(axis=0) / (second > 0).sum()
    uniform = np.full(len(by_degree), 1 / len(by_degree))
    # Lowering the observed diversity makes sure that there are ties to fit.
    nodes = modelled(plays, weights)[side].eval("herfindahl = 1 + herfindahl / 4")
    nodes = with_null_models(nodes, (second > 0).sum(axis=0), seed=0)
    assert (nodes.tie_chance > 0.1).all()
    for node in nodes.head(4).itertuples():
        objects = (by_row(first)[node.Index][:, None] * by_row(second)).ravel()
        objects = objects[objects > 0]
        counts = rng.multinomial(int(node.volume), uniform, DRAWS)
        simulated = {
            "baseline": ((counts / node.volume) ** 2).sum(axis=1),
            "song_uniform": dropped(rng, objects, uniform),
            "tag_related": dropped(rng, objects, by_degree),
            "user_dependent": dropped(rng, objects, by_degree, node.tie_chance),
        }
        for model, draws in simulated.items():
            error = draws.std() / np.sqrt(DRAWS)
            assert abs(1 / getattr(node, model) - draws.mean()) < 4 * error, model


@pytest.mark.parametrize("loyalty", [0, 0.6])
def test_the_tie_chance_is_recovered_and_predicts_the_other_half(loyalty):
    users, _ = modelled(*styled_listening(np.random.default_rng(4), loyalty))
    error = (1 / users.herfindahl).std() / np.sqrt(len(users) / 2)
    assert users.tie_chance.to_numpy() == pytest.approx(loyalty**2, abs=4 * error)
    assert (1 / users.user_dependent).mean() == pytest.approx((1 / users.herfindahl).mean(), 0.01)


def test_no_user_has_a_say_in_their_own_tie_chance():
    users = pd.DataFrame({"herfindahl": [2.0, 3, 4, 5], "volume": 10, "same": 0.1})
    before = with_null_models(users, np.ones(20), seed=0).tie_chance
    after = with_null_models(users.replace({2.0: 1.0}), np.ones(20), seed=0).tie_chance
    assert before[0] == after[0]
    assert (after > before).sum() == 2


def causes(plays, weights):
    users, _, factor = with_taste(plays, weights)
    return narrowness(users, weights.shape[1], factor).set_index("cause")


def assert_no_taste(samples, within):
    found = pd.concat(samples).loc["taste"]
    assert ((found.factor_low <= 1) & (found.factor_high >= 1)).mean() >= 0.9
    assert found.factor.mean() == pytest.approx(1, abs=within)


def test_each_planted_cause_is_the_one_found():
    rng = np.random.default_rng(5)
    aimless, even = styled_listening(rng, 0)
    one_big_style = np.eye(10)[np.where(np.arange(2000) < 1000, 0, np.arange(2000) % 10)]
    hits_in_one_style = aimless.copy()
    hits_in_one_style[:, 0:300:10] = 1
    planted = {
        "volume": causes(aimless, even),
        "style_popularity": causes(aimless, one_big_style),
        "catalogue": causes(hits_in_one_style, even),
        "taste": causes(*styled_listening(rng, 0.6)),
    }
    # Thirty draws from ten even styles meet with chance 1/30 + 29/300.
    assert planted["volume"].factor["volume"] == pytest.approx(30 / 39, abs=0.005)
    for cause, found in planted.items():
        assert found.share.idxmax() == cause
        assert found.factor.prod() == pytest.approx(found.diversity_after["taste"] / 10)
        absent = found.factor.drop(list({"volume", cause}))
        assert absent.to_numpy() == pytest.approx(1, abs=0.05)


def test_taste_vanishes_on_rewired_data_even_for_light_users():
    rng = np.random.default_rng(6)
    plays, weights = styled_listening(rng, 0.9)
    # With four links each, any mean but the harmonic would be biased.
    plays *= (plays.cumsum(axis=1) <= 4) * rng.integers(1, 4, plays.shape)
    assert causes(plays, weights).factor_high["taste"] < 0.6
    samples = [causes(rewired(rng, plays)[0], weights) for _ in range(40)]
    assert_no_taste(samples, within=0.01)


def test_users_who_all_draw_from_one_distribution_have_no_taste():
    rng = np.random.default_rng(7)
    # Everyone hears most of the catalogue, and all replay the same style most.
    popularity = np.where(np.arange(100) % 10 == 0, 9, 1)
    samples = rng.multinomial(rng.integers(20, 600, (40, 300)), popularity / popularity.sum())
    weights = np.eye(10)[np.arange(100) % 10]
    assert modelled(samples[0], weights)[0].herfindahl_calibrated.median() < 0.7
    assert causes(samples[0], weights).share.idxmax() == "catalogue"
    assert_no_taste([causes(plays, weights) for plays in samples], within=0.001)


def test_taste_matches_its_definition():
    rng = np.random.default_rng(8)
    weights, day = random_graph(rng)[1], np.sort(rng.choice([1, 2, 9, 40, 41], (6, 12))).ravel()
    log = log_of(np.arange(6).repeat(12), rng.integers(8, size=72), day)
    overlap = (by_row(weights) @ by_row(weights).T)[np.ix_(log.item, log.item)]
    other_item, other_day = log.item[:, None] != log.item, day[:, None] != day
    own = expected = 0
    for month in (0, 1):
        users = [(log.user == user) & (log.month == month) for user in range(6)]
        users = [rows / rows.sum() for rows in users if len(set(day[rows])) > 1]
        pairs = sum(np.outer(one, other) for one, other in permutations(users, 2)) * other_item
        for rows in users:
            apart = np.outer(rows, rows) * other_day
            own += (apart * other_item * overlap).sum() / apart.sum()
            expected += (
                (apart * other_item).sum() / apart.sum() * np.average(overlap, weights=pairs)
            )
    taste = Taste(walk_over(weights).item_to_tag)
    (first, *_), (second, *_) = (taste.of_shard(log.rows(r)) for r in (log.user < 2, log.user >= 2))
    assert taste.factors(first + second, Crowd({}))[-1] == pytest.approx(expected / own)


def test_intervals_are_as_wide_as_the_spread_between_samples_of_users():
    rng = np.random.default_rng(9)
    weights = np.eye(10)[np.arange(100) % 10]
    samples = []
    for _ in range(150):
        tastes = np.tile(rng.dirichlet(2 / np.arange(1, 11), 100), 10) / 10
        samples.append(causes(rng.multinomial(60, tastes).astype(float), weights))
    for _, found in pd.concat(samples).loc[["catalogue", "taste"]].groupby("cause"):
        error = np.log(found.factor_high / found.factor).mean() / 2.09
        assert error == pytest.approx(np.log(found.factor).std(), rel=0.15)
