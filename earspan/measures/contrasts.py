"""Two slices of each user's listening, such as organic and programmed, compared month by month."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from earspan.measures.arrays import Floats, Integers, ratio, run_numbers, run_starts
from earspan.measures.breadth import Measure
from earspan.measures.log import PERIODS_PER_YEAR, UNDATED, Grain, Log, Periods
from earspan.measures.pair_sums import weighted_means
from earspan.measures.slice_months import Runs, SliceMonths

SIDES = ("baseline", "compared")
# The numbers of a slice's contexts.
Contexts = frozenset[int]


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
        self._runs = Runs(self._months, measure)
        self._slice, self._by_month = cache(self._new_slice), cache(self._new_months)

    def users(self, contrast: Contrast) -> pd.DataFrame:
        """A row for each user and period with enough streams in both slices.

        Columns that start with days_, weeks_ or sessions_ are concentrations: across days, across
        days a week apart, and within sessions. They are NaN if no month has pairs in both slices.
        So are the raw scores, without pairs across days.
        """
        months, both = self._months, (contrast.in_baseline, contrast.in_compared)
        period, group = self._groups(contrast.grain)
        firsts = run_starts(group)[:-1]

        def total(monthly: Floats) -> Floats:
            return np.bincount(group, monthly).astype(np.float64)

        means, sums = self._by_month(*both)
        columns = {name: total(own) for name, own in sums.items()}
        for name, (weight, own) in means.items():
            paired = np.flatnonzero(weight > 0)
            columns[name] = weighted_means(group[paired], weight[paired], own[paired], len(firsts))

        # A total is only of interest if there is enough in it besides the baseline.
        shared = bool(contrast.in_baseline & contrast.in_compared)
        slices = [*map(self._slice, both)]
        streams, scorable = (
            np.array([total(getattr(own, name)) for own in slices])
            for name in ("streams", "scorable_streams")
        )
        heard, scored = (
            np.minimum(first, second - shared * first) >= self._min_streams
            for first, second in (streams, scorable)
        )
        compared = scored & ~np.isnan(columns["days_baseline"])
        for side, own, count in zip(SIDES, slices, scorable, strict=True):
            columns |= {f"{side}_streams": count, f"raw_{side}": self._raw(own, group, compared)}
        columns = {name: np.where(scored, own, np.nan) for name, own in columns.items()}
        for side, coverage in zip(SIDES, ratio(scorable, streams), strict=True):
            columns[f"{side}_coverage"] = coverage
        users = pd.DataFrame({**columns, "user": months.user[firsts], "period": period[firsts]})
        return users.iloc[np.flatnonzero(heard & (period[firsts] != UNDATED))]

    def _groups(self, grain: Grain) -> tuple[Integers, Integers]:
        """For each user's month: its period, and a number for that user and period."""
        period = self._months.period * PERIODS_PER_YEAR.get(grain, 0) // 12
        return period, run_numbers(run_starts(self._months.user, period))

    def _new_slice(self, contexts: Contexts) -> SliceMonths:
        return SliceMonths(self._runs, np.isin(self._runs.context, [*contexts], kind="table"))

    def _raw(self, own: SliceMonths, group: Integers, wanted: NDArray[np.bool_]) -> Floats:
        runs, of_runs = self._runs, group[self._runs.month]
        chosen = own.scored[wanted[of_runs[own.scored]]]
        whole = runs.blocks.regrouped(chosen, of_runs, of_runs, len(wanted))
        shape = len(whole.unit), len(runs.measure.scorable)
        scores = np.full(len(wanted), np.nan)
        scores[whole.unit] = runs.measure.score(
            csr_array((1.0 * whole.plays, whole.item, whole.starts), shape)
        )
        return scores

    def _new_months(
        self, *both: Contexts
    ) -> tuple[dict[str, tuple[Floats, Floats]], dict[str, Floats]]:
        """For each user's month: weights and values to average, and values to add up."""
        first, second = map(self._slice, both)
        weight, *within = first.sessions.against(second.sessions)
        means = {f"sessions_{side}": (weight, own) for side, own in zip(SIDES, within, strict=True)}
        sums: dict[str, Floats] = {}
        for name, ours, theirs in (
            ("weeks", first.weeks, second.weeks),
            ("days", first.days, second.days),
        ):
            weight, *whole = ours.likeness.against(theirs.likeness)
            size, *sampled = ours.sample.against(theirs.sample, self._runs.measure.vectors)
            sums[f"{name}_sample_size"] = size.astype(np.float64)
            for side, own, sample in zip(SIDES, whole, sampled, strict=True):
                means |= {
                    f"{name}_{side}": (weight, own),
                    f"{name}_{side}_sample": (weight, sample),
                }
            means[f"{name}_nearer"] = weight, theirs.share_near - ours.share_near
            sums[f"{name}_mood"], sums[f"{name}_mood_scale"] = ours.mood_terms + theirs.mood_terms
        means["dated"] = weight, 1.0 * (self._months.period != UNDATED)
        return means, sums
