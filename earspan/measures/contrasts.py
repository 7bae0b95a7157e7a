"""Two slices of each user's listening, such as organic and programmed, compared month by month."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from earspan.measures.arrays import Floats, Integers, ratio, run_numbers, run_starts
from earspan.measures.breadth import Measure
from earspan.measures.log import PERIODS_PER_YEAR, UNDATED, Grain, Log, Periods
from earspan.measures.pair_sums import Vectors, weighted_means
from earspan.measures.slice_months import Runs, SliceMonths

SIDES = ("baseline", "compared")
# The numbers of a slice's contexts.
Contexts = frozenset[int]
# In the order of the contrasts, a slice that has gone is seldom needed again.
SLICES_KEPT = 3


@dataclass(frozen=True)
class Contrast:
    level: str
    baseline: str
    compared: str
    in_baseline: Contexts
    in_compared: Contexts
    grain: Grain = "all"


def contrasts(contexts: pd.DataFrame) -> list[Contrast]:
    """Those that these contexts allow. Each has a `name`, a `channel` and a `kind`."""
    return [c for c in _every_contrast(contexts) if c.in_baseline and c.in_compared - c.in_baseline]


def _every_contrast(contexts: pd.DataFrame) -> Iterator[Contrast]:
    def having(column: str, value: str) -> Contexts:
        return frozenset(np.flatnonzero(contexts[column].isin([value])).tolist())

    organic, programmed = having("channel", "organic"), having("channel", "programmed")
    algorithmic, editorial = having("kind", "algorithmic"), having("kind", "editorial")
    for grain in ("all", "year", "month"):
        yield Contrast("channel", "organic", "programmed", organic, programmed, grain)
    yield Contrast("kind", "organic", "algorithmic", organic, algorithmic)
    yield Contrast("kind", "organic", "editorial", organic, editorial)
    yield Contrast("kind", "editorial", "algorithmic", editorial, algorithmic)
    yield Contrast("total", "organic", "total", organic, organic | programmed)
    for name in contexts["name"].dropna():
        own = having("name", name)
        yield Contrast("context", "organic", name, organic - own, own)


class Comparison:
    """Of a shard's users by one measure. What contrasts share is worked out once."""

    def __init__(self, log: Log, measure: Measure, min_streams: int) -> None:
        self._months, self._min_streams = Periods(log, "month", with_undated=True), min_streams
        # Caches of methods would form a cycle, and keep each shard in memory long after its turn.
        self._slice = lru_cache(SLICES_KEPT)(partial(SliceMonths, Runs(self._months, measure)))
        dated = 1.0 * (self._months.period != UNDATED)
        self._by_month = lru_cache(1)(partial(_by_month, measure.vectors, dated))

    def users(self, contrast: Contrast) -> pd.DataFrame:
        """A row for each user and period with enough streams in both slices.

        Columns that start with days_, weeks_ or sessions_ are concentrations: across days, across
        days a week apart, and within sessions. They are NaN if no month has pairs in both slices,
        and the raw scores are NaN where those across days are.
        """
        slices = self._slice(contrast.in_baseline), self._slice(contrast.in_compared)
        period, firsts, group = self._groups(contrast.grain)
        means, sums = self._by_month(*slices)
        columns = {name: np.add.reduceat(own, firsts) for name, own in sums.items()}
        for name, (weight, own) in means.items():
            paired = np.flatnonzero(weight > 0)
            columns[name] = weighted_means(group[paired], weight[paired], own[paired], len(firsts))

        # A total is only of interest if there is enough in it besides the baseline.
        shared = bool(contrast.in_baseline & contrast.in_compared)
        streams, scorable = np.add.reduceat(np.stack([own.streams for own in slices], 1), firsts, 2)
        heard, scored = (
            np.minimum(first, second - shared * first) >= self._min_streams
            for first, second in (streams, scorable)
        )
        compared = scored & ~np.isnan(columns["days_baseline"])
        for side, part, count in zip(SIDES, slices, scorable, strict=True):
            columns[f"{side}_streams"] = count
            columns[f"raw_{side}"] = part.raw_scores(contrast.grain, group, compared)
        rows = np.flatnonzero(heard & (period != UNDATED))
        columns = {name: np.where(scored[rows], own[rows], np.nan) for name, own in columns.items()}
        for side, coverage in zip(SIDES, ratio(scorable, streams), strict=True):
            columns[f"{side}_coverage"] = coverage[rows]
        labels = {"user": self._months.user[firsts[rows]], "period": period[rows]}
        return pd.DataFrame(columns | labels)

    def _groups(self, grain: Grain) -> tuple[Integers, Integers, Integers]:
        """Each user's periods and their first months, and which of them each month is in."""
        period = self._months.period * PERIODS_PER_YEAR.get(grain, 0) // 12
        starts = run_starts(self._months.user, period)
        return period[starts[:-1]], starts[:-1], run_numbers(starts)


def _by_month(
    vectors: Vectors, dated: Floats, first: SliceMonths, second: SliceMonths
) -> tuple[dict[str, tuple[Floats, Floats]], dict[str, Floats]]:
    """For each user's month: weights and values to average, and values to add up."""
    weight, *within = first.sessions.against(second.sessions)
    means = {f"sessions_{side}": (weight, own) for side, own in zip(SIDES, within, strict=True)}
    sums: dict[str, Floats] = {}
    for name in ("weeks", "days"):
        ours, theirs = getattr(first, name), getattr(second, name)
        weight, *whole = ours.likeness.against(theirs.likeness)
        size, *sampled = ours.sample.against(theirs.sample, vectors)
        sums[f"{name}_sample_size"] = size.astype(np.float64)
        for side, own, sample in zip(SIDES, whole, sampled, strict=True):
            means |= {f"{name}_{side}": (weight, own), f"{name}_{side}_sample": (weight, sample)}
        means[f"{name}_nearer"] = weight, theirs.share_near - ours.share_near
        sums[f"{name}_mood"], sums[f"{name}_mood_scale"] = ours.mood_terms + theirs.mood_terms
    means["dated"] = weight, dated
    return means, sums
