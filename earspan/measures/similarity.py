"""Leinster and Cobbold's Hill numbers, which count items that are alike as less than two.

The similarity of two items is their cosine, or 0 if that is negative. Only items of the same user
are ever compared, each with a bounded number of others.
"""

import numpy as np
import scipy.linalg  # noqa: F401  (its BLAS does the products, and must be loaded to be limited)

from earspan.measures.arrays import Columns, Floats, Integers, Matrix, compiled, snap
from earspan.measures.processor import load_soon
from earspan.measures.walk_loops import LINKS_AHEAD, Links

# A user with more items has each compared with a sample of so many, drawn by plays.
EXACT_UP_TO = 1024
ITEMS_AT_A_TIME = 128


def similarity_diversity(plays: Matrix, unit: Floats, seeds: Integers) -> Columns:
    """Orders 1 and 2 for each row of `plays`, which holds only items with a vector."""
    # The sample follows the order of the items.
    first, second = _orders(Links.of(plays.sorted_indices()), unit, seeds, EXACT_UP_TO)
    shannon = snap(first, 1, np.inf)
    return {"similarity_shannon": shannon, "similarity_herfindahl": snap(second, 1, shannon)}


@compiled
def _sampled_shares(shares: Floats, size: int) -> Floats:
    """A systematic sample in random order: right on average, and within 1 / size of each share."""
    sampled = np.zeros(len(shares))
    reached = np.random.random()
    for item in np.random.permutation(len(shares)):
        further = reached + size * shares[item]
        sampled[item] = (np.floor(further) - np.floor(reached)) / size
        reached = further
    return sampled


@compiled
def _ordinariness(vectors: Floats, shares: Floats, weights: Floats) -> Floats:
    """Each item's mean similarity to the user's plays, which `weights` stand in for."""
    others = np.flatnonzero(weights)
    columns, masses = vectors if len(others) == len(shares) else vectors[others], weights[others]
    alike = np.zeros(len(shares))
    for first in range(0, len(shares), ITEMS_AT_A_TIME):
        own = alike[first : first + ITEMS_AT_A_TIME]
        # One row for each other item, so that the innermost loop reorders no sum.
        cosines = columns @ vectors[first : first + len(own)].T
        for other in range(len(others)):
            if first <= others[other] < first + len(own):
                cosines[other, others[other] - first] = 0
            mass = masses[other]
            for item in range(len(own)):
                own[item] += mass * (cosines[other, item] if cosines[other, item] > 0 else 0.0)
    return np.minimum(1.0, shares + alike)


@compiled
def _orders(links: Links, unit: Floats, seeds: Integers, most: int) -> tuple[Floats, Floats]:
    (starts, items, plays), width = links, unit.shape[1]
    first, second = np.empty(len(seeds)), np.empty(len(seeds))
    for user in range(len(seeds)):
        start, stop = starts[user], starts[user + 1]
        shares = weights = plays[start:stop] / plays[start:stop].sum()
        if len(shares) > most:
            np.random.seed(seeds[user])
            weights = _sampled_shares(shares, most)
        vectors = np.empty((stop - start, width))
        for link in range(start, stop):
            soon, item = items[min(link + LINKS_AHEAD, len(items) - 1)], items[link]
            load_soon(np.int64(unit.ctypes.data) + soon * unit.strides[0], unit.strides[0])
            for axis in range(width):
                vectors[link - start, axis] = unit[item, axis]
        ordinariness = _ordinariness(vectors, shares, weights)
        first[user] = np.exp(-(shares * np.log(ordinariness)).sum())
        second[user] = 1 / (shares * ordinariness).sum()
    return first, second
