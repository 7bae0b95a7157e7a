"""Each assigned user's listening before and during an experiment."""

from datetime import date, timedelta
from functools import partial, reduce
from operator import add

import numpy as np
import pandas as pd

from earspan.assets.core.build import Build
from earspan.assets.embeddings import early
from earspan.measures.arrays import Integers
from earspan.measures.breadth import Measure, breadth_measures
from earspan.measures.experiment_breadth import BREADTH_COLUMNS, COUNTS, halves, user_breadth
from earspan.measures.experiment_crowds import ArmCrowds
from earspan.measures.space import Space
from earspan.sql import files
from earspan.store import catalogue
from earspan.store.database import literal, one_row, scalar
from earspan.store.shards import Shard
from earspan.store.spans import Span, in_spans

OBSERVED = "FROM windows WHERE experiment = ? AND observed"


def early_measures(build: Build, first_day: date) -> tuple[list[Measure], str | None]:
    """On vectors that could be had before this day, so that no arm shapes them.

    Also the reason if there are none.
    """
    query, reason = early.vectors_before(build, Span.before(first_day), str(first_day))
    if not scalar(build.db, f"SELECT count(*) {query}"):
        reason = reason or scalar(build.db, "SELECT reason FROM embedding_space")
    space = Space(catalogue.item_vectors(build.db, vectors=query))
    return breadth_measures(build.weights, space), reason


def before(
    build: Build, measures: list[Measure], first_day: date, channel: str | None
) -> pd.DataFrame:
    """By user id, for everyone in the log or in `windows`, with their segment."""
    start = first_day - timedelta(build.settings.experiments.pre_period_days)
    users = _listening(
        build,
        measures,
        channel,
        "SELECT user_id, ?::DATE::TIMESTAMPTZ AS seen_from, ?::DATE::TIMESTAMPTZ AS seen_until "
        "FROM (SELECT user_id FROM windows UNION SELECT user_id FROM earspan_store.users)",
        start,
        first_day,
    )
    enough = users["embedded_streams"] >= build.settings.comparisons.min_streams
    segment = halves(users["gs_score"].where(enough).to_numpy(), users["streams"].to_numpy())
    return users.add_prefix("pre_").assign(segment=segment)


def during(
    build: Build, measures: list[Measure], experiment: str, channel: str | None
) -> pd.DataFrame:
    """By user id, for the observed users of `windows`."""
    times = (
        "SELECT user_id, experiment, arm, "
        "(epoch(seen_from) - epoch(first_day::TIMESTAMPTZ)) / 86400 AS entered, "
        f"(epoch(seen_until) - epoch(seen_from)) / 86400 AS days {OBSERVED}"
    )
    users = build.db.execute(times, [experiment]).fetchdf().set_index("user_id")
    return _listening(build, measures, channel, OBSERVED, experiment).join(users)


def together(build: Build, tags: Measure, experiment: str, arm: "pd.Series[int]") -> ArmCrowds:
    """`arm` is a number for each of the experiment's user ids."""
    by_index = np.asarray(arm.reindex(build.events.user_ids, fill_value=0), np.int64)
    work = partial(_shard_crowds, by_index, int(arm.max()) + 1, build.artists, tags)
    listening = build.chosen(_events(build, None, OBSERVED, experiment))
    return reduce(add, listening.map(work, "pooling the arms"))


def _shard_crowds(
    arm: Integers, arms: int, artists: Integers, tags: Measure, shard: Shard
) -> ArmCrowds:
    return ArmCrowds.of(shard.log(), arm, arms, artists, tags)


def _events(build: Build, channel: str | None, period: str, *parameters: object) -> str:
    """A query for those between the seen_from and seen_until that `period` gives each user."""
    db = build.db
    db.execute(f"CREATE OR REPLACE TEMP TABLE period AS {period}", parameters)
    first, end = one_row(db, "SELECT min(seen_from)::DATE, max(seen_until)::DATE + 1 FROM period")
    days = in_spans("played_on", [Span(first, end)] if first else [])
    days += f" AND channel = {literal(channel)}" if channel else ""
    return (
        "SELECT interactions.* FROM interactions JOIN period USING (user_id) "
        f"WHERE {days} AND played_at >= seen_from AND played_at < seen_until"
    )


def _listening(
    build: Build, measures: list[Measure], channel: str | None, period: str, *parameters: object
) -> pd.DataFrame:
    chosen = _events(build, channel, period, *parameters)
    counts = build.db.execute(files.query("experiments/counts", chosen=chosen)).fetchdf()
    work = partial(_shard_breadth, measures)
    shards = [*build.chosen(chosen).map(work, "measuring an experiment")]
    breadth = pd.concat([pd.DataFrame(columns=BREADTH_COLUMNS, dtype=float), *shards])
    users = counts.set_index("user_id").astype(float)
    return users.join(build.events.named(breadth).set_index("user_id")).fillna(
        dict.fromkeys(COUNTS, 0)
    )


def _shard_breadth(measures: list[Measure], shard: Shard) -> pd.DataFrame:
    log = shard.log()
    return user_breadth(log, measures) if len(log.item) else pd.DataFrame()
