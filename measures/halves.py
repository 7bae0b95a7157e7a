"""Breadth in each period, on all of a user's sessions and on two random halves of them.

The halves share the user's taste and none of the noise.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from earspan.measures.arrays import Floats, Integers, Matrix, matrix
from earspan.measures.breadth import BREADTH_SIGN, Measure
from earspan.measures.log import PERIODS_PER_USER, Periods, scrambled
from earspan.measures.ranks import diversity_percentile

WHOLE, FIRST_HALF, SECOND_HALF = PARTS = range(3)


@dataclass(frozen=True)
class Scores:
    """One row per user and period, in that order."""

    user: Integers
    period: Integers
    scorable_streams: Floats
    plays: Floats  # by row and part
    breadth: Floats  # by row and part; higher is broader

    @classmethod
    def joined(cls, shards: Sequence[Self]) -> Self:
        names = vars(shards[0])
        return cls(**{name: np.concatenate([vars(s)[name] for s in shards]) for name in names})

    def as_percentiles(self) -> Self:
        """Ranked within each period and part, among users of like activity."""
        ranks = np.full_like(self.breadth, np.nan)
        for period in np.unique(self.period):
            rows = np.flatnonzero(self.period == period)
            for part in PARTS:
                narrowness, plays = -self.breadth[rows, part], self.plays[rows, part]
                ranks[rows, part] = diversity_percentile(narrowness, plays)
        return replace(self, breadth=ranks)

    def pairs(self, lag: int, min_streams: int) -> Iterator[tuple[int, Integers, Integers]]:
        """Each period, with both rows of the users who have enough in it and `lag` later."""
        scored = ~np.isnan(self.breadth[:, WHOLE])
        rows = np.flatnonzero(scored & (self.scorable_streams >= min_streams))
        unit = self.user[rows] * PERIODS_PER_USER + self.period[rows]
        _, first, second = np.intersect1d(unit + lag, unit, return_indices=True)
        earlier, later = rows[first], rows[second]
        for period in np.unique(self.period[earlier]):
            own = self.period[earlier] == period
            yield int(period), earlier[own], later[own]


class Halves:
    def __init__(self, periods: Periods) -> None:
        self._periods = periods
        # A coin for each session. Halves of equal size would share the luck of how many there are.
        self._in_second = scrambled(periods.log.user_seed, periods.log.session) >> 63 == 1

    def scores(self, measures: Sequence[Measure]) -> dict[str, Scores]:
        periods = self._periods
        parts = self._plays_by(periods.log.item, len(measures[0].scorable))
        plays: Floats = np.column_stack([part.sum(axis=1) for part in parts])
        return {
            measure.name: Scores(
                periods.user,
                periods.period,
                parts[WHOLE] @ measure.scorable.astype(np.float64),
                plays,
                BREADTH_SIGN[measure.name] * np.column_stack([*map(measure.score, parts)]),
            )
            for measure in measures
        }

    def context_plays(self, contexts: int) -> Floats:
        """By unit, part and context."""
        parts = self._plays_by(self._periods.log.context, contexts)
        return np.stack([part.toarray() for part in parts], axis=1)

    def _plays_by(self, column: Integers, width: int) -> list[Matrix]:
        unit, plays = self._periods.unit_of_row, self._periods.log.plays
        first, second = (
            matrix(unit[rows], column[rows], plays[rows], (len(self._periods), width))
            for rows in (~self._in_second, self._in_second)
        )
        return [first + second, first, second]
