"""Whether users keep their rank in breadth over time, and through which contexts they move."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import cast

import numpy as np
import pandas as pd

from earspan.assets.core.asset import LISTENING, asset, complete_months
from earspan.assets.core.build import Build
from earspan.assets.core.study import READS, SETTINGS, Grouping, Study, first_day, studies
from earspan.measures.arrays import Floats
from earspan.measures.breadth import Measure
from earspan.measures.halves import Halves, Scores, halved
from earspan.measures.log import PERIODS_PER_YEAR, Grain, Log, Periods
from earspan.measures.ranks import transitions
from earspan.measures.shifts import changes, shift_summaries, source_plays, sources
from earspan.measures.stability import pooled_summary, stability_summary
from earspan.settings.comparisons import Comparisons
from earspan.sql import files
from earspan.sql.stability.tables import (
    CONTEXT_SHIFTS,
    PERIODS,
    STABILITY,
    STABILITY_BY_LAG,
    STABILITY_DETAILS,
    STABILITY_TRANSITIONS,
)
from earspan.store.database import set_variables
from earspan.store.parking import Parked
from earspan.store.spans import longest_grain

TABLES = (STABILITY, STABILITY_TRANSITIONS, STABILITY_DETAILS, STABILITY_BY_LAG, CONTEXT_SHIFTS)
# With the name of its table.
Row = tuple[str, dict[str, object]]
Rows = Iterator[Row]
# Every lag up to the first, and then every so many.
EVERY_LAG_UP_TO, LAG_STEP = 12, 6
# For one lag. More would hardly narrow its interval.
MOST_PAIRS, ENOUGH_USERS = 12, 30_000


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


@asset(*TABLES, reads=READS, settings=(*SETTINGS, "diversity.weeks"), covers=complete_months)
def stability(build: Build) -> None:
    days = [*filter(build.spans[0].holds, build.events.dated_days)]
    if not days:
        return
    longest = cast(Grain | None, longest_grain(days[0], days[-1]))
    weekly = longest == "week" or build.events.wants_weeks(build.settings.diversity.weeks)
    wanted: tuple[Grain, ...] = ("year", "month", "week") if weekly else ("year", "month")
    grains = [grain for grain in wanted if len(build.events.periods(grain)) > 1]
    found = defaultdict(list)
    for study in studies(build) if grains else ():
        for name, row in _rows(build, study, grains, longest):
            found[name].append(row | {"reported": False})
    for table in TABLES:
        build.append(table, pd.DataFrame(found[table.name]))
    set_variables(build.db, longest_grain=longest)
    build.db.execute(files.query("stability/mark_reported"))


def _rows(build: Build, study: Study, grains: list[Grain], longest: Grain | None) -> Rows:
    score = partial(_score, study.measures, study.contexts, grains, longest)
    summarise = partial(_summaries, study.grouping, build.settings.comparisons, longest)
    with study.parked(score, "halving periods") as parked:
        for rows in build.workers.map((summarise, part) for part in parked.items()):
            yield from rows


def _score(
    measures: list[Measure],
    contexts: pd.DataFrame,
    grains: Sequence[Grain],
    longest: Grain | None,
    log: Log,
) -> dict[tuple[Grain, str], tuple[Scores, Floats | None]]:
    """With plays by source, for the longest grain."""
    found: dict[tuple[Grain, str], tuple[Scores, Floats | None]] = {}
    for grain in grains:
        halves, plays = Halves(Periods(log, grain)), None
        if grain == longest:
            plays = source_plays(halves.context_plays(len(contexts)), contexts)
        found |= {(grain, name): (own, plays) for name, own in halves.scores(measures).items()}
    return found


def _summaries(
    grouping: Grouping,
    settings: Comparisons,
    longest: Grain | None,
    part: tuple[tuple[Grain, str], list[Parked]],
) -> list[Row]:
    (grain, measure), shards = part
    by_shard, plays = zip(*(own.value() for own in shards), strict=True)
    scores, rows = Scores.joined([*by_shard]), list[Row]()
    del by_shard
    by_measure, percentiles = {measure: scores}, cache(scores.as_percentiles)
    if measure == "gs_score":
        by_measure["diversity_percentile"] = percentiles()
    for name, own in by_measure.items():
        for lag in sorted({PERIODS_PER_YEAR.get(grain, 0), int(grain == longest)} - {0}):
            rows += _stability(grouping, settings, grain, lag, name, own)
        if grain != "year" and grouping.is_whole:
            rows += _by_lag(grouping, settings, grain, name, own)
    if grain == longest:
        rows += _shifts(grouping, settings, grain, measure, percentiles(), np.concatenate(plays))
    return rows


def _by_lag(
    grouping: Grouping, settings: Comparisons, grain: Grain, measure: str, scores: Scores
) -> Rows:
    periods = np.unique(scores.period).tolist()
    whole = [period for period in periods if grouping.is_complete(grain, period)]
    complete, fewest = len(whole) > 1, settings.min_group_size
    scores = scores.rows(np.flatnonzero(np.isin(scores.period, whole if complete else periods)))
    lags = np.unique(np.subtract.outer(*[whole if complete else periods] * 2))
    for lag in lags[(lags > 0) & ((lags <= EVERY_LAG_UP_TO) | (lags % LAG_STEP == 0))].tolist():
        pairs = [
            rows for _, *rows in scores.pairs(lag, settings.min_streams) if len(rows[0]) >= fewest
        ]
        if not pairs:
            continue
        enough = int(np.ceil(ENOUGH_USERS / np.mean([len(rows[0]) for rows in pairs])))
        chosen = np.linspace(len(pairs) - 1, 0, min(len(pairs), MOST_PAIRS, enough)).round()
        both = ((scores.rows(a), scores.rows(b)) for a, b in (pairs[int(at)] for at in chosen))
        if summary := pooled_summary(both, fewest):
            labels = {"measure": measure, "grain": grain, "lag": lag, "complete": complete}
            yield STABILITY_BY_LAG.name, {**labels, **summary}


def _stability(
    grouping: Grouping, settings: Comparisons, grain: Grain, lag: int, measure: str, scores: Scores
) -> Rows:
    fewest = settings.min_group_size
    for period, *rows in scores.pairs(lag, settings.min_streams):
        earlier, later = map(scores.rows, rows)
        everyone = stability_summary(earlier, later, fewest)
        if not everyone:
            continue
        began = first_day(grain, period)
        labels = {"measure": measure, "grain": grain, "first_day": began, "year": began.year}
        labels |= {"lag": lag, "complete": grouping.is_complete(grain, period, period + lag)}
        if grain == "year" and grouping.is_whole and len(earlier.user) >= settings.min_users:
            yield STABILITY.name, {**labels, **everyone}
            cells = transitions(earlier.breadth, later.breadth)
            for cell in cells.itertuples(index=False):
                yield (
                    STABILITY_TRANSITIONS.name,
                    labels | dict(zip(cells.columns, cell, strict=True)),
                )
        for segment, places in grouping.segments.split(earlier.user):
            summary = (
                everyone
                if len(places) == len(earlier.user)
                else stability_summary(earlier.rows(places), later.rows(places), fewest)
            )
            if summary:
                yield STABILITY_DETAILS.name, {**segment, **labels, **summary}


def _shifts(
    grouping: Grouping,
    settings: Comparisons,
    grain: Grain,
    measure: str,
    percentiles: Scores,
    plays: Floats,
) -> Rows:
    names = list(sources(grouping.contexts))
    for period, *rows in percentiles.pairs(1, settings.min_streams):
        began = first_day(grain, period)
        labels = {"measure": measure, "grain": grain, "first_day": began, "year": began.year}
        labels["complete"] = grouping.is_complete(grain, period, period + 1)
        rows = [own[halved(*map(percentiles.rows, rows))] for own in rows]
        earlier, later = map(percentiles.rows, rows)
        by_period = np.stack([plays[own] for own in rows], axis=2)
        of_users = changes(earlier, later), later.breadth - earlier.breadth, by_period
        for segment, places in grouping.segments.split(earlier.user):
            change, raw_change, heard = (own[places] for own in of_users)
            for source, found in shift_summaries(
                change, raw_change, heard, settings.min_group_size
            ):
                level, name = names[source]
                row = {**segment, **labels, "level": level, "source": name, **found}
                yield CONTEXT_SHIFTS.name, row
