"""Item vectors from how much more often than by chance two items are neighbours."""

import numpy as np
from scipy.sparse import csr_array

from earspan.measures.arrays import Floats
from earspan.measures.corpus import SMOOTHING, Corpus

POWER_ITERATIONS = 3


def association(corpus: Corpus, items: int, window: int) -> "csr_array[np.float32]":
    """Positive pointwise mutual information of each item with each neighbour."""
    pairs = csr_array((items, items), dtype=np.float32)
    for first, second in corpus.neighbours(window):
        ends = first.astype(np.int32), second.astype(np.int32)
        pairs += csr_array((np.ones(len(first), np.float32), ends), (items, items))
    pairs = (pairs + pairs.T).tocsr()
    totals = pairs.sum(axis=1, dtype=np.float64)
    chance = totals**SMOOTHING / (totals**SMOOTHING).sum()
    pairs.data /= totals.astype(np.float32).repeat(np.diff(pairs.indptr))
    pairs.data /= chance.astype(np.float32)[pairs.indices]
    np.log(pairs.data, out=pairs.data).clip(0, out=pairs.data)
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
