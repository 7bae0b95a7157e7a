"""Who is at risk on as_of, how broadly they listened before it, and what became of them."""

from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from earspan.assets import cut_off, graph
from earspan.assets.shard_files import read_log
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.measures.arrays import Columns
from earspan.measures.breadth import Measure, breadth_measures, concentrations
from earspan.measures.listeners import by_user
from earspan.sql import files, writing
from earspan.sql.database import records, set_variables
from earspan.sql.tables.outcomes import BASES, OUTCOME_WINDOW, USER_OUTCOMES


def _write(build: Build) -> None:
    writing.create(build.db, OUTCOME_WINDOW)
    writing.create(build.db, USER_OUTCOMES)
    build.temporary("covered_days", "outcomes/covered_days")
    build.temporary("cut_off", "outcomes/window")
    for window in records(build.db, "FROM cut_off"):  # none, if the events have no times
        shards = Shards(build)
        with cut_off.before(build, window["as_of"]) as no_early_vectors:
            # Anew, since later days must have no say in which of the earlier ones count.
            build.temporary("covered_days", "outcomes/covered_days")
            _measure_lookback(shards, window["lookback_start"], window["as_of"])
        set_variables(build.db, no_early_vectors=no_early_vectors)
        row = "SELECT *, getvariable('no_early_vectors') AS no_early_vectors FROM cut_off"
        writing.append(build.db, OUTCOME_WINDOW, row)
        writing.append(build.db, USER_OUTCOMES, files.query(USER_OUTCOMES.name))


def _measure_lookback(shards: Shards, first_day: date, as_of: date) -> None:
    """Make the temporary table `lookback_breadth`, with the tags and vectors that are visible."""
    build = shards.build
    shards.temporary("item_index")
    catalogue = graph.Catalogue.load(build)
    measures = breadth_measures(catalogue.weights, catalogue.space)
    first, end = ((day - date(1970, 1, 1)).days for day in (first_day, as_of))
    score = partial(_score, measures, max(0, first), end, build.settings.comparisons.min_streams)
    columns = (f"{c} DOUBLE" for measure in measures for c in _columns(measure))
    build.db.execute(f"CREATE TEMP TABLE lookback_breadth (user_id VARCHAR, {', '.join(columns)})")
    for users in shards.map(score, "measuring the lookback"):
        if len(users):
            build.db.append("lookback_breadth", shards.named(users), by_name=True)


def _columns(measure: Measure) -> tuple[str, str, str]:
    basis = BASES[measure.name]
    return measure.name, f"{basis}_concentration", f"{basis}_plays"


def _score(measures: list[Measure], first: int, end: int, fewest: int, file: Path) -> pd.DataFrame:
    log = read_log(file)
    log = log.rows((log.day >= first) & (log.day < end)).as_one_month()
    users, plays = by_user(log.user, log.item, log.plays, len(measures[0].scorable))
    found: Columns = {}
    for measure in measures:
        scorable = plays @ measure.scorable
        across_days = concentrations(log, measure).reindex(users).to_numpy()
        scores = np.where(scorable >= fewest, [measure.score(plays), across_days], np.nan)
        found.update(zip(_columns(measure), (*scores, scorable), strict=True))
    return pd.DataFrame(found, index=users)


_READS = (*cut_off.READS, "subscriptions", "rejected_rows", "source_notes")
GROUPS = {"outcomes": (Step((USER_OUTCOMES, OUTCOME_WINDOW), _write, reads=_READS),)}
