"""Putting events in the order heard, and numbering each user's sessions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Integers, compiled
from earspan.measures.log import UNDATED


def lexical_order(columns: Sequence[Integers]) -> Integers:
    """Sorts rows by the first column, then the second, and so on.

    Columns are packed into one number, which sorts several times faster than `np.lexsort`.
    """
    key, keys = np.zeros(len(columns[0]), dtype=np.int64), 1
    for column in columns:
        column = column - column.min()
        values = int(column.max()) + 1
        if keys * values >= 2**63:
            key, keys = _ranks(key)
        if keys * values >= 2**63:
            column, values = _ranks(column)
        key, keys = key * values + column, keys * values
    return np.argsort(key)


def _ranks(values: Integers) -> tuple[Integers, int]:
    distinct, ranks = np.unique(values, return_inverse=True)
    return ranks, len(distinct)


@compiled
def session_numbers(
    user: Integers, time: Integers, dated: NDArray[np.bool_], gap: float
) -> Integers:
    """From 0 for each user. Rows are sorted by user and time, the undated ones first."""
    session = np.full(len(user), UNDATED)
    for row in np.flatnonzero(dated):
        if row and user[row - 1] == user[row] and dated[row - 1]:
            session[row] = session[row - 1] + (time[row] - time[row - 1] >= gap)
        else:
            session[row] = 0
    return session
