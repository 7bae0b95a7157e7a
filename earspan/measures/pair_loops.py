"""The compiled loops of pair sums. A sum of vectors is kept in a scratch row, and never stored.

Each returns four values for every block: the square of its sum, the product of that sum with the
previous block's and with the sum of all earlier blocks of its unit, and its streams' own squares.
"""

import numpy as np

from earspan.measures.arrays import Counts, Floats, Integers, compiled
from earspan.measures.prefetch import prefetch_edges, prefetch_vector
from earspan.measures.walk_loops import Edges


@compiled
def dense_products(
    unit: Integers, starts: Integers, item: Integers, plays: Counts, squares: Floats, rows: Floats
) -> Floats:
    found, width = np.empty((4, len(unit))), rows.shape[1]
    own, previous, earlier = np.zeros(width), np.zeros(width), np.zeros(width)
    for block in range(len(unit)):
        if block and unit[block] != unit[block - 1]:
            previous[:] = earlier[:] = 0
        square = with_previous = with_earlier = singly = 0.0
        for row in range(starts[block], starts[block + 1]):
            prefetch_vector(rows, item, row)
            weight, place = plays[row], np.uint64(item[row])
            singly += weight * squares[place]
            for axis in range(width):
                own[axis] += weight * rows[place, axis]
        for axis in range(width):
            square += own[axis] ** 2
            with_previous += own[axis] * previous[axis]
            with_earlier += own[axis] * earlier[axis]
            earlier[axis] += own[axis]
            previous[axis], own[axis] = own[axis], 0
        found[:, block] = square, with_previous, with_earlier, singly
    return found


@compiled
def sparse_products(
    unit: Integers, starts: Integers, item: Integers, plays: Counts, rows: Edges, width: int
) -> Floats:
    """No value may be negative. The loops do not branch on columns, which come in no order."""
    found, (ends, columns, values) = np.empty((4, len(unit))), rows
    own, latest, earlier = np.zeros(width), np.zeros(width), np.zeros(width)
    # A column's sums are brought up to date only when a block reaches it.
    last_block, reached = np.full(width, -1), np.empty(width + 1, np.uint32)
    first_block = 0
    for block in range(len(unit)):
        if unit[block] != unit[first_block]:
            first_block = block
        square = with_previous = with_earlier = singly = 0.0
        count = np.uint64(0)
        for row in range(starts[block], starts[block + 1]):
            prefetch_edges(rows, item, row)
            weight, place = plays[row], item[row]
            for entry in range(np.uint64(ends[place]), np.uint64(ends[place + 1])):
                at, value = columns[entry], weight * values[entry]
                reached[count] = at
                count += np.uint64((own[at] == 0) & (value > 0))
                own[at] += value
                singly += value * values[entry]
        for at in reached[:count]:
            total, before = own[at], earlier[at] * (last_block[at] >= first_block)
            square += total**2
            with_previous += total * latest[at] * (last_block[at] >= max(first_block, block - 1))
            with_earlier += total * before
            own[at], latest[at], earlier[at], last_block[at] = 0, total, before + total, block
        found[:, block] = square, with_previous, with_earlier, singly
    return found
