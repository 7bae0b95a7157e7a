import numpy as np
import pytest

from earspan.measures.hill import profile_orders
from earspan.measures.rewiring import Calibration, Rewiring
from tests.diversity.graphs import (
    obvious_profiles,
    obvious_walks,
    random_graph,
    rewired,
    sparse,
    styled_listening,
    walk_over,
)

ORDERS = profile_orders([0.5, 3])
HERFINDAHL = 3


def calibrated(plays, weights, shuffles, seed=0, shards=2):
    walk = walk_over(weights, plays)
    rewiring = Rewiring([*map(sparse, np.array_split(plays, shards))], walk, ORDERS, seed)
    sides = [Calibration(s.diversity(), ORDERS) for s in walk.profiles(sparse(plays), ORDERS)]
    for shuffle in range(shuffles):
        for side, diversity in zip(sides, rewiring.diversity(shuffle), strict=True):
            side.add(diversity)
    return [side.columns() for side in sides]


def test_intervals_at_order_two_cover_the_closed_form():
    plays, weights = random_graph(np.random.default_rng(1))
    walk = walk_over(weights, plays)
    users, audience = walk.users(sparse(plays))
    exact = users["herfindahl_calibrated"], walk.tags(audience)["herfindahl_calibrated"]
    covered = [[], []]
    for seed in range(12):
        for side, found in enumerate(calibrated(plays, weights, 40, seed, shards=1)):
            low, high = (found[f"calibrated_{end}"][:, HERFINDAHL] for end in ("low", "high"))
            covered[side] += [(low <= exact[side]) & (exact[side] <= high)]
    assert 0.9 < np.mean(covered[0]) < 0.99
    assert np.mean(covered[1]) > 0.85


def test_other_orders_agree_with_dense_rewiring():
    rng = np.random.default_rng(2)
    plays, weights = random_graph(rng, users=12, items=14)
    plays[0] += 1
    graphs = [rewired(rng, plays) for _ in range(400)]
    for side, found in enumerate(calibrated(plays, weights, 400)):
        draws = np.array(
            [obvious_profiles(obvious_walks(g[side], weights)[side], ORDERS) for g in graphs]
        )
        richness, half, shannon, *above = np.moveaxis(draws, -1, 0)
        means = [
            richness.mean(axis=0),
            np.sqrt(half).mean(axis=0) ** 2,
            np.exp(np.log(shannon).mean(axis=0)),
            *(1 / (1 / order).mean(axis=0) for order in above),
        ]
        error = draws.std(axis=0) * np.sqrt(2 / 400)
        assert (abs(found["expected"] - np.transpose(means)) <= 4 * error + 1e-9).all()


@pytest.mark.parametrize("loyalty", [0, 0.9])
def test_taste_is_found_at_every_order_only_where_there_is_some(loyalty):
    for side in calibrated(*styled_listening(np.random.default_rng(3), loyalty), 20):
        middle, narrower = np.median(side["calibrated"], axis=0), side["share_rewired_narrower"]
        if loyalty:
            assert (middle < 0.45).all()
            assert narrower.mean() < 0.01
        else:
            assert middle == pytest.approx(1, abs=0.1)
            assert 0.35 < narrower.mean() < 0.65


def test_shards_do_not_change_the_shuffles():
    plays, weights = random_graph(np.random.default_rng(4))
    for one, three in zip(*(calibrated(plays, weights, 3, shards=n) for n in (1, 3)), strict=True):
        np.testing.assert_allclose(one["expected"], three["expected"], rtol=1e-12)
