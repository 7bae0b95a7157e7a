"""Item vectors from how much more often than by chance two items are neighbours."""

from functools import reduce
from operator import add

import numpy as np
from scipy.sparse import csr_array

from earspan.measures.arrays import Floats, Integers
from earspan.measures.corpus import SMOOTHING, Corpus
from earspan.measures.svd import leading_singular_vectors


def association(corpus: Corpus, items: int, window: int) -> "csr_array[np.float32]":
    """Positive pointwise mutual information of each item with each neighbour."""
    ahead = reduce(add, (_counted(*ends, items) for ends in corpus.neighbours(window)))
    pairs: csr_array[np.float32] = (ahead + ahead.T).tocsr()
    del ahead
    totals = pairs.sum(axis=1, dtype=np.float64)
    chance = totals**SMOOTHING / (totals**SMOOTHING).sum()
    pairs.data /= totals.astype(np.float32).repeat(np.diff(pairs.indptr))
    pairs.data /= chance.astype(np.float32)[pairs.indices]
    np.log(pairs.data, out=pairs.data).clip(0, out=pairs.data)
    pairs.eliminate_zeros()
    return pairs


def _counted(first: Integers, second: Integers, items: int) -> "csr_array[np.float32]":
    ends = first.astype(np.int32), second.astype(np.int32)
    return csr_array((np.ones(len(first), np.float32), ends), (items, items))


def train(corpus: Corpus, items: int, *, dimensions: int, window: int, seed: int) -> Floats:
    """The leading singular vectors of `association`, times the roots of their values."""
    pairs = association(corpus, items, window)
    linked, vectors = np.flatnonzero(np.diff(pairs.indptr)), np.zeros((items, dimensions))
    if len(linked):
        directions, values = leading_singular_vectors(pairs, dimensions, seed)
        vectors[linked, : len(values)] = directions[linked] * np.sqrt(values)
    return vectors
