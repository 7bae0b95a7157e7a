"""Leinster and Cobbold's Hill numbers, which count items that are alike as less than two.

The similarity of two items is their cosine, or 0 if that is negative. Only items of the same user
are ever compared, each with a bounded number of others.
"""

import numpy as np
import scipy.linalg  # noqa: F401  (its BLAS does the products, and must be loaded to be limited)

from earspan.measures.arrays import Columns, Floats, Integers, Matrix, compiled, snap
from earspan.measures.prefetch import prefetch_vector
from earspan.measures.walk_loops import Links

# A user with more items has each compared with a sample of so many, drawn by plays.
EXACT_UP_TO = 1024
ITEMS_AT_A_TIME = 32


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
def _alike(vectors: Floats, weights: Floats, scratch: Floats) -> Floats:
    """Each item's similarity to the others, summed with these weights of the first items."""
    alike = np.zeros(len(vectors))
    for first in range(0, len(vectors), ITEMS_AT_A_TIME):
        stop = min(first + ITEMS_AT_A_TIME, len(vectors))
        size, others = stop - first, min(stop, len(weights))
        # Similarity is symmetric, so each item meets only earlier ones, and adds to them too.
        cosines = scratch[: size * others].reshape(size, others)
        np.dot(vectors[first:stop], vectors[:others].T, cosines)
        for row in range(size):
            weight = weights[first + row] if first + row < others else 0.0
            for other in range(others):
                cosine = cosines[row, other]
                cosines[row, other] = cosine = cosine if (cosine > 0) & (other < first + row) else 0
                alike[other] += weight * cosine
        for row, total in enumerate(cosines @ weights[:others]):
            alike[first + row] += total
    return alike


@compiled
def _orders(links: Links, unit: Floats, seeds: Integers, most: int) -> tuple[Floats, Floats]:
    (starts, items, plays), width = links, unit.shape[1]
    first, second = np.empty(len(seeds)), np.empty(len(seeds))
    scratch = np.empty(ITEMS_AT_A_TIME * (most + 1))
    for user in range(len(seeds)):
        own = items[starts[user] : starts[user + 1]]
        shares = plays[starts[user] : starts[user + 1]]
        shares = weights = shares / shares.sum()
        if len(shares) > most:
            np.random.seed(seeds[user])
            weights = _sampled_shares(shares, most)
            sampled = np.flatnonzero(weights)
            order = np.concatenate((sampled, np.flatnonzero(weights == 0)))
            own, shares, weights = own[order], shares[order], weights[sampled]
        vectors = np.empty((len(own), width))
        for place in range(len(own)):
            prefetch_vector(unit, items, starts[user] + place)
            for axis in range(width):
                vectors[place, axis] = unit[np.uint64(own[place]), axis]
        ordinariness = np.minimum(1.0, shares + _alike(vectors, weights, scratch))
        first[user] = np.exp(-(shares * np.log(ordinariness)).sum())
        second[user] = 1 / (shares * ordinariness).sum()
    return first, second
