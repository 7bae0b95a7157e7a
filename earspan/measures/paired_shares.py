"""A share of each user's organic streams, beside that of their programmed ones in the same months.

A share's expectation depends on neither the number of streams nor their order, so the channels need
no equal size. Pairing within months keeps a change over time from passing for a channel's.
"""

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Floats, Integers, ratio, run_numbers, run_starts
from earspan.measures.log import Log, Periods


def paired_weights(log: Log, counted: Integers, fewest: int) -> tuple[NDArray[np.bool_], Floats]:
    """Which of the log's users have `fewest` in both channels, and each stream's weight by channel.

    `counted` is how many streams each row counts for. A compared user's weights add up to 1 in each
    channel. A month weighs as much as the channel that has less in it.
    """
    months = Periods(log, "month", with_undated=True)
    unit, user = months.unit_of_row, run_numbers(run_starts(months.user))
    in_channel = np.array([log.channel == 0, log.channel == 1])
    totals = np.array([np.bincount(unit, counted * own, len(months)) for own in in_channel])
    weight = totals.min(axis=0)
    enough = np.min([np.bincount(user, own * (weight > 0)) for own in totals], axis=0) >= fewest
    weight = ratio(weight * enough[user], np.bincount(user, weight)[user], 0)
    return enough, in_channel * ratio(weight, totals, 0)[:, unit]
