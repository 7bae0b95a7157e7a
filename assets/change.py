"""How much users' breadth changes in a year, and through which contexts."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from earspan.assets.step import Build, Step
from earspan.assets.study import READS, Study, first_day
from earspan.measures.arrays import Floats
from earspan.measures.breadth import Measure
from earspan.measures.halves import Halves, Scores
from earspan.measures.log import PERIODS_PER_YEAR, Grain, Log, Periods
from earspan.measures.shifts import shift_summaries, source_shares, sources
from earspan.measures.stability import stability_summary
from earspan.settings.comparisons import Comparisons
from earspan.sql import writing
from earspan.sql.database import scalar
from earspan.sql.tables.stability import CONTEXT_SHIFTS, STABILITY_DETAILS

Rows = Iterator[dict[str, object]]


def _write(build: Build) -> None:
    writing.create(build.db, STABILITY_DETAILS)
    writing.create(build.db, CONTEXT_SHIFTS)
    if scalar(build.db, "SELECT count(*) FROM periods WHERE grain = 'year'") < 2:
        return
    study, settings = Study(build), build.settings.comparisons
    score = partial(_score, study.measures, len(study.contexts))
    shards = study.map_logs(score, "halving sessions")
    if not shards:
        return
    shares = source_shares(np.concatenate([plays for _, plays in shards]), study.contexts)
    for grain, measure in ((g, m.name) for g in PERIODS_PER_YEAR for m in study.measures):
        scores = Scores.joined([by_grain[grain][measure] for by_grain, _ in shards])
        rows = [*_stability(study, settings, grain, measure, scores)]
        if measure == "gs_score":
            percentiles = scores.as_percentiles()
            rows += _stability(study, settings, grain, "diversity_percentile", percentiles)
        writing.append(build.db, STABILITY_DETAILS, pd.DataFrame(rows))
        if grain == "year":
            shifts = _shifts(study, settings, measure, scores.as_percentiles(), shares)
            writing.append(build.db, CONTEXT_SHIFTS, pd.DataFrame(shifts))


def _score(
    measures: list[Measure], contexts: int, log: Log
) -> tuple[dict[Grain, dict[str, Scores]], Floats]:
    halves = {grain: Halves(Periods(log, grain)) for grain in PERIODS_PER_YEAR}
    scores = {grain: own.scores(measures) for grain, own in halves.items()}
    return scores, halves["year"].context_plays(contexts)


def _stability(
    study: Study, settings: Comparisons, grain: Grain, measure: str, scores: Scores
) -> Rows:
    lag = PERIODS_PER_YEAR[grain]
    for period, earlier, later in scores.pairs(lag, settings.min_streams):
        labels = {
            "measure": measure,
            "grain": grain,
            "first_day": first_day(grain, period),
            "complete": study.is_complete(grain, period, period + lag),
        }
        for segment, places in study.segments.split(scores.user[earlier]):
            before, after = scores.breadth[earlier[places]], scores.breadth[later[places]]
            if summary := stability_summary(before, after, settings.min_group_size):
                yield {**segment, **labels, **summary}


def _shifts(
    study: Study, settings: Comparisons, measure: str, percentiles: Scores, shares: Floats
) -> Rows:
    names = list(sources(study.contexts))
    for period, earlier, later in percentiles.pairs(1, settings.min_streams):
        labels = {
            "measure": measure,
            "year": first_day("year", period).year,
            "complete": study.is_complete("year", period, period + 1),
        }
        change = percentiles.breadth[later] - percentiles.breadth[earlier]
        by_year = np.stack([shares[earlier], shares[later]], axis=-1)
        for segment, places in study.segments.split(percentiles.user[earlier]):
            found = shift_summaries(change[places], by_year[places], settings.min_group_size)
            for source, summary in found:
                level, name = names[source]
                yield {**segment, **labels, "level": level, "source": name, **summary}


GROUPS = {"stability": (Step((STABILITY_DETAILS, CONTEXT_SHIFTS), _write, reads=READS),)}
