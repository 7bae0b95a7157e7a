"""Breadth in each period, on all of a user's listening days and on their first and second half.

The halves share the user's taste and none of the noise. They are stretches of time, since days
that are split at random would share the mood of a week.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from earspan.measures.arrays import (
    Floats,
    Integers,
    Matrix,
    ratio,
    run_numbers,
    run_starts,
    summed_runs,
)
from earspan.measures.breadth import BREADTH_SIGN, Measure
from earspan.measures.log import PERIODS_PER_USER, Periods
from earspan.measures.pair_sums import Blocks
from earspan.measures.ranks import diversity_percentile

QUARTERS = 4


@dataclass(frozen=True)
class Scores:
    """One row per user and period, in that order. Higher is broader."""

    user: Integers
    period: Integers
    days: Integers
    plays: Floats
    scorable_streams: Floats
    breadth: Floats
    # The others are by row and half, and NaN unless it is halved.
    # From all pairs of streams, so it grows with their number as `breadth` does.
    halves: Floats
    # From pairs across the half's two quarters, so activity does not move its expectation.
    across: Floats

    @classmethod
    def joined(cls, shards: Sequence[Self]) -> Self:
        names = vars(shards[0])
        return cls(**{name: np.concatenate([vars(s)[name] for s in shards]) for name in names})

    def rows(self, chosen: Integers) -> Self:
        return type(self)(**{name: column.take(chosen, 0) for name, column in vars(self).items()})

    def as_percentiles(self) -> Self:
        """With `breadth` ranked within each period, among users of like activity."""
        ranks = np.empty_like(self.breadth)
        for period in np.unique(self.period):
            rows = np.flatnonzero(self.period == period)
            ranks[rows] = diversity_percentile(-self.breadth[rows], self.plays[rows])
        return replace(self, breadth=ranks)

    def pairs(self, lag: int, min_streams: int) -> Iterator[tuple[int, Integers, Integers]]:
        """Each period, with both rows of the users who have enough in it and `lag` later."""
        rows = np.flatnonzero(~np.isnan(self.breadth) & (self.scorable_streams >= min_streams))
        earlier, later = (rows[own] for own in _apart(self.user[rows], self.period[rows], lag))
        for period in np.unique(self.period[earlier]):
            own = self.period[earlier] == period
            yield int(period), earlier[own], later[own]


def halved(earlier: Scores, later: Scores) -> Integers:
    """The places of the users with scorable streams in every quarter of both periods."""
    return np.flatnonzero(~np.isnan(earlier.across + later.across).any(axis=1))


class Halves:
    def __init__(self, periods: Periods) -> None:
        """Only units with enough days are halved."""
        self._periods, unit = periods, periods.unit_of_row
        day_starts = run_starts(unit, periods.log.listening_days())
        self._days = np.bincount(unit[day_starts[:-1]], minlength=len(periods))
        self._units = np.flatnonzero(self._days >= QUARTERS)
        place = np.full(len(periods), -1)
        place[self._units] = np.arange(len(self._units))
        self._rows = np.flatnonzero(place[unit] >= 0)
        unit = unit[self._rows]
        day = run_numbers(day_starts)[self._rows] - (self._days.cumsum() - self._days)[unit]
        self._quarter = QUARTERS * place[unit] + (2 * day + 1) * QUARTERS // (2 * self._days[unit])

    def scores(self, measures: Sequence[Measure]) -> dict[str, Scores]:
        periods, log, items = self._periods, self._periods.log, len(measures[0].scorable)
        plays = summed_runs(run_starts(periods.unit_of_row), log.item, log.plays, items)
        quarters = self._quarters(log.item, items)
        return {
            measure.name: Scores(
                periods.user,
                periods.period,
                self._days,
                plays.sum(axis=1),
                plays @ measure.scorable.astype(np.float64),
                BREADTH_SIGN[measure.name] * measure.score(plays),
                *(self._by_unit(-own) for own in _concentrations(quarters, measure)),
            )
            for measure in measures
        }

    def context_plays(self, contexts: int) -> Floats:
        """By unit, half and context."""
        quarters = self._quarters(self._periods.log.context, contexts).toarray()
        return self._by_unit(quarters[::2] + quarters[1::2])

    def _quarters(self, column: Integers, width: int) -> Matrix:
        plays = self._periods.log.plays[self._rows]
        return summed_runs(run_starts(self._quarter), column[self._rows], plays, width)

    def _by_unit(self, of_halves: Floats) -> Floats:
        found = np.full((len(self._periods), 2, *of_halves.shape[1:]), np.nan)
        found[self._units] = of_halves.reshape(len(self._units), *found.shape[1:])
        return found


def _apart(user: Integers, period: Integers, lag: int) -> tuple[Integers, Integers]:
    """The earlier and the later places of one user's periods that are `lag` apart."""
    unit = user * PERIODS_PER_USER + period
    _, earlier, later = np.intersect1d(unit + lag, unit, assume_unique=True, return_indices=True)
    return earlier, later


def _concentrations(quarters: Matrix, measure: Measure) -> tuple[Floats, Floats]:
    """Of each half: over all pairs of streams, and over those from different quarters."""
    quarter = run_numbers(quarters.indptr.astype(np.int64))
    item, plays = quarters.indices.astype(np.int64), quarters.data.astype(np.int64)
    scored = measure.scorable[item]
    quarter, item, plays = quarter[scored], item[scored], plays[scored]
    blocks = Blocks(quarter // 2, quarter, item, plays, quarters.shape[0] // 2)
    sums = blocks.sums(measure.vectors)
    return ratio(sums.whole, blocks.streams**2), sums.across().mean()
