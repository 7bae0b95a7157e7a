"""Channels in depth: by period, by kind, by context, and against the total."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from earspan.assets.step import Build, Step
from earspan.assets.study import READS, Study, first_day
from earspan.measures.breadth import Measure
from earspan.measures.contrasts import Contrast, compare_slices, contrast_summary, contrasts
from earspan.measures.log import Log, Periods
from earspan.sql import writing
from earspan.sql.database import scalar
from earspan.sql.tables.study import CHANNEL_CONTRASTS


def _write(build: Build) -> None:
    if not scalar(build.db, "SELECT count(*) FROM contexts WHERE channel <> 'unknown'"):
        return writing.create(build.db, CHANNEL_CONTRASTS)
    study, settings = Study(build), build.settings.comparisons
    possible = contrasts(study.contexts)
    wanted = list(product(possible, study.measures))
    compare = partial(_compare, possible, study.measures, settings.min_streams)
    shards = study.map_logs(compare, "comparing contexts") if wanted else []
    rows: list[dict[str, object]] = []
    for (contrast, measure), *parts in zip(wanted, *shards, strict=True) if shards else ():
        units = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        rows += _summaries(study, contrast, measure.name, units, settings.min_group_size)
    build.replace(CHANNEL_CONTRASTS, pd.DataFrame(rows))


def _compare(
    possible: list[Contrast], measures: list[Measure], min_streams: int, log: Log
) -> list[dict[str, Any]]:
    by_grain = {grain: Periods(log, grain) for grain in {contrast.grain for contrast in possible}}
    results = []
    for contrast in possible:
        periods = by_grain[contrast.grain]
        for scores in compare_slices(periods, contrast, measures, min_streams):
            results.append({"user": periods.user, "period": periods.period, **scores})
    return results


def _summaries(
    study: Study, contrast: Contrast, measure: str, units: dict[str, Any], min_users: int
) -> Iterator[dict[str, object]]:
    grain = contrast.grain
    for period in np.unique(units["period"]).tolist():
        labels = {
            "measure": measure,
            "level": contrast.level,
            "baseline": contrast.baseline,
            "compared": contrast.compared,
            "grain": grain,
            "first_day": None if grain == "all" else first_day(grain, period),
            "complete": None if grain == "all" else study.is_complete(grain, period),
        }
        in_period = np.flatnonzero(units["period"] == period)
        for segment, places in study.segments.split(units["user"][in_period]):
            scores = {name: column[in_period[places]] for name, column in units.items()}
            if summary := contrast_summary(scores, measure, min_users):
                yield {**segment, **labels, **summary}


GROUPS = {"channels": (Step((CHANNEL_CONTRASTS,), _write, reads=(*READS, "contexts")),)}
