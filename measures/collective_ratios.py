"""How many times as broad a slice is as its reference: for each user, and for all together.

Both rest on pairs of streams in one month: from different days of a user, or from different users.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earspan.measures.arrays import Floats, Matrix, ratio, summed_runs, with_values
from earspan.measures.breadth import Measure, breadth_ratio, coverage_could_explain
from earspan.measures.comparisons import UNDEFINED, Estimate, mean_difference
from earspan.measures.crowd import Crowd, jackknife
from earspan.measures.log import PERIODS_PER_USER, UNDATED, Log, Periods
from earspan.measures.pair_sums import Blocks, weighted_means
from earspan.measures.slices import MONTHS_IN, Slice

ORGANIC, PROGRAMMED = 0, 1


@dataclass(frozen=True)
class Matched:
    """The same users in a reference and in the slice compared with it. Shards add up."""

    crowds: tuple[Crowd, Crowd]
    # By user, for periods: both concentrations, then both coverages.
    users: Floats

    def __add__(self, other: Self) -> Self:
        first, second = (a + b for a, b in zip(self.crowds, other.crowds, strict=True))
        return type(self)((first, second), np.concatenate([self.users, other.users]))

    def individual_ratio(self) -> Estimate:
        (before, after, _, _), means = self.users.T, self.users.mean(axis=0).tolist()
        if coverage_could_explain(mean_difference(before, after), means[:2], means[2:]):
            return UNDEFINED
        return breadth_ratio("herfindahl", before, after)

    def gamma_ratio(self) -> Estimate:
        reference, compared = map(_between_users, self.crowds)
        users = self.crowds[0].terms()[0].sum(axis=0)
        return jackknife(ratio(reference, compared), users[:-1] < users[-1])


def _between_users(crowd: Crowd) -> Floats:
    """The mean over months, each weighing its users less one."""
    users, with_themselves = crowd.terms()
    monthly = ratio(np.maximum(crowd.products() - with_themselves, 0), users, 0) * (users > 1)
    return ratio(monthly.sum(axis=0), np.maximum(users - 1, 0).sum(axis=0))


class _Months:
    """Some of the streams, in each user's month."""

    def __init__(self, months: Periods, rows: NDArray[np.bool_], tags: Measure) -> None:
        log, unit = months.log, months.unit_of_row
        self._months, self._tags = months, tags.vectors.rows
        rows = rows & tags.scorable[log.item]
        days = Blocks(
            unit[rows], log.listening_days()[rows], log.item[rows], log.plays[rows], len(months)
        )
        self._days, self._sums, self.streams = days, days.sums(tags.vectors), days.streams
        self.weight, self.concentration = np.maximum(days.count - 1, 0), self._sums.across().mean()

    def crowd(self, chosen: NDArray[np.bool_]) -> Crowd:
        plays, streams = self._plays[chosen], self.streams[chosen]
        shares = with_values(plays, plays.data / streams.repeat(np.diff(plays.indptr)))
        month, seed = self._months.period[chosen], self._months.user_seed[chosen]
        return Crowd.of(month, seed, shares, self._sums.whole[chosen] / streams**2).on(self._tags)

    @cached_property
    def _plays(self) -> Matrix:
        days = self._days
        starts = days.starts[np.searchsorted(days.unit, np.arange(len(days.count) + 1))]
        return summed_runs(starts, days.item, days.plays, self._tags.shape[0])


def matched_slices(log: Log, tags: Measure, min_streams: int) -> dict[Slice, Matched]:
    """Programmed against organic listening, and each period against the one before."""
    months = Periods(log, "month", with_undated=True)
    found = dict(_channels(months, tags)) if (log.side == PROGRAMMED).any() else {}
    if (log.month != UNDATED).any():
        found |= _periods(months, tags, min_streams)
    return found


def _channels(months: Periods, tags: Measure) -> Iterator[tuple[Slice, Matched]]:
    sides = [_Months(months, months.log.side == side, tags) for side in (ORGANIC, PROGRAMMED)]
    both = np.minimum(*(side.weight for side in sides)) > 0
    organic, programmed = (side.crowd(both) for side in sides)
    no_users = np.zeros((0, 4))
    yield Slice(channel="programmed"), Matched((organic, programmed), no_users)
    for start in {month // 12 * 12 for month in organic.months if month != UNDATED}:
        year = range(start, start + 12)
        yield (
            Slice("year", start, "programmed"),
            Matched((organic.only(year), programmed.only(year)), no_users),
        )


def _periods(months: Periods, tags: Measure, min_streams: int) -> Iterator[tuple[Slice, Matched]]:
    own = _Months(months, months.log.month != UNDATED, tags)
    plays = np.bincount(months.unit_of_row, months.log.plays)
    for grain, length in MONTHS_IN.items():
        period = months.period // length
        keys, group = np.unique(months.user * PERIODS_PER_USER + period, return_inverse=True)
        streams = np.bincount(group, own.streams)
        columns = {
            "concentration": weighted_means(group, own.weight, own.concentration, len(keys)),
            "coverage": streams / np.bincount(group, plays),
        }
        users = pd.DataFrame(columns, index=keys)[streams >= min_streams].dropna()
        matched = users.index[(users.index - 1).isin(users.index)].to_numpy()
        for later in np.unique(matched % PERIODS_PER_USER).tolist():
            after = matched[matched % PERIODS_PER_USER == later]
            sides = after - 1, after
            first, second = (
                own.crowd(np.isin(keys, side)[group] & (own.weight > 0)) for side in sides
            )
            values = np.column_stack([users.loc[side, name] for name in columns for side in sides])
            yield Slice(grain, later * length), Matched((first, second), values)
