"""Any two slices of a user's listening, compared as organic and programmed are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earspan.measures.arrays import Columns
from earspan.measures.breadth import BREADTH_SIGN, Measure
from earspan.measures.channel_gap import compare_by
from earspan.measures.comparisons import mean_difference, share_greater
from earspan.measures.equal_size import Streams
from earspan.measures.log import Grain, Periods

SCORES = {
    "organic": "baseline",
    "programmed": "compared",
    "raw_organic": "raw_baseline",
    "raw_programmed": "raw_compared",
    "sample_size": "sample_size",
}


@dataclass(frozen=True)
class Contrast:
    level: str
    baseline: str
    compared: str
    in_baseline: NDArray[np.bool_]  # per context
    in_compared: NDArray[np.bool_]
    grain: Grain = "all"


def contrasts(contexts: pd.DataFrame) -> list[Contrast]:
    """Those that these contexts allow. Each has a `name`, a `channel` and a `kind`."""
    return [
        contrast
        for contrast in _every_contrast(contexts)
        if contrast.in_baseline.any() and (contrast.in_compared & ~contrast.in_baseline).any()
    ]


def _every_contrast(contexts: pd.DataFrame) -> Iterator[Contrast]:
    def having(column: str, value: str) -> NDArray[np.bool_]:
        return contexts[column].isin([value]).to_numpy()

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
        yield Contrast("context", "organic", name, organic & ~own, own)


def compare_slices(
    periods: Periods, contrast: Contrast, measures: Sequence[Measure], min_streams: int
) -> Iterator[Columns]:
    """For each measure: both slices' scores in every unit, sampled and raw, or NaN if left out."""
    log, unit = periods.log, periods.unit_of_row
    # A total is only of interest if there is enough in it besides the baseline.
    added = log.plays * (contrast.in_compared & ~contrast.in_baseline)[log.context]
    enough = [
        np.bincount(unit, added * measure.scorable[log.item], len(periods)) >= min_streams
        for measure in measures
    ]
    takes_part = np.logical_or.reduce(enough)[unit]
    first, second = (
        np.flatnonzero(member[log.context] & takes_part)
        for member in (contrast.in_baseline, contrast.in_compared)
    )
    rows = np.concatenate([first, second])
    side = np.repeat([0, 1], [len(first), len(second)])
    order = np.argsort(unit[rows], kind="stable")
    rows, side = rows[order], side[order]
    streams = Streams(
        unit[rows], side, log.session[rows], log.time[rows], log.plays[rows], log.user_seed[rows]
    )
    found = compare_by(measures, streams, log.item[rows], min_streams)
    for compared, has_enough in zip(found, enough, strict=True):
        every_unit = compared[has_enough[compared.index]].reindex(range(len(periods)))
        yield {name: every_unit[own].to_numpy(np.float64) for own, name in SCORES.items()}


def contrast_summary(scores: Columns, measure: str, min_users: int) -> dict[str, float] | None:
    """None if too few users are compared."""
    compared = ~np.isnan(scores["sample_size"])
    if compared.sum() < min_users:
        return None
    kept = {name: column[compared] for name, column in scores.items()}
    sign = BREADTH_SIGN[measure]
    sampled = sign * kept["baseline"], sign * kept["compared"]
    raw = sign * kept["raw_baseline"], sign * kept["raw_compared"]
    return {
        "users": compared.sum(),
        "users_left_out": (~compared).sum(),
        "median_sample_size": float(np.median(kept["sample_size"])),
        "baseline_mean": kept["baseline"].mean(),
        "compared_mean": kept["compared"].mean(),
        **mean_difference(*sampled).named("gap"),
        **share_greater(*sampled).named("share"),
        "raw_gap": mean_difference(*raw).value,
        "raw_share": share_greater(*raw).value,
    }
