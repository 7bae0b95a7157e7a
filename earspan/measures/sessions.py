"""Numbering each user's sessions."""

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Integers, compiled
from earspan.measures.log import UNDATED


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
