"""Whether users keep their rank in breadth over a year, and through which contexts they move."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from earspan.assets.core.asset import LISTENING, asset, complete_months
from earspan.assets.core.build import Build
from earspan.assets.core.study import READS, SETTINGS, Study, first_day
from earspan.measures.arrays import Floats
from earspan.measures.breadth import Measure
from earspan.measures.halves import Halves, Scores, halved
from earspan.measures.log import PERIODS_PER_YEAR, Grain, Log, Periods
from earspan.measures.ranks import transitions
from earspan.measures.shifts import changes, shift_summaries, source_plays, sources
from earspan.measures.stability import stability_summary
from earspan.settings.comparisons import Comparisons
from earspan.sql.stability.tables import (
    CONTEXT_SHIFTS,
    PERIODS,
    STABILITY,
    STABILITY_DETAILS,
    STABILITY_TRANSITIONS,
)

TABLES = (STABILITY, STABILITY_TRANSITIONS, STABILITY_DETAILS, CONTEXT_SHIFTS)
# Each with the name of its table.
Rows = Iterator[tuple[str, dict[str, object]]]
MARK_REPORTED = """UPDATE stability SET reported = year = (
    SELECT year FROM stability
    ORDER BY users >= getvariable('comparisons_min_group_size') DESC, complete DESC, year DESC
    LIMIT 1)"""


@asset(PERIODS, reads=("interactions",), settings=LISTENING)
def periods(build: Build) -> None:
    events = build.events
    rows = (
        (
            grain,
            span.first,
            events.count(span),
            len(build.listening(span).users),
            events.is_complete(span),
        )
        for grain in ("month", "year")
        for span in events.periods(grain)
    )
    build.append(PERIODS, pd.DataFrame(rows, columns=[column.name for column in PERIODS.columns]))


@asset(*TABLES, reads=READS, settings=SETTINGS, covers=complete_months)
def stability(build: Build) -> None:
    found: dict[str, list[dict[str, object]]] = {table.name: [] for table in TABLES}
    if len(build.events.periods("year")) > 1:
        for name, row in _rows(Study(build), build.settings.comparisons):
            found[name].append(row)
    for table in TABLES:
        build.append(table, pd.DataFrame(found[table.name]))
    build.db.execute(MARK_REPORTED)


def _rows(study: Study, settings: Comparisons) -> Rows:
    shards = study.map_logs(partial(_score, study.measures, len(study.contexts)), "halving periods")
    for grain, measure in ((g, m.name) for g in PERIODS_PER_YEAR for m in study.measures):
        scores = Scores.joined([by_grain[grain][measure] for by_grain, _ in shards])
        yield from _stability(study, settings, grain, measure, scores)
        if measure == "gs_score":
            percentiles = scores.as_percentiles()
            yield from _stability(study, settings, grain, "diversity_percentile", percentiles)
        if grain == "year":
            plays = np.concatenate([source_plays(own, study.contexts) for _, own in shards])
            yield from _shifts(study, settings, measure, scores.as_percentiles(), plays)


def _score(
    measures: list[Measure], contexts: int, log: Log
) -> tuple[dict[Grain, dict[str, Scores]], Floats]:
    halves = {grain: Halves(Periods(log, grain), lag) for grain, lag in PERIODS_PER_YEAR.items()}
    scores = {grain: own.scores(measures) for grain, own in halves.items()}
    return scores, halves["year"].context_plays(contexts)


def _stability(
    study: Study, settings: Comparisons, grain: Grain, measure: str, scores: Scores
) -> Rows:
    lag, fewest = PERIODS_PER_YEAR[grain], settings.min_group_size
    for period, *rows in scores.pairs(lag, settings.min_streams):
        earlier, later = map(scores.rows, rows)
        everyone = stability_summary(earlier, later, fewest)
        if not everyone:
            continue
        began = first_day(grain, period)
        labels = {"measure": measure, "grain": grain, "first_day": began, "year": began.year}
        labels["complete"] = study.is_complete(grain, period, period + lag)
        if grain == "year" and len(earlier.user) >= settings.min_users:
            yield STABILITY.name, {**labels, **everyone, "reported": False}
            cells = transitions(earlier.breadth, later.breadth)
            for cell in cells.itertuples(index=False):
                yield (
                    STABILITY_TRANSITIONS.name,
                    labels | dict(zip(cells.columns, cell, strict=True)),
                )
        for segment, places in study.segments.split(earlier.user):
            summary = (
                everyone
                if len(places) == len(earlier.user)
                else stability_summary(earlier.rows(places), later.rows(places), fewest)
            )
            if summary:
                yield STABILITY_DETAILS.name, {**segment, **labels, **summary}


def _shifts(
    study: Study, settings: Comparisons, measure: str, percentiles: Scores, plays: Floats
) -> Rows:
    names = list(sources(study.contexts))
    for period, *rows in percentiles.pairs(1, settings.min_streams):
        labels = {
            "measure": measure,
            "year": first_day("year", period).year,
            "complete": study.is_complete("year", period, period + 1),
        }
        rows = [own[halved(*map(percentiles.rows, rows))] for own in rows]
        earlier, later = map(percentiles.rows, rows)
        by_year = np.stack([plays[own] for own in rows], axis=2)
        of_users = changes(earlier, later), later.breadth - earlier.breadth, by_year
        for segment, places in study.segments.split(earlier.user):
            change, raw_change, heard = (own[places] for own in of_users)
            for source, found in shift_summaries(
                change, raw_change, heard, settings.min_group_size
            ):
                level, name = names[source]
                row = {**segment, **labels, "level": level, "source": name, **found}
                yield CONTEXT_SHIFTS.name, row
