"""How alike two streams are, on average over pairs from different days or sessions.

Each stream has a vector x: its item's unit vector, or its item's shares of tags. The mean of x·x'
over pairs is a concentration. Unlike a score of all streams, its expectation depends neither on
how many streams there are nor on their order within a day.
"""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from earspan.measures.arrays import (
    ROUNDING,
    Floats,
    Integers,
    Matrix,
    matrix,
    ratio,
    run_numbers,
    run_starts,
    summed_runs,
)
from earspan.measures.log import UNDATED


class Vectors:
    """A dense or sparse row for each item."""

    def __init__(self, rows: "Floats | Matrix") -> None:
        self.rows = rows
        self.squares = row_products(rows, rows)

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

    def by_unit(self, of_blocks: Floats) -> Floats:
        return np.bincount(self.unit, of_blocks, self._units).astype(np.float64)

    def only(self, kept: NDArray[np.bool_]) -> "Blocks":
        block = run_numbers(self.starts)
        rows = kept[block]
        columns = self.unit[block], self.label[block], self.item, self.plays
        unit, label, item, plays = (column[rows] for column in columns)
        return Blocks(unit, label, item, plays, self._units)

    def sums(self, vectors: Vectors) -> "BlockSums":
        plays = summed_runs(self.starts, self.item, self.plays, len(vectors.squares))
        own = self._by_block(self.plays * vectors.squares[self.item])
        return BlockSums(self, plays @ vectors.rows, own)

    def _by_block(self, of_rows: Floats | Integers) -> Floats:
        return np.add.reduceat(of_rows, self.starts[:-1]).astype(np.float64)


class BlockSums:
    """Each block's sum of vectors, and the sum of their squared lengths."""

    def __init__(self, blocks: Blocks, sums: Any, own: Floats) -> None:
        self._blocks, self.sums, self._own = blocks, sums, own

    def across(self) -> PairSums:
        """Pairs from different blocks."""
        blocks = self._blocks
        inside = np.where(blocks.dated, blocks.size**2, blocks.size)
        return PairSums(
            _less(self.whole, self._inside),
            blocks.streams**2 - blocks.by_unit(inside),
        )

    def within(self) -> PairSums:
        """Pairs of different streams from one block."""
        blocks = self._blocks
        return PairSums(
            _less(self._inside, blocks.by_unit(self._own)),
            blocks.by_unit(blocks.dated * blocks.size * (blocks.size - 1)),
        )

    def with_next(self, chosen: Integers) -> PairSums:
        """Pairs from these blocks and the block after each."""
        blocks = self._blocks
        products, pairs = np.zeros((2, len(blocks.unit)))
        products[chosen] = row_products(self.sums[chosen], self.sums[chosen + 1])
        pairs[chosen] = blocks.size[chosen] * blocks.size[chosen + 1]
        return PairSums(blocks.by_unit(products), blocks.by_unit(pairs))

    def mean_square(self) -> Floats:
        """Of a stream's vector. For tags it is high where items have few."""
        return ratio(self._blocks.by_unit(self._own), self._blocks.streams)

    @cached_property
    def totals(self) -> Any:
        """Each unit's sum of vectors."""
        unit, units = self._blocks.unit, len(self._blocks.count)
        if np.array_equal(unit, np.arange(units)):
            return self.sums
        return (
            matrix(unit, np.arange(len(unit)), np.ones(len(unit)), (units, len(unit))) @ self.sums
        )

    @cached_property
    def whole(self) -> Floats:
        """The sum over all of a unit's pairs, each stream with itself too."""
        return row_products(self.totals, self.totals)

    @cached_property
    def _inside(self) -> Floats:
        squares = row_products(self.sums, self.sums) if self._blocks.dated.any() else 0
        return self._blocks.by_unit(np.where(self._blocks.dated, squares, self._own))


def row_products(first: Any, second: Any) -> Floats:
    """The dot product of each row with its counterpart, in two dense or two sparse arrays."""
    if isinstance(first, np.ndarray):
        return np.asarray(np.einsum("ij,ij->i", first, second), np.float64)
    if first is second:  # squaring the stored values spares sorting them
        squares = csr_array((first.data**2, first.indices, first.indptr), shape=first.shape)
        return np.asarray(squares @ np.ones(first.shape[1]))
    return np.asarray(first.multiply(second).sum(axis=1), np.float64)


def _less(whole: Floats, part: Floats) -> Floats:
    rest = whole - part
    return np.where(abs(rest) <= ROUNDING * whole, 0, rest)


def weighted_means(group: Integers, weights: Floats, values: Floats, groups: int) -> Floats:
    """By group, such as a user's months. NaN where it has no weight."""
    weighted = np.where(weights > 0, weights * values, 0)
    return ratio(np.bincount(group, weighted, groups), np.bincount(group, weights, groups))
