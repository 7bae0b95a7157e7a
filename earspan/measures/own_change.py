"""Whether one person's breadth differs between two stretches of months, beyond its usual swings."""

import numpy as np

from earspan.measures.arrays import Floats, ratio
from earspan.measures.comparisons import UNDEFINED, Estimate, with_error

MOST_CARRY_OVER = 0.8


def breadth_change(earlier: Floats, later: Floats) -> Estimate:
    """How many times as broad the later months are, from each month's concentration.

    A phase may outlast its month, so months count for less the more each resembles the last.
    """
    if not min(earlier.mean(), later.mean()) > 0:
        return UNDEFINED
    swings = [own / own.mean() - 1 for own in (earlier, later)]
    months, squares = sum(map(len, swings)), sum(own @ own for own in swings)
    carried = float(ratio(sum(own[1:] @ own[:-1] for own in swings), squares, 0))
    # A short series understates it.
    carried = float(np.clip(carried + (2 + 6 * carried) / months, 0, MOST_CARRY_OVER))
    worth = (1 - carried) / (1 + carried)
    variance = sum(own.var(ddof=1) / len(own) for own in swings) / worth
    change = np.log(earlier.mean() / later.mean())
    return Estimate(*np.exp(with_error(float(change), float(variance), months - 2)))
