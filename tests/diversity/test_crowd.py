from functools import reduce
from operator import add

import numpy as np
import pytest

from earspan.measures.crowd import GROUPS, Crowd
from earspan.measures.group_sums import MOST_DENSE_COLUMNS, PIECES_AT_A_TIME
from earspan.measures.pair_sums import Vectors
from tests.diversity.graphs import sparse


@pytest.mark.parametrize("tags", [7, MOST_DENSE_COLUMNS + 1])
@pytest.mark.parametrize("shards", [1, 3, 2 * PIECES_AT_A_TIME + 1])
def test_shards_add_up_to_the_products_of_all_users(tags, shards):
    rng = np.random.default_rng(0)
    shares, vectors = ((rng.random(shape) - 0.6).clip(0) for shape in ((200, 30), (30, tags)))
    month, seed, weight = rng.integers(-1, 2, 200), rng.integers(999, size=200), rng.random(30)
    parts = [
        Crowd.of(month[rows], seed[rows], sparse(shares[rows]))
        for rows in np.array_split(np.arange(200), shards)
    ]
    crowd, on = reduce(add, parts), Vectors(sparse(vectors))
    months = np.array(list(crowd.months))
    kept = (month == months[:, None, None]) & (seed % GROUPS != np.arange(GROUPS + 1)[:, None])
    sums = kept @ shares
    assert (crowd.terms()[0] == kept.sum(axis=2)).all()
    np.testing.assert_allclose(crowd.products(weight), [(sums**2).sum(axis=2), sums**2 @ weight])
    for on_tags in (crowd.on(on), reduce(add, (part.on(on) for part in parts))):
        np.testing.assert_allclose(on_tags.products()[0], ((sums @ vectors) ** 2).sum(axis=2))
