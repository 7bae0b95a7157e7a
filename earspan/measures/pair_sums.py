"""How alike two streams are, on average over pairs from different days or sessions.

Each stream has a vector x: its item's unit vector, or its item's shares of tags. The mean of x·x'
over pairs is a concentration. Unlike a score of all streams, its expectation depends neither on
how many streams there are nor on their order within a day.
"""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from earspan.measures.arrays import (
    ROUNDING,
    Counts,
    Floats,
    Integers,
    Matrix,
    ratio,
    run_starts,
    summed_runs,
    with_values,
)
from earspan.measures.log import UNDATED, Periods
from earspan.measures.pair_loops import dense_products, sparse_products
from earspan.measures.walk_loops import Edges

# A matrix this wide keeps its indices in 64 bits, as the loops take them.
ANY_ITEM = 2**62


class Vectors:
    """A dense or sparse row for each item."""

    def __init__(self, rows: "Floats | Matrix") -> None:
        self.rows = rows
        if not isinstance(rows, np.ndarray):
            self.edges = Edges.of(rows)

    @cached_property
    def squares(self) -> Floats:
        if isinstance(rows := self.rows, np.ndarray):
            return np.asarray(np.einsum("ij,ij->i", rows, rows))
        return np.asarray(with_values(rows, rows.data**2) @ np.ones(rows.shape[1]))

    def products(self, unit: Integers, starts: Integers, item: Integers, plays: Counts) -> Floats:
        if isinstance(self.rows, np.ndarray):
            rows = np.ascontiguousarray(self.rows)
            return dense_products(unit, starts, item, plays, self.squares, rows)
        return sparse_products(unit, starts, item, plays, self.edges, self.rows.shape[1])

    @classmethod
    def identity(cls, items: int) -> Self:
        """Two streams are alike only if they are of the same item."""
        return cls(eye_array(items, format="csr"))


class PairSums(NamedTuple):
    """For each unit, over ordered pairs of its streams."""

    products: Floats
    pairs: Floats

    def mean(self) -> Floats:
        return ratio(self.products, self.pairs)


class Blocks:
    """Streams in units, such as a user's month, and within those in blocks, such as days.

    Rows are sorted by unit and block. In the block UNDATED, each stream is a block of its own.
    """

    def __init__(
        self,
        unit: Integers,
        block: Integers,
        item: Integers,
        plays: Integers,
        units: int,
        starts: Integers | None = None,
    ) -> None:
        """With `starts`, units and blocks are given for the runs of rows that begin there."""
        self._units, self.item, self.plays = units, item, plays
        firsts = run_starts(unit, block)
        self.starts = firsts if starts is None else starts[firsts]
        self.unit, self.label = unit[firsts[:-1]], block[firsts[:-1]]
        self.size = np.add.reduceat(plays, self.starts[:-1]).astype(np.float64)
        self.dated = self.label != UNDATED
        self.streams = self.by_unit(self.size)
        self.count = self.by_unit(np.where(self.dated, 1, self.size))

    @classmethod
    def of_days(cls, periods: Periods, rows: NDArray[np.bool_] | slice = slice(None)) -> Self:
        log = periods.log
        columns = periods.unit_of_row, log.listening_days(), log.item, log.plays
        unit, day, item, plays = (column[rows] for column in columns)
        return cls(unit, day, item, plays, len(periods))

    def item_shares(self, items: int) -> Matrix:
        """Units by items."""
        starts = self.starts[np.searchsorted(self.unit, np.arange(self._units + 1))]
        return summed_runs(
            starts, self.item, self.plays / self.streams.repeat(np.diff(starts)), items
        )

    def by_unit(self, of_blocks: Floats) -> Floats:
        return np.bincount(self.unit, of_blocks, self._units).astype(np.float64, copy=False)

    def only(self, kept: NDArray[np.bool_]) -> "Blocks":
        return self.regrouped(np.flatnonzero(kept), self.unit, self.label, self._units)

    def regrouped(self, chosen: Integers, unit: Integers, label: Integers, units: int) -> "Blocks":
        """The chosen blocks, given a new unit and label for every block. Equal ones are joined."""
        rows = csr_array((self.plays, self.item, self.starts), (len(self.unit), ANY_ITEM))[chosen]
        starts, item = (np.asarray(own, np.int64) for own in (rows.indptr, rows.indices))
        return Blocks(unit[chosen], label[chosen], item, rows.data, units, starts)

    def sums(self, vectors: Vectors) -> "BlockSums":
        return BlockSums(self, vectors.products(self.unit, self.starts, self.item, self.plays))


class BlockSums:
    """All results are by unit."""

    def __init__(self, blocks: Blocks, products: Floats) -> None:
        self._blocks = blocks
        self._square, self._with_previous, with_earlier, self._own = products
        self._between = 2 * blocks.by_unit(with_earlier)
        self.squares = blocks.by_unit(self._own)
        # Over all pairs, each stream with itself too.
        self.whole = blocks.by_unit(self._square) + self._between

    def across(self) -> PairSums:
        """Pairs from different blocks."""
        blocks = self._blocks
        inside = np.where(blocks.dated, blocks.size**2, blocks.size)
        products = self._between + self._inside(~blocks.dated)
        return PairSums(products, blocks.streams**2 - blocks.by_unit(inside))

    def within(self) -> PairSums:
        """Pairs of different streams from one block."""
        blocks = self._blocks
        pairs = blocks.by_unit(blocks.dated * blocks.size * (blocks.size - 1))
        return PairSums(self._inside(blocks.dated), pairs)

    def with_previous(self, chosen: NDArray[np.bool_]) -> PairSums:
        """Pairs from these blocks and the block before each."""
        blocks = self._blocks
        pairs = blocks.size * np.roll(blocks.size, 1)
        return PairSums(*(blocks.by_unit(chosen * own) for own in (self._with_previous, pairs)))

    def mean_square(self) -> Floats:
        """Of a stream's vector. For tags it is high where items have few."""
        return ratio(self.squares, self._blocks.streams)

    def _inside(self, chosen: NDArray[np.bool_]) -> Floats:
        rest = self._square - self._own
        return self._blocks.by_unit(rest * (chosen & (abs(rest) > ROUNDING * self._square)))


def weighted_means(group: Integers, weights: Floats, values: Floats, groups: int) -> Floats:
    """By group, such as a user's months. NaN where it has no weight."""
    weighted = np.where(weights > 0, weights * values, 0)
    return ratio(np.bincount(group, weighted, groups), np.bincount(group, weights, groups))
