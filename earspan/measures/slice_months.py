"""One slice of the listening, such as a channel, in each month of each user."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from earspan.measures.arrays import Floats, Integers, compiled, ratio, run_starts
from earspan.measures.breadth import Measure
from earspan.measures.day_samples import DaySample
from earspan.measures.log import Grain, Periods
from earspan.measures.pair_sums import Blocks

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
        weight, mean = np.maximum(days.count - 1, 0), self.sums.across().mean()
        repeats = days.sums(measure.repeats).across().mean() if measure.repeats else 0 * weight
        self.likeness = Likeness(weight, mean, repeats, self.sums.mean_square())

    @cached_property
    def sample(self) -> DaySample:
        return DaySample(self._days, self._seeds)

    @cached_property
    def share_near(self) -> Floats:
        days, so_far = self._days, self._days.size.cumsum()
        last_near = np.searchsorted(_keys(days), _keys(days) + self._near) - 1
        near = 2 * days.by_unit(days.size * (so_far[last_near] - so_far))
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
    return days.only(_spaced(_keys(days)))


@compiled
def _spaced(keys: Integers) -> NDArray[np.bool_]:
    kept, last = np.zeros(len(keys), np.bool_), -DAYS_PER_UNIT
    for place, key in enumerate(keys):
        if key >= last + WEEK:
            kept[place], last = True, key
    return kept


def _keys(days: Blocks) -> Integers:
    return days.unit * DAYS_PER_UNIT + days.label


class Runs:
    """Streams in runs of one day, session and context. A slice has all of a run or none of it."""

    def __init__(self, months: Periods, measure: Measure) -> None:
        self.months, self.measure, log = months, measure, months.log
        labels = months.unit_of_row, log.listening_days(), log.session, log.context
        starts = run_starts(*labels)
        self.month, self.day, self.session, self.context = (own[starts[:-1]] for own in labels)
        self.streams = np.add.reduceat(log.plays, starts[:-1])
        number, plays = np.arange(len(self.month)), log.plays * measure.scorable[log.item]
        self.blocks = Blocks(number, self.session, log.item, plays, len(number), starts)
        self.terms = _session_terms(self.blocks, measure)


class SliceMonths:
    def __init__(self, runs: Runs, contexts: frozenset[int]) -> None:
        self._runs, self._months = runs, len(runs.months)
        in_slice = np.isin(np.arange(runs.context.max(initial=0) + 1), [*contexts])[runs.context]
        self._scored = own = np.flatnonzero(in_slice & (runs.blocks.size > 0))
        month, size = runs.month[own], runs.blocks.size[own].astype(np.int64)
        outline = Blocks(month, runs.day[own], own, size, self._months)
        # All streams, and the scorable ones.
        self.streams = np.bincount(runs.month, runs.streams * in_slice), outline.streams
        # Most months have one day at most, and so no pair to sum or sample.
        paired, seeds = own[outline.count[month] > 1], runs.months.user_seed
        days = runs.blocks.regrouped(paired, runs.month, runs.day, self._months)
        self.days = Days(days, runs.measure, seeds)
        self.weeks = Days(a_week_apart(days), runs.measure, seeds, near=2 * WEEK)
        self.sessions = self._sessions()
        self._raw: dict[Grain, Floats] = {}

    def raw_scores(self, grain: Grain, group: Integers, wanted: NDArray[np.bool_]) -> Floats:
        """From all streams of each wanted group of months, and NaN for the others."""
        runs, of_runs = self._runs, group[self._runs.month]
        known = self._raw.setdefault(grain, np.full(len(wanted), np.nan))
        chosen = self._scored[(wanted & np.isnan(known))[of_runs[self._scored]]]
        new = runs.blocks.regrouped(chosen, of_runs, of_runs, len(wanted))
        shape = len(new.unit), len(runs.measure.scorable)
        plays = csr_array((1.0 * new.plays, new.item, new.starts), shape)
        known[new.unit] = runs.measure.score(plays)
        return np.where(wanted, known, np.nan)

    def _sessions(self) -> Likeness:
        """Most sessions are one run, whose terms serve every slice."""
        runs, own = self._runs, self._scored
        lengths = np.diff(run_starts(runs.month[own], runs.session[own]))
        mixed = (lengths > 1).repeat(lengths) & runs.blocks.dated[own]
        joined = runs.blocks.regrouped(own[mixed], runs.month, runs.session, self._months)
        alone, month = own[~mixed], runs.month[own[~mixed]]
        weight, products, repeats, pairs, squares = (
            np.bincount(month, of_runs[alone], self._months) + rest
            for of_runs, rest in zip(runs.terms, _session_terms(joined, runs.measure), strict=True)
        )
        mean_square = ratio(squares, self.streams[1])
        return Likeness(weight, ratio(products, pairs), ratio(repeats, pairs), mean_square)


def _session_terms(sessions: Blocks, measure: Measure) -> tuple[Floats, ...]:
    """By unit: its sessions with a pair, their products, repeats and pairs, and all squares."""
    sums = sessions.sums(measure.vectors)
    products, pairs = sums.within()
    repeats = sessions.sums(measure.repeats).within().products if measure.repeats else 0 * pairs
    with_pairs = sessions.by_unit(1.0 * (sessions.dated & (sessions.size > 1)))
    return with_pairs, products, repeats, pairs, sums.squares
