"""One slice of the listening, such as a channel, in each month of each user."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Floats, Integers, ratio, run_starts
from earspan.measures.breadth import Measure
from earspan.measures.day_samples import DaySample
from earspan.measures.log import Periods
from earspan.measures.pair_sums import Blocks, BlockSums, PairSums

# Days closer than this may share a mood.
WEEK = 7
# More than there are days, so that a unit and a day make one number.
DAYS_PER_UNIT = 2**24


class Likeness(NamedTuple):
    """Of pairs of streams, for each user's month."""

    weight: Floats  # 0 if it has no pair
    concentration: Floats
    repeats: Floats  # the share of pairs that are one item twice
    mean_square: Floats  # what such a pair adds

    def against(self, other: Self) -> tuple[Floats, Floats, Floats]:
        """The weight of each month, and the two concentrations.

        An item with fewer tags overlaps more with itself, and hits have more tags. So a repeat
        counts alike in both slices.
        """
        common = (self.mean_square + other.mean_square) / 2
        ours, theirs = (
            s.concentration + s.repeats * (common - s.mean_square) for s in (self, other)
        )
        return np.minimum(self.weight, other.weight), ours, theirs


class Days:
    """Pairs of streams from different ones of these days. Those under `near` apart are near."""

    def __init__(self, days: Blocks, measure: Measure, seeds: Integers, near: int = WEEK) -> None:
        self._days, self._seeds, self._near = days, seeds, near
        self.sums = days.sums(measure.vectors)
        repeats = days.sums(measure.repeats).across() if measure.repeats else None
        self.likeness = _likeness(days.count - 1, self.sums.across(), repeats, self.sums)

    @cached_property
    def sample(self) -> DaySample:
        return DaySample(self._days, self._seeds)

    @cached_property
    def share_near(self) -> Floats:
        days, so_far = self._days, self._days.size.cumsum()
        near = 2 * days.by_unit(days.size * (so_far[_first_after(days, self._near) - 1] - so_far))
        return ratio(near, days.streams**2 - days.by_unit(days.size**2), 0)

    @cached_property
    def mood_terms(self) -> Floats:
        """The two sums of a regression that tells how much more alike near days are than far."""
        follows = np.diff(_keys(self._days), prepend=-DAYS_PER_UNIT) < self._near
        excess = self.sums.with_previous(follows).mean() - self.likeness.concentration
        far = np.where(np.isnan(excess), 0, 1 - self.share_near)
        weight = far * self.likeness.weight
        return np.array([weight * np.nan_to_num(excess), weight * far])


def a_week_apart(days: Blocks) -> Blocks:
    """Each month's first day, the first that is a week later, and so on."""
    week_later = _first_after(days, WEEK)
    kept, chosen = np.zeros(len(days.unit), np.bool_), run_starts(days.unit)[:-1]
    while len(chosen):
        kept[chosen] = True
        later = week_later[chosen]
        chosen = later[np.append(days.unit, -1)[later] == days.unit[chosen]]
    return days.only(kept)


def _keys(days: Blocks) -> Integers:
    return days.unit * DAYS_PER_UNIT + days.label


def _first_after(days: Blocks, lag: int) -> Integers:
    """For each day: the first block that is so many days later, or of the next unit."""
    keys = _keys(days)
    return np.searchsorted(keys, keys + lag)


class SliceMonths:
    def __init__(
        self, months: Periods, day: Integers, rows: NDArray[np.bool_], measure: Measure
    ) -> None:
        log, unit = months.log, months.unit_of_row
        self.streams = np.bincount(unit[rows], log.plays[rows], len(months))
        self.scored = scored = np.flatnonzero(rows & measure.scorable[log.item])
        own_unit, item, plays = unit[scored], log.item[scored], log.plays[scored]
        days, sessions = (
            Blocks(own_unit, block[scored], item, plays, len(months))
            for block in (day, log.session)
        )
        seeds = months.user_seed
        self.scorable_streams = days.streams
        self.days = Days(days, measure, seeds)
        self.weeks = Days(a_week_apart(days), measure, seeds, near=2 * WEEK)
        with_pairs = sessions.by_unit(1.0 * (sessions.dated & (sessions.size > 1)))
        sums = sessions.sums(measure.vectors)
        repeats = sessions.sums(measure.repeats).within() if measure.repeats else None
        self.sessions = _likeness(with_pairs, sums.within(), repeats, sums)


def _likeness(
    weight: Floats, pairs: PairSums, same_item: PairSums | None, sums: BlockSums
) -> Likeness:
    repeats = same_item.mean() if same_item else np.zeros(len(weight))
    return Likeness(np.maximum(weight, 0), pairs.mean(), repeats, sums.mean_square())
