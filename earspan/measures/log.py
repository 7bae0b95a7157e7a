"""A shard of listening, and its division into users and periods."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Integers, run_starts

# The session, day and month of a stream with no time.
UNDATED = -1
Grain: TypeAlias = Literal["all", "year", "month", "week"]
PERIODS_PER_YEAR: dict[Grain, int] = {"year": 1, "month": 12}
# The weekday on which 1970 began. Weeks begin on Monday.
THURSDAY = 3
# More than there are weeks, so that a user and a period make one number.
PERIODS_PER_USER = 2**20


@dataclass(frozen=True)
class Log:
    """Counted streams, sorted by user and time, with each user's undated ones first."""

    user: Integers
    session: Integers
    time: Integers
    day: Integers  # since 1970
    month: Integers  # since 1970
    item: Integers
    plays: Integers
    context: Integers
    channel: Integers  # 0 for organic, 1 for programmed, -1 for unknown
    user_seed: Integers  # below 2**32, so that a user's draw depends on no other user

    @property
    def users(self) -> Integers:
        return self.user[run_starts(self.user)[:-1]]

    def rows(self, chosen: NDArray[np.bool_] | Integers) -> "Log":
        rows = np.flatnonzero(chosen) if chosen.dtype == np.bool_ else chosen
        return Log(**{name: column[rows] for name, column in vars(self).items()})

    def on(self, items: NDArray[np.bool_]) -> "Log":
        kept = items[self.item]
        return self if kept.all() else self.rows(kept)

    def as_one_month(self) -> "Log":
        """For a short log or an experiment, which the turn of a month should not cut in two."""
        return replace(self, month=np.minimum(self.month, 0))

    def listening_days(self) -> Integers:
        """A session that runs past midnight stays in the day on which it began."""
        starts = run_starts(self.user, self.month, self.session)
        began = self.day[starts[:-1]].repeat(np.diff(starts))
        return np.where(self.day == began + 1, began, self.day)


@dataclass(frozen=True)
class Windows:
    """What pair sums take as a month and a day, which depends on the whole log."""

    is_short: bool = False
    mostly_dated: bool = True

    def cut(self, log: Log) -> Log:
        if self.mostly_dated:
            # Stray undated streams may be from one sitting, so no pair of them is across days.
            log = replace(log, day=np.maximum(log.day, 0))
        return log.as_one_month() if self.is_short else log


class Periods:
    """A unit is one user's listening in one period. Units are sorted by user and period."""

    def __init__(self, log: Log, grain: Grain, *, with_undated: bool = False) -> None:
        """`with_undated` keeps undated streams, in the period UNDATED."""
        if grain == "all":
            self.log, period = log, np.zeros_like(log.month)
        else:
            dated = log.month != UNDATED
            self.log = log if with_undated or dated.all() else log.rows(dated)
            if grain == "week":
                period = (self.log.day + THURSDAY) // 7
            else:
                period = self.log.month * PERIODS_PER_YEAR[grain] // 12
        starts = run_starts(self.log.user, period)
        # Where clocks go back at midnight, a month can return after the next has begun.
        keys = self.log.user[starts[:-1]] * PERIODS_PER_USER + period[starts[:-1]]
        _, firsts, unit = np.unique(keys, return_index=True, return_inverse=True)
        self.unit_of_row, first_rows = unit.repeat(np.diff(starts)), starts[firsts]
        self.user, self.period = self.log.user[first_rows], period[first_rows]
        self.user_seed = self.log.user_seed[first_rows]

    def __len__(self) -> int:
        return len(self.user)


def scrambled(seed: Integers, number: Integers) -> NDArray[np.uint64]:
    """SplitMix64's output function: random bits that depend on no other user."""
    bits: NDArray[np.uint64] = (seed.astype(np.uint64) << 32) + number.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> shift)) * np.uint64(factor)
    bits ^= bits >> 31
    return bits
