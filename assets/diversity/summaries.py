"""Summaries of the walks: distributions, curves, the knee, and how the measures agree."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import product

import numpy as np
import pandas as pd

from earspan.assets.core import segments
from earspan.assets.core.asset import asset
from earspan.assets.core.build import Build
from earspan.assets.diversity import walks
from earspan.measures.agreement import agreement
from earspan.measures.hill import NAMED_ORDERS
from earspan.measures.percentiles import percentiles, volume_curves
from earspan.measures.ranks import quantile_groups
from earspan.measures.saturation import beyond_sampling, find_knee, size_fair_bend
from earspan.sql import files
from earspan.sql.diversity import summaries as figures

QUERIED = (figures.CLEANING_FUNNEL, figures.DISTRIBUTIONS, figures.TAG_KIND_DIVERSITY)
OF_TAGS = ("volume", *NAMED_ORDERS, "herfindahl_calibrated")
OF_USERS = (
    *OF_TAGS,
    *("herfindahl_size_fair", "similarity_herfindahl", "gs_score", "cosine_size_fair"),
    "item_entropy",
)


@asset(
    *(*QUERIED, figures.VOLUME_CURVES, figures.SATURATION, figures.MEASURE_AGREEMENT),
    reads=(
        *walks.READS,
        "source_tags",
        "tag_labels",
        "user_null_models",
        "user_adjusted_diversity",
    ),
    settings=(*walks.SETTINGS, "tags"),
)
def cleaning_funnel(build: Build) -> None:
    for name, rows in (degrees := _degrees(build)).items():
        build.db.register(name, rows)
    for table in QUERIED:
        build.append(table, files.query(f"diversity/{table.name}"))
    for name in degrees:
        build.db.unregister(name)
    _write_curves(build)
    users = _users(build, *OF_USERS, joined=["user_adjusted_diversity"])
    tags = build.db.sql(f"SELECT {', '.join(OF_TAGS)} FROM tag_diversity ORDER BY tag_key").df()
    pairs = [agreement(users).assign(side="user"), agreement(tags).assign(side="tag")]
    build.append(figures.MEASURE_AGREEMENT, pd.concat(pairs))


def _write_curves(build: Build) -> None:
    users = _users(build, "volume", "own_overlap", *figures.CURVES, joined=["user_null_models"])
    users = users.dropna(subset="volume")
    build.append(figures.VOLUME_CURVES, pd.DataFrame(volume_curves(users, figures.CURVES)))
    build.append(figures.SATURATION, _saturation(users, build.settings.seed))


def _users(build: Build, *names: str, joined: Sequence[str] = ()) -> pd.DataFrame:
    """By user index."""
    chosen = ", ".join(f"{name}::DOUBLE AS {name}" for name in names)
    joins = "".join(f" LEFT JOIN {name} USING (user_id)" for name in ("user_diversity", *joined))
    everyone = "SELECT user_id, user_index FROM earspan_store.users"
    found = build.db.execute(f"SELECT user_index, {chosen} FROM ({everyone}){joins}").fetchnumpy()
    order = np.argsort(found.pop("user_index"))
    columns = {name: np.ma.filled(found.pop(name), np.nan)[order] for name in names}
    build.make_room()
    return pd.DataFrame(columns, copy=False)


def _degrees(build: Build) -> dict[str, pd.DataFrame]:
    """In the walk's graph, which has only the tagged items."""
    totals, weights = build.listening().totals, build.weights
    users = walks.overall(build).users[["volume", "tagged_plays", "links"]].dropna()
    items = {"plays": totals.plays, "users": totals.listeners, "tags": np.diff(weights.indptr)}
    per_tag = np.bincount(weights.indices, minlength=weights.shape[1])
    return {
        "user_degrees": pd.DataFrame({"plays": users["tagged_plays"], "items": users["links"]}),
        "item_degrees": pd.DataFrame(items)[items["tags"] > 0],
        "tag_degrees": walks.tag_keys(build).assign(items=per_tag),
    }


def _saturation(users: pd.DataFrame, seed: int) -> pd.DataFrame:
    volume = users["volume"].to_numpy(dtype=float)
    size_fair = size_fair_bend(volume, users["own_overlap"].to_numpy(dtype=float), seed)
    knees = (
        beyond_sampling(find_knee(volume, users[name].to_numpy(dtype=float), seed), size_fair)
        for name in NAMED_ORDERS
    )
    return pd.DataFrame(map(asdict, knees)).assign(measure=list(NAMED_ORDERS), users=len(users))


@asset(
    figures.BREADTH_DISTRIBUTION,
    reads=("user_diversity", "user_attributes"),
    settings=segments.SETTINGS,
)
def breadth_distribution(build: Build) -> None:
    users = _users(build, "plays", *figures.DISTRIBUTED).query("plays > 0")
    plays, rows = users["plays"].to_numpy(), []
    quintiles = quantile_groups(plays, 5)
    for labels, members in segments.Segments(build).split(users.index.to_numpy()):
        for measure, quintile in product(figures.DISTRIBUTED, (1, 2, 3, 4, 5, None)):
            scores = users[measure].to_numpy()
            own = members if quintile is None else members[quintiles[members] == quintile]
            if len(own := own[~np.isnan(scores[own])]) >= build.settings.comparisons.min_group_size:
                row = {"measure": measure, "activity_quintile": quintile, "users": len(own)}
                row |= {"median_plays": np.median(plays[own])}
                rows.append(labels | row | percentiles(scores[own], figures.PERCENTILES, 2))
    build.append(figures.BREADTH_DISTRIBUTION, pd.DataFrame(rows))
