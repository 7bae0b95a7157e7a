"""Organic against programmed listening."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from earspan.assets import graph, walks
from earspan.assets.shard_files import STREAM_COLUMNS, read_streams, streams_of, where
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step, sql_step
from earspan.measures import channel_gap
from earspan.measures.breadth import Measure, breadth_measures
from earspan.sql import writing
from earspan.sql.database import scalar
from earspan.sql.tables.channels import CHANNEL_GAP, CHANNEL_JOINT, CONTEXTS, USER_CHANNEL_GAP


def _compare_users(build: Build) -> None:
    writing.create(build.db, USER_CHANNEL_GAP)
    channels = "SELECT count(DISTINCT channel) FROM interactions WHERE channel <> 'unknown'"
    if scalar(build.db, channels) < 2:
        return
    shards = Shards(build)
    catalogue = walks.catalogue(shards)
    measures = breadth_measures(catalogue.weights, catalogue.space)
    compare = partial(_compare_shard, measures, build.settings.comparisons.min_streams)
    for users in shards.map(compare, "comparing channels"):
        writing.append(build.db, USER_CHANNEL_GAP, shards.named(users))


def _compare_shard(measures: list[Measure], fewest: int, file: Path) -> pd.DataFrame:
    rows = read_streams(file, *STREAM_COLUMNS, "item")
    rows = where(rows, rows["side"] >= 0)
    order = np.argsort(2 * rows["user"] + rows["side"], kind="stable")
    rows = {name: column[order] for name, column in rows.items()}
    return pd.concat(channel_gap.compare_by(measures, streams_of(rows), rows["item"], fewest))


def _summarise(build: Build) -> None:
    writing.create(build.db, CHANNEL_GAP)
    writing.create(build.db, CHANNEL_JOINT)
    compared = build.db.execute("SELECT * EXCLUDE (user_id) FROM user_channel_gap").fetchdf()
    for measure, users in compared.groupby("measure"):
        summary = pd.DataFrame([channel_gap.gap_summary(users, str(measure))])
        writing.append(build.db, CHANNEL_GAP, summary)
        writing.append(build.db, CHANNEL_JOINT, channel_gap.joint_distribution(users, str(measure)))


GROUPS = {
    "channels": (
        sql_step(CONTEXTS),
        Step((USER_CHANNEL_GAP,), _compare_users, reads=graph.READS),
        Step((CHANNEL_GAP, CHANNEL_JOINT), _summarise, reads=(USER_CHANNEL_GAP.name,)),
    )
}
