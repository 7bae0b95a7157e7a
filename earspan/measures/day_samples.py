"""One random stream from each of as many days in two slices.

Such samples are equally noisy, so with no true gap each is the broader for half of the users.
"""

import numpy as np
from scipy.sparse import csr_array

from earspan.measures.arrays import Floats, Integers, Matrix, run_numbers
from earspan.measures.log import UNDATED, scrambled
from earspan.measures.pair_sums import Blocks, Vectors
from earspan.measures.samples import draw_singly

# Undated streams are each a day, and can run to billions.
MOST_UNDATED = 100


class DaySample:
    """An item from each day of each unit, with the days in random order."""

    def __init__(self, days: Blocks, seeds: Integers) -> None:
        unit, item, order = map(
            np.concatenate, zip(_dated(days, seeds), _undated(days, seeds), strict=True)
        )
        shuffled = np.argsort((unit << 32) + order, kind="stable")
        self._item, self._size = item[shuffled], np.bincount(unit, minlength=len(seeds))

    def against(self, other: "DaySample", vectors: Vectors) -> tuple[Integers, Floats, Floats]:
        """For each unit: the size of both samples, and the concentration of each."""
        size = np.minimum(self._size, other._size)
        size[size < 2] = 0
        unit = np.arange(len(size)).repeat(size)
        place = _places(unit)
        items = [own._item[(own._size.cumsum() - own._size)[unit] + place] for own in (self, other)]
        samples = [(item, vectors) for item in items]
        if not isinstance(tags := vectors.rows, np.ndarray):
            # Streams with few tags seldom share one, so they would mostly look broader.
            fewest = np.minimum(*(tags.indptr[item + 1] - tags.indptr[item] for item in items))
            samples = [(np.arange(len(unit)), _first_tags(tags, item, fewest)) for item in items]
        ones = np.ones_like(unit)
        first, second = (
            Blocks(unit, UNDATED * ones, item, ones, len(size)).sums(own).across().mean()
            for item, own in samples
        )
        return size, first, second


def _dated(days: Blocks, seeds: Integers) -> tuple[Integers, Integers, Integers]:
    unit, size = days.unit[days.dated], days.size[days.dated].astype(np.int64)
    order, luck = _random_numbers(seeds[unit], days.label[days.dated])
    so_far = days.plays.cumsum()
    before = (so_far - days.plays)[days.starts[:-1][days.dated]]
    return unit, days.item[np.searchsorted(so_far, before + luck % size, side="right")], order


def _undated(days: Blocks, seeds: Integers) -> tuple[Integers, Integers, Integers]:
    days = days.only(~days.dated)
    # With one seed, both slices would take the same places among their sorted items.
    own_seeds, _ = _random_numbers(seeds[days.unit], days.size.astype(np.int64))
    taken = draw_singly(days.starts, days.plays, own_seeds, MOST_UNDATED)
    block = run_numbers(days.starts).repeat(taken)
    order, _ = _random_numbers(own_seeds[block], _places(block))
    return days.unit[block], days.item.repeat(taken), order


def _random_numbers(seed: Integers, number: Integers) -> tuple[Integers, Integers]:
    high, low = np.divmod(scrambled(seed, number), np.uint64(2**32))
    return high.astype(np.int64), low.astype(np.int64)


def _places(run: Integers) -> Integers:
    """Of each row in its run."""
    return np.arange(len(run)) - np.searchsorted(run, run)


def _first_tags(tags: Matrix, item: Integers, counts: Integers) -> Vectors:
    """So many of each item's strongest tags, with their shares adding up to 1 again."""
    starts = np.append(0, counts.cumsum())
    kept = np.arange(starts[-1]) + (tags.indptr[item] - starts[:-1]).repeat(counts)
    shares = tags.data[kept] / np.add.reduceat(tags.data[kept], starts[:-1]).repeat(counts)
    return Vectors(csr_array((shares, tags.indices[kept], starts), (len(item), tags.shape[1])))
