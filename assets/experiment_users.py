"""Each assigned user's listening before and during an experiment."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import pandas as pd

from earspan.assets import cut_off, walks
from earspan.assets.shard_files import read_log
from earspan.assets.shards import Shards
from earspan.assets.step import Build
from earspan.measures.breadth import Measure, breadth_measures
from earspan.measures.experiment_breadth import BREADTH_COLUMNS, COUNTS, halves, user_breadth
from earspan.sql import files
from earspan.sql.database import identifier, scalar


@contextmanager
def early_space(build: Build, first_day: date) -> Iterator[str | None]:
    """Hide the vectors behind those that could be had before this day, so that no arm shapes them.

    Yields the reason if there are none.
    """
    db = build.db
    with cut_off.before(build, first_day) as reason:
        db.execute("CREATE TEMP TABLE early_vectors AS FROM item_embeddings")
    db.execute("ALTER TABLE early_vectors RENAME TO item_embeddings")
    if not scalar(db, "SELECT count(*) FROM item_embeddings"):
        reason = reason or scalar(db, "SELECT reason FROM embedding_space")
    yield reason
    db.execute("DROP TABLE temp.main.item_embeddings")


def before(build: Build, first_day: date) -> pd.DataFrame:
    """By user id, for everyone in the log or in `windows`, with their segment."""
    start = first_day - timedelta(build.settings.experiments.pre_period_days)
    users = _listening(
        build,
        "SELECT user_id, ?::DATE::TIMESTAMPTZ AS seen_from, ?::DATE::TIMESTAMPTZ AS seen_until "
        "FROM (SELECT user_id FROM windows UNION SELECT user_id FROM interactions)",
        start,
        first_day,
    )
    enough = users["embedded_streams"] >= build.settings.comparisons.min_streams
    segment = halves(users["gs_score"].where(enough).to_numpy(), users["streams"].to_numpy())
    return users.add_prefix("pre_").assign(segment=segment)


def during(build: Build, experiment: str) -> pd.DataFrame:
    """By user id, for the observed users of `windows`."""
    period = "FROM windows WHERE experiment = ? AND observed"
    times = (
        "SELECT user_id, experiment, arm, "
        "(epoch(seen_from) - epoch(first_day::TIMESTAMPTZ)) / 86400 AS entered, "
        f"(epoch(seen_until) - epoch(seen_from)) / 86400 AS days {period}"
    )
    users = build.db.execute(times, [experiment]).fetchdf().set_index("user_id")
    return _listening(build, period, experiment).join(users)


def _listening(build: Build, period: str, *parameters: object) -> pd.DataFrame:
    """`period` gives each user's seen_from and seen_until. Only those events are looked at."""
    db = build.db
    db.execute(f"CREATE OR REPLACE TEMP TABLE period AS {period}", parameters)
    stored = identifier(scalar(db, "SELECT current_database()"))
    db.execute(
        f"CREATE TEMP VIEW interactions AS SELECT events.* FROM {stored}.main.interactions "
        "AS events JOIN period USING (user_id) WHERE played_at >= seen_from "
        "AND played_at < seen_until"
    )
    counts = db.execute(files.query("experiments/counts")).fetchdf().set_index("user_id")
    users = counts.astype(float).join(_breadth(build))
    db.execute("DROP VIEW temp.interactions")
    return users.fillna(dict.fromkeys(COUNTS, 0))


def _breadth(build: Build) -> pd.DataFrame:
    if not scalar(build.db, "SELECT EXISTS (FROM interactions WHERE plays > 0)"):
        return pd.DataFrame(columns=BREADTH_COLUMNS, dtype=float)
    shards = Shards(build)
    catalogue = walks.catalogue(shards)
    work = partial(_shard_breadth, breadth_measures(catalogue.weights, catalogue.space))
    users = pd.concat(shards.map(work, "measuring an experiment"))
    return shards.named(users).set_index("user_id")


def _shard_breadth(measures: list[Measure], file: Path) -> pd.DataFrame:
    return user_breadth(read_log(file), measures)
