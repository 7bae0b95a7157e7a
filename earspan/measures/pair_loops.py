"""The compiled loops of pair sums. A sum of vectors is kept in a scratch row, and never stored.

Each returns three values for every block: the square of its sum, the product of that sum with the
previous block's, and its product with the sum of all earlier blocks of its unit.
"""

import numpy as np

from earspan.measures.arrays import Floats, Integers, compiled
from earspan.measures.walk_loops import Links

SQUARE, WITH_PREVIOUS, WITH_EARLIER = range(3)


@compiled
def dense_products(
    unit: Integers, starts: Integers, item: Integers, plays: Integers, vectors: Floats
) -> Floats:
    found, width = np.zeros((len(unit), 3)), vectors.shape[1]
    own, previous, earlier = np.zeros(width), np.zeros(width), np.zeros(width)
    for block in range(len(unit)):
        if block and unit[block] != unit[block - 1]:
            previous[:] = earlier[:] = 0
        for row in range(starts[block], starts[block + 1]):
            weight, place = np.float64(plays[row]), np.uint64(item[row])
            for axis in range(width):
                own[axis] += weight * vectors[place, axis]
        square = with_previous = with_earlier = 0.0
        for axis in range(width):
            square += own[axis] ** 2
            with_previous += own[axis] * previous[axis]
            with_earlier += own[axis] * earlier[axis]
            earlier[axis] += own[axis]
            previous[axis], own[axis] = own[axis], 0
        found[block, SQUARE], found[block, WITH_PREVIOUS] = square, with_previous
        found[block, WITH_EARLIER] = with_earlier
    return found


@compiled
def sparse_products(
    unit: Integers,
    starts: Integers,
    item: Integers,
    plays: Integers,
    vectors: Links,
    width: int,
) -> Floats:
    found, (ends, columns, values) = np.zeros((len(unit), 3)), vectors
    # A column's sums are brought up to date only when a block reaches it.
    last_block = np.full(width, -1)
    own, previous, earlier = np.zeros(width), np.zeros(width), np.zeros(width)
    first_block = 0
    for block in range(len(unit)):
        if unit[block] != unit[first_block]:
            first_block = block
        square = with_previous = with_earlier = 0.0
        for row in range(starts[block], starts[block + 1]):
            for entry in range(ends[item[row]], ends[item[row] + 1]):
                at, value = np.uint64(columns[entry]), plays[row] * values[entry]
                last = last_block[at]
                if last != block:
                    earlier[at] = (earlier[at] + own[at]) * (last >= first_block)
                    previous[at] = own[at] * (last >= max(first_block, block - 1))
                    own[at], last_block[at] = 0, block
                square += value * (2 * own[at] + value)
                with_previous += value * previous[at]
                with_earlier += value * earlier[at]
                own[at] += value
        found[block, SQUARE], found[block, WITH_PREVIOUS] = square, with_previous
        found[block, WITH_EARLIER] = with_earlier
    return found
