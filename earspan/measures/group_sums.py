"""Rows summed by group, in a form that is cheap to add up over shards."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from earspan.measures.arrays import Floats, Matrix, compiled, summed_runs
from earspan.measures.pair_sums import Vectors
from earspan.measures.prefetch import prefetch_edges
from earspan.measures.walk_loops import Edges, Links

# Adding sparse matrices copies both, so this many are collected first.
PIECES_AT_A_TIME = 8
# Sums of vectors no wider than this fill most of their columns, and are kept dense.
MOST_DENSE_COLUMNS = 2048


@dataclass(frozen=True)
class GroupSums:
    """A row for each group: dense, or as pieces to be added, which may list a column twice."""

    rows: Floats | list[Links]
    width: int

    def __add__(self, other: Self) -> Self:
        both = type(self)(self.rows + other.rows, self.width)
        if isinstance(both.rows, list) and len(both.rows) >= PIECES_AT_A_TIME:
            return type(self)([Links.of(both.total())], self.width)
        return both

    def total(self) -> Matrix:
        if not isinstance(pieces := self.rows, list):
            return csr_array(pieces)
        runs = [
            (own, slice(*own.starts[group : group + 2]))
            for group in range(len(pieces[0].starts) - 1)
            for own in pieces
        ]
        starts = np.sum([own.starts for own in pieces], axis=0)
        columns = np.concatenate([own.items[run] for own, run in runs])
        values = np.concatenate([own.plays[run] for own, run in runs])
        return summed_runs(starts, columns, values, self.width)

    def on(self, vectors: Vectors) -> Self:
        """From shares of items to the sums of their sparse vectors."""
        if (width := vectors.rows.shape[1]) > MOST_DENSE_COLUMNS:
            return type(self)([Links.of(csr_array(self.total() @ vectors.rows))], width)
        sums = [_summed_vectors(own, vectors.edges, width) for own in self.rows]
        return type(self)(np.sum(sums, axis=0), width)


@compiled
def _summed_vectors(shares: Links, vectors: Edges, width: int) -> Floats:
    sums, (starts, columns, values) = np.zeros((len(shares.starts) - 1, width)), vectors
    for row in range(len(sums)):
        for link in range(shares.starts[row], shares.starts[row + 1]):
            prefetch_edges(vectors, shares.items, link)
            item, share = shares.items[link], shares.plays[link]
            for entry in range(np.uint64(starts[item]), np.uint64(starts[item + 1])):
                sums[row, columns[entry]] += share * values[entry]
    return sums
