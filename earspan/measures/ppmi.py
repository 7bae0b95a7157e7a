"""Item vectors from how much more often than by chance two items are neighbours."""

import numpy as np
from scipy.sparse import csr_array

from earspan.measures.arrays import Floats
from earspan.measures.corpus import SMOOTHING, Corpus

POWER_ITERATIONS = 3


def association(corpus: Corpus, items: int, window: int) -> "csr_array[np.float32]":
    """Positive pointwise mutual information of each item with each neighbour."""
    first, second = (
        np.concatenate(side, dtype=np.int32)
        for side in zip(*corpus.neighbours(window), strict=True)
    )
    ahead = csr_array((np.ones(len(first), dtype=np.float32), (first, second)), (items, items))
    pairs = (ahead + ahead.T).tocsr()
    del first, second, ahead
    totals = pairs.sum(axis=1, dtype=np.float64)
    chance = totals**SMOOTHING / (totals**SMOOTHING).sum()
    pairs.data /= totals.repeat(np.diff(pairs.indptr))
    pairs.data /= chance[pairs.indices]
    pairs.data = np.log(pairs.data).clip(0)
    pairs.eliminate_zeros()
    return pairs


def train(corpus: Corpus, items: int, *, dimensions: int, window: int, seed: int) -> Floats:
    """The leading singular vectors of `association`, times the roots of their values."""
    from sklearn.utils.extmath import randomized_svd

    pairs = association(corpus, items, window)
    linked = np.flatnonzero(np.diff(pairs.indptr))
    pairs, vectors = pairs[linked], np.zeros((items, dimensions))
    if len(linked):
        directions, values, _ = randomized_svd(
            pairs,
            dimensions,
            n_iter=POWER_ITERATIONS,
            transpose=False,
            random_state=np.random.RandomState(np.random.MT19937(seed)),
        )
        vectors[linked, : len(values)] = directions * np.sqrt(values)
    return vectors
