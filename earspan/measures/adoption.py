"""Songs that are new to a user, and whether the user goes on to play them by choice."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earspan.measures.arrays import Floats, Integers, compiled, ratio, run_numbers, run_starts
from earspan.measures.comparisons import Estimate, wilson, with_error
from earspan.measures.exposure import History, first_plays
from earspan.measures.log import Log, Windows
from earspan.measures.paired_shares import paired_weights
from earspan.measures.slices import CHANNELS

# In each channel, for a user's two shares of adopted songs to be compared.
FEWEST_DISCOVERIES = 3
# Adoption does not quite grow in proportion to listening, so its correction may be this far off.
CORRECTION_ERROR = 0.2


@dataclass(frozen=True)
class Discoveries:
    """Times are in microseconds."""

    items: int
    settling: int
    to_adopt: int
    log_end: int
    windows: Windows
    min_streams: int

    def __call__(self, log: Log) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Discoveries and adoptions by user and context, and each user's shares by measure."""
        history = History(*(getattr(log, name) for name in History._fields))
        settled, is_new = first_plays(history, self.items, self.settling)
        judged = is_new & (log.time + self.to_adopt <= self.log_end)
        columns = log.user, log.session, log.time, log.item, log.channel
        adopted = judged & _chosen_again(*columns, self.items, self.to_adopt)
        found = pd.DataFrame({"user": log.user, "context": log.context, "adopted": adopted})[judged]
        counts = found.groupby(["user", "context"])["adopted"].agg(
            discoveries="size", adopted="sum"
        )
        log, chances = self.windows.cut(log), judged * _chances(log, self.to_adopt)
        (novelty,) = _shares(log, log.plays * settled, self.min_streams, is_new)
        adoption = _at_equal_chances(
            *_shares(log, 1 * judged, FEWEST_DISCOVERIES, adopted, chances)
        )
        shares = (
            novelty.assign(measure="novelty", correction=0.0),
            adoption.assign(measure="adoption"),
        )
        return counts.reset_index(), pd.concat(shares)


def _shares(log: Log, counted: Integers, fewest: int, *values: NDArray[Any]) -> list[pd.DataFrame]:
    """Of each of the values: its mean per counted stream, by user and channel."""
    enough, weights = paired_weights(log, counted, fewest)
    user = run_numbers(run_starts(log.user))
    means = (np.array([np.bincount(user, side * own) for side in weights]).T for own in values)
    return [pd.DataFrame(own, log.users, [*CHANNELS], dtype=float)[enough] for own in means]


def _at_equal_chances(adopted: pd.DataFrame, chances: pd.DataFrame) -> pd.DataFrame:
    """A song found in an organic session has one such session fewer in which to return.

    Each channel is brought to the same organic listening, at the user's own rate of adoption.
    """
    rate = ratio(adopted.sum(axis=1), chances.sum(axis=1), 0)
    correction = rate * (chances["programmed"] - chances["organic"])
    return adopted.assign(
        organic=adopted["organic"] + correction / 2,
        programmed=adopted["programmed"] - correction / 2,
        correction=correction,
    )


def share_gap(organic: Floats, programmed: Floats, correction: Floats) -> Estimate:
    """Programmed less organic, paired by user."""
    gaps = programmed - organic
    variance = gaps.var(ddof=1) / len(gaps) + (CORRECTION_ERROR * correction.mean()) ** 2
    return with_error(float(gaps.mean()), float(variance), len(gaps) - 1)


def _chances(log: Log, within: int) -> Integers:
    """For each row: the user's organic streams in later sessions, within so much time."""
    so_far = np.append(0, np.cumsum(log.plays * (log.channel == 0)))
    sessions = run_starts(log.user, log.session)
    session_end = sessions[1:].repeat(np.diff(sessions))
    later: Integers = so_far[_window_ends(log.user, log.time, within)] - so_far[session_end]
    return later.clip(0)


@compiled
def _window_ends(user: Integers, time: Integers, within: int) -> Integers:
    ends, end = np.empty(len(user), np.int64), 0
    for row in range(len(user)):
        while end < len(user) and user[end] == user[row] and time[end] - time[row] <= within:
            end += 1
        ends[row] = end
    return ends


@compiled
def _chosen_again(
    user: Integers,
    session: Integers,
    time: Integers,
    item: Integers,
    channel: Integers,
    items: int,
    within: int,
) -> NDArray[np.bool_]:
    """For a user's first play of an item: whether an organic one in another session follows."""
    found, first_of = np.zeros(len(user), np.bool_), np.full(items, -1)
    for row in range(len(user)):
        first = first_of[item[row]]
        if first < 0 or user[first] != user[row]:
            first_of[item[row]] = row
        elif channel[row] == 0 and session[row] != session[first]:
            found[first] |= time[row] - time[first] <= within
    return found


def adopted_share(adopted: Floats, discoveries: Floats) -> Estimate:
    """From counts by user. Users are independent, and one user's discoveries are not."""
    share, users = adopted.sum() / discoveries.sum(), len(adopted)
    variance = ((adopted - share * discoveries) ** 2).sum() / discoveries.sum() ** 2
    size = share * (1 - share) / variance * (users - 1) / users if variance > 0 else users
    return wilson(float(share), min(size, discoveries.sum()))
