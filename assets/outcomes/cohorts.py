"""Who is at risk on as_of, how broadly they listened before it, and what became of them."""

from functools import partial

import numpy as np
import pandas as pd

from earspan.assets.core.asset import asset, complete_months
from earspan.assets.core.build import Build
from earspan.assets.embeddings import early
from earspan.measures.arrays import Columns
from earspan.measures.breadth import Measure, breadth_measures, concentrations
from earspan.measures.listeners import by_user
from earspan.measures.space import Space
from earspan.sql import files
from earspan.sql.outcomes.tables import BASES, OUTCOME_WINDOW, USER_OUTCOMES
from earspan.store import catalogue
from earspan.store.database import records, set_variables
from earspan.store.shards import Shard
from earspan.store.spans import EVERYTHING, Span


def _covered(build: Build) -> Span:
    """By default the cut-off follows the log's end, so in a long log it moves once a month."""
    return complete_months(build) if build.settings.outcomes.as_of == "latest" else EVERYTHING


@asset(
    *(USER_OUTCOMES, OUTCOME_WINDOW),
    reads=(*early.READS, "subscriptions", "source_notes"),
    inputs=("subscriptions",),
    settings=(*early.SETTINGS, "outcomes", "comparisons.min_streams"),
    covers=_covered,
)
def user_outcomes(build: Build) -> None:
    listening = build.listening()
    build.temporary("covered_days", listening.query("outcomes/covered_days"))
    build.temporary("cut_off", files.query("outcomes/window"))
    for window in records(build.db, "FROM cut_off"):  # none, if the events have no times
        before = Span.before(window["as_of"])
        # Anew, since later days must have no say in which of the earlier ones count.
        build.temporary("covered_days", build.listening(before).query("outcomes/covered_days"))
        vectors = early.vectors_before(build, before, "outcomes")
        _measure_lookback(
            build, before.within(Span(window["lookback_start"])), before, vectors.query
        )
        set_variables(build.db, no_early_vectors=vectors.reason)
        row = "SELECT *, getvariable('no_early_vectors') AS no_early_vectors FROM cut_off"
        build.append(OUTCOME_WINDOW, row)
        build.append(USER_OUTCOMES, listening.query("outcomes/user_outcomes"))


def _measure_lookback(build: Build, lookback: Span, before: Span, vectors: str) -> None:
    """Make the temporary table `lookback_breadth`."""
    vocabulary = early.vocabulary(build, build.listening(before))
    weights = catalogue.tag_weights(build.db, vocabulary=vocabulary)
    measures = breadth_measures(weights, Space(catalogue.item_vectors(build.db, vectors=vectors)))
    score = partial(_score, measures, build.settings.comparisons.min_streams)
    columns = (f"{c} DOUBLE" for measure in measures for c in _columns(measure))
    build.db.execute(f"CREATE TEMP TABLE lookback_breadth (user_id VARCHAR, {', '.join(columns)})")
    for users in build.listening(lookback).map(score, "measuring the lookback"):
        if len(users):
            build.db.append("lookback_breadth", build.events.named(users), by_name=True)


def _columns(measure: Measure) -> tuple[str, str, str]:
    basis = BASES[measure.name]
    return measure.name, f"{basis}_concentration", f"{basis}_plays"


def _score(measures: list[Measure], fewest: int, shard: Shard) -> pd.DataFrame:
    log = shard.log().as_one_month()
    users, plays = by_user(log.user, log.item, log.plays, len(measures[0].scorable))
    found: Columns = {}
    for measure in measures:
        scorable = plays @ measure.scorable
        across_days = concentrations(log, measure).reindex(users).to_numpy()
        scores = np.where(scorable >= fewest, [measure.score(plays), across_days], np.nan)
        found.update(zip(_columns(measure), (*scores, scorable), strict=True))
    return pd.DataFrame(found, index=users)
