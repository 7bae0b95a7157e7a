"""Breadth in each period, on all of a user's listening days and on their first and second half.

The halves share the user's taste and none of the noise. They are stretches of time, since days
that are dealt at random would share the mood of a week.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from earspan.measures.arrays import Floats, Integers, ratio, run_numbers, run_starts, summed_runs
from earspan.measures.breadth import BREADTH_SIGN, Measure
from earspan.measures.log import PERIODS_PER_USER, Periods
from earspan.measures.pair_sums import Blocks, row_products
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
    # The others are by row and half, and NaN with fewer days than quarters.
    # From all pairs of streams, so it grows with their number as `breadth` does.
    halves: Floats
    # From pairs across the half's two quarters, so activity does not move its expectation.
    across: Floats

    @classmethod
    def joined(cls, shards: Sequence[Self]) -> Self:
        names = vars(shards[0])
        return cls(**{name: np.concatenate([vars(s)[name] for s in shards]) for name in names})

    def rows(self, chosen: Integers) -> Self:
        return type(self)(**{name: column[chosen] for name, column in vars(self).items()})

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
        unit = self.user[rows] * PERIODS_PER_USER + self.period[rows]
        _, first, second = np.intersect1d(unit + lag, unit, return_indices=True)
        earlier, later = rows[first], rows[second]
        for period in np.unique(self.period[earlier]):
            own = self.period[earlier] == period
            yield int(period), earlier[own], later[own]


def halved(earlier: Scores, later: Scores) -> Integers:
    """The places of the users with scorable streams in every quarter of both periods."""
    return np.flatnonzero(~np.isnan(earlier.across + later.across).any(axis=1))


class Halves:
    def __init__(self, periods: Periods) -> None:
        self._periods, unit = periods, periods.unit_of_row
        day_starts = run_starts(unit, periods.log.listening_days())
        self._days = np.bincount(unit[day_starts[:-1]], minlength=len(periods))
        self._rows = np.flatnonzero(self._days[unit] >= QUARTERS)
        unit = unit[self._rows]
        day = run_numbers(day_starts)[self._rows] - (self._days.cumsum() - self._days)[unit]
        self._quarter = (2 * day + 1) * QUARTERS // (2 * self._days[unit])
        self._half = 2 * unit + self._quarter // 2

    def scores(self, measures: Sequence[Measure]) -> dict[str, Scores]:
        periods, log = self._periods, self._periods.log
        starts = run_starts(periods.unit_of_row)
        plays = summed_runs(starts, log.item, log.plays, len(measures[0].scorable))
        return {
            measure.name: Scores(
                periods.user,
                periods.period,
                self._days,
                plays.sum(axis=1),
                plays @ measure.scorable.astype(np.float64),
                BREADTH_SIGN[measure.name] * measure.score(plays),
                *(-own.reshape(-1, 2) for own in self._concentrations(measure)),
            )
            for measure in measures
        }

    def context_plays(self, contexts: int) -> Floats:
        """By unit, half and context."""
        log, shape = self._periods.log, (len(self._periods), 2, contexts)
        cell = self._half * contexts + log.context[self._rows]
        plays = np.bincount(cell, log.plays[self._rows], int(np.prod(shape)))
        return plays.astype(np.float64).reshape(shape)

    def _concentrations(self, measure: Measure) -> tuple[Floats, Floats]:
        """Of each half: over all pairs of streams, and over those from different quarters."""
        item, plays = self._periods.log.item[self._rows], self._periods.log.plays[self._rows]
        halves = 2 * len(self._periods)
        quarters = Blocks(self._half, self._quarter, item, plays * measure.scorable[item], halves)
        sums = quarters.sums(measure.vectors)
        across = sums.across()
        inside = quarters.by_unit(row_products(sums.sums, sums.sums))
        return ratio(across.products + inside, quarters.streams**2), across.mean()
