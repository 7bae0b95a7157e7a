"""How alike two streams are, on average over pairs from different days or sessions.

Each stream has a vector x: its item's unit vector, or its item's shares of tags. The mean of x·x'
over pairs is a concentration. Unlike a score of all streams, its expectation depends neither on
how many streams there are nor on their order within a day.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import eye_array

from earspan.measures.arrays import (
    ROUNDING,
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
from earspan.measures.walk_loops import Links


class Vectors:
    """A dense or sparse row for each item."""

    def __init__(self, rows: "Floats | Matrix") -> None:
        self.rows = rows
        if isinstance(rows, np.ndarray):
            self.squares: Floats = np.einsum("ij,ij->i", rows, rows)
        else:
            self.squares = np.asarray(with_values(rows, rows.data**2) @ np.ones(rows.shape[1]))
            self._compressed = Links.of(rows)

    def products(self, unit: Integers, starts: Integers, item: Integers, plays: Integers) -> Floats:
        if isinstance(self.rows, np.ndarray):
            return dense_products(unit, starts, item, plays, np.ascontiguousarray(self.rows))
        return sparse_products(unit, starts, item, plays, self._compressed, self.rows.shape[1])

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
        self, unit: Integers, block: Integers, item: Integers, plays: Integers, units: int
    ) -> None:
        self._units, self.item, self.plays = units, item, plays
        self.starts = run_starts(unit, block)
        first_rows = self.starts[:-1]
        self.unit, self.label = unit[first_rows], block[first_rows]
        self.size = self._by_block(plays)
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
        return np.bincount(self.unit, of_blocks, self._units).astype(np.float64)

    def only(self, kept: NDArray[np.bool_]) -> "Blocks":
        lengths = np.diff(self.starts)
        rows = np.flatnonzero(kept.repeat(lengths))
        unit, label = (column[kept].repeat(lengths[kept]) for column in (self.unit, self.label))
        return Blocks(unit, label, self.item[rows], self.plays[rows], self._units)

    def sums(self, vectors: Vectors) -> "BlockSums":
        products = vectors.products(self.unit, self.starts, self.item, self.plays)
        return BlockSums(self, products, self._by_block(self.plays * vectors.squares[self.item]))

    def _by_block(self, of_rows: Floats | Integers) -> Floats:
        return np.add.reduceat(of_rows, self.starts[:-1]).astype(np.float64)


class BlockSums:
    """`own` is each block's sum of squared lengths. All results are by unit."""

    def __init__(self, blocks: Blocks, products: Floats, own: Floats) -> None:
        self._blocks, self._own = blocks, own
        square, self._with_previous, with_earlier = products.T
        self._between = 2 * blocks.by_unit(with_earlier)
        self._square = square
        # Over all pairs, each stream with itself too.
        self.whole = blocks.by_unit(square) + self._between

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
        return ratio(self._blocks.by_unit(self._own), self._blocks.streams)

    def _inside(self, chosen: NDArray[np.bool_]) -> Floats:
        rest = self._square - self._own
        return self._blocks.by_unit(rest * (chosen & (abs(rest) > ROUNDING * self._square)))


def weighted_means(group: Integers, weights: Floats, values: Floats, groups: int) -> Floats:
    """By group, such as a user's months. NaN where it has no weight."""
    weighted = np.where(weights > 0, weights * values, 0)
    return ratio(np.bincount(group, weighted, groups), np.bincount(group, weights, groups))
