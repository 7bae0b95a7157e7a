"""Summaries of the walks: the paper's figures, the knee, and how the measures agree."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from earspan.assets import graph, walks
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.measures.agreement import agreement
from earspan.measures.arrays import Floats
from earspan.measures.hill import NAMED_ORDERS
from earspan.measures.saturation import beyond_sampling, find_knee, size_fair_bend
from earspan.sql import files
from earspan.sql.tables import figures

QUERIED = (
    figures.CLEANING_FUNNEL,
    figures.DISTRIBUTIONS,
    figures.TAG_KIND_DIVERSITY,
    figures.VOLUME_CURVES,
)
OF_TAGS = ("volume", *NAMED_ORDERS, "herfindahl_calibrated")
OF_USERS = (
    *OF_TAGS,
    *("herfindahl_size_fair", "similarity_herfindahl", "gs_score", "cosine_size_fair"),
    "item_entropy",
)


def _write(build: Build) -> None:
    _count_degrees(build)
    for table in QUERIED:
        build.replace(table, files.query(table.name))
    users = build.db.sql(
        f"SELECT {', '.join(OF_USERS)}, own_overlap FROM user_diversity "
        "JOIN user_adjusted_diversity USING (user_id) JOIN user_null_models USING (user_id) "
        "ORDER BY user_id"
    ).fetchdf()
    tags = build.db.sql(
        f"SELECT {', '.join(OF_TAGS)} FROM tag_diversity ORDER BY tag_key"
    ).fetchdf()
    pairs = [agreement(users[[*OF_USERS]]).assign(side="user"), agreement(tags).assign(side="tag")]
    build.replace(figures.MEASURE_AGREEMENT, pd.concat(pairs))
    build.replace(
        figures.SATURATION, _saturation(users.dropna(subset="volume"), build.settings.seed)
    )


def _count_degrees(build: Build) -> None:
    """Make the temporary tables `item_degrees` and `user_degrees`, the latter over tagged items."""
    shards = Shards(build)
    totals = walks.item_totals(shards)
    tagged = np.diff(walks.tag_weights(shards).indptr).astype(np.float64)
    items = {"item_id": shards.ids("item"), "plays": totals.plays, "users": totals.listeners}
    build.db.execute("CREATE TEMP TABLE item_degrees (item_id VARCHAR, plays BIGINT, users BIGINT)")
    build.db.append("item_degrees", pd.DataFrame(items))
    build.db.execute("CREATE TEMP TABLE user_degrees (plays BIGINT, items BIGINT)")
    for users in shards.map(partial(_user_degrees, tagged), "counting links"):
        build.db.append("user_degrees", users)


def _user_degrees(tagged: Floats, file: Path) -> pd.DataFrame:
    _, plays = walks.plays_of(tagged, file)
    return pd.DataFrame({"plays": plays.sum(axis=1), "items": np.diff(plays.indptr)})


def _saturation(users: pd.DataFrame, seed: int) -> pd.DataFrame:
    volume = users["volume"].to_numpy(dtype=float)
    size_fair = size_fair_bend(volume, users["own_overlap"].to_numpy(dtype=float), seed)
    knees = (
        beyond_sampling(find_knee(volume, users[name].to_numpy(dtype=float), seed), size_fair)
        for name in NAMED_ORDERS
    )
    return pd.DataFrame(map(asdict, knees)).assign(measure=list(NAMED_ORDERS), users=len(users))


_TEMPORARY = {"item_degrees", "user_degrees"}
_READS = {name for table in QUERIED for name in files.tables_read_by(table.name)}
GROUPS = {
    "walks": (
        Step(
            (*QUERIED, figures.SATURATION, figures.MEASURE_AGREEMENT),
            _write,
            reads=tuple(sorted({*_READS, *graph.READS, "user_adjusted_diversity"} - _TEMPORARY)),
        ),
    )
}
