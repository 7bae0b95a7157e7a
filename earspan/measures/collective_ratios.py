"""How many times as broad a slice is as its reference: for each user, and for all together.

Both rest on pairs of streams in one month: from different days of a user, or from different users.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Floats, ratio
from earspan.measures.breadth import Measure, breadth_ratio
from earspan.measures.comparisons import UNDEFINED, Estimate, mean_difference
from earspan.measures.crowd import Crowd, jackknife
from earspan.measures.doubts import coverage_could_explain
from earspan.measures.log import PERIODS_PER_USER, UNDATED, Log, Periods, Windows
from earspan.measures.pair_sums import Blocks, Vectors, weighted_means
from earspan.measures.slice_months import Days, Likeness
from earspan.measures.slices import MONTHS_IN, Slice

ORGANIC, PROGRAMMED = 0, 1
NO_USERS = np.zeros((0, 4))


@dataclass(frozen=True)
class Matched:
    """The same users in a reference and in the slice compared with it. Shards add up."""

    # The reference on tags and on items, and then the other slice.
    crowds: tuple[Crowd, ...]
    # By user, for periods: both concentrations, then both coverages.
    users: Floats

    def __add__(self, other: Self) -> Self:
        crowds = tuple(a + b for a, b in zip(self.crowds, other.crowds, strict=True))
        return type(self)(crowds, np.concatenate([self.users, other.users]))

    def individual_ratio(self) -> Estimate:
        before, after, *coverages = self.users.T
        if coverage_could_explain(
            mean_difference(before, after), [before.mean(), after.mean()], coverages
        ):
            return UNDEFINED
        return breadth_ratio("herfindahl", before, after)

    def gamma_ratio(self) -> Estimate:
        if not self.crowds[0].size:
            return UNDEFINED
        reference, compared = across_users(*self.crowds[:2]), across_users(*self.crowds[2:])
        users, *concentrations = reference.against(compared)
        return jackknife(ratio(concentrations[0], concentrations[1]), users[:-1] < users[-1])


def between_users(crowd: Crowd) -> Floats:
    """The chance that streams of two users meet, by group left out.

    Each month weighs its users less one.
    """
    users, with_themselves, *_ = crowd.terms()
    monthly = ratio(np.maximum(crowd.products()[0] - with_themselves, 0), users, 0) * (users > 1)
    return ratio(monthly.sum(axis=0), np.maximum(users - 1, 0).sum(axis=0))


def across_users(on_tags: Crowd, on_items: Crowd) -> Likeness:
    """By group left out."""
    users, _, squares = on_tags.terms().sum(axis=1)
    repeats = between_users(on_items)[-1]
    return Likeness(users, between_users(on_tags), repeats, ratio(squares, users))


class Months:
    """Some of the streams, in each user's month."""

    def __init__(self, months: Periods, rows: NDArray[np.bool_], tags: Measure) -> None:
        self._months, self._tags = months, tags.vectors
        days = Blocks.of_days(months, rows & tags.scorable[months.log.item])
        own = Days(days, tags, months.user_seed)
        self.streams, self.likeness = days.streams, own.likeness
        self._shares = days.item_shares(len(tags.scorable))
        self._squares = ratio(own.sums.whole, days.streams**2), self.likeness.mean_square

    def crowds(self, chosen: NDArray[np.bool_]) -> tuple[Crowd, Crowd]:
        month, seed = self._months.period[chosen], self._months.user_seed[chosen]
        shares = self._shares[chosen]
        on_tags = Crowd.of(month, seed, shares, *(own[chosen] for own in self._squares))
        # Items are many, and serve only a small correction, so they stay in one group.
        return on_tags.on(self._tags), Crowd.of(month, 0 * seed, shares, Vectors(shares).squares)


def matched_slices(
    log: Log, windows: Windows, tags: Measure, min_streams: int
) -> dict[Slice, Matched]:
    """Programmed against organic listening, and each period against the one before."""
    found = dict(_periods(Periods(log, "month"), tags, min_streams))
    if (log.channel == PROGRAMMED).any():
        crowds = _channels(windows.cut(log), tags)
        found[Slice(channel="programmed")] = Matched(crowds, NO_USERS)
        crowds = _channels(log, tags) if windows.is_short else crowds
        for start in {month // 12 * 12 for month in crowds[0].months if month != UNDATED}:
            found[Slice("year", start, "programmed")] = Matched(_only(crowds, start, 12), NO_USERS)
    return found


def _channels(log: Log, tags: Measure) -> tuple[Crowd, ...]:
    months = Periods(log, "month", with_undated=True)
    first, second = (Months(months, log.channel == own, tags) for own in (ORGANIC, PROGRAMMED))
    both = np.minimum(first.likeness.weight, second.likeness.weight) > 0
    return first.crowds(both) + second.crowds(both)


def _periods(months: Periods, tags: Measure, min_streams: int) -> Iterator[tuple[Slice, Matched]]:
    own = Months(months, months.log.plays > 0, tags)
    weight, *terms = own.likeness
    plays = np.bincount(months.unit_of_row, months.log.plays)
    for grain, length in MONTHS_IN.items():
        period = months.period // length
        keys, group = np.unique(months.user * PERIODS_PER_USER + period, return_inverse=True)
        streams = np.bincount(group, own.streams)
        means = np.array([streams, *(weighted_means(group, weight, t, len(keys)) for t in terms)])
        enough = (streams >= min_streams) & ~np.isnan(means).any(axis=0)
        earlier = np.flatnonzero(enough[:-1] & enough[1:] & (np.diff(keys) == 1))
        sides = earlier, earlier + 1
        before, now = (Likeness(*means[:, side]) for side in sides)
        coverage = streams / np.bincount(group, plays)
        values = np.column_stack([*before.against(now)[1:], *(coverage[side] for side in sides)])
        crowds = [own.crowds(np.isin(group, side) & (weight > 0)) for side in sides]
        starts = keys[earlier + 1] % PERIODS_PER_USER * length
        for start in np.unique(starts).tolist():
            first, second = (
                _only(crowds[0], start - length, length),
                _only(crowds[1], start, length),
            )
            yield Slice(grain, start), Matched(first + second, values[starts == start])


def _only(crowds: tuple[Crowd, ...], start: int, months: int) -> tuple[Crowd, ...]:
    return tuple(crowd.only(range(start, start + months)) for crowd in crowds)
