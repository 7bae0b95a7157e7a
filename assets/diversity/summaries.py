"""Summaries of the walks: distributions, curves, the knee, and how the measures agree."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from earspan.assets.core import segments
from earspan.assets.core.asset import asset
from earspan.assets.core.build import Build
from earspan.assets.diversity import walks
from earspan.measures.agreement import agreement
from earspan.measures.hill import NAMED_ORDERS
from earspan.measures.saturation import beyond_sampling, find_knee, size_fair_bend
from earspan.sql import files
from earspan.sql.diversity import summaries as figures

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


@asset(
    *(*QUERIED, figures.SATURATION, figures.MEASURE_AGREEMENT),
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
    users = build.db.sql(
        f"SELECT {', '.join(OF_USERS)}, own_overlap FROM user_diversity "
        "LEFT JOIN user_adjusted_diversity USING (user_id) JOIN user_null_models USING (user_id) "
        "ORDER BY user_id"
    ).fetchdf()
    tags = build.db.sql(
        f"SELECT {', '.join(OF_TAGS)} FROM tag_diversity ORDER BY tag_key"
    ).fetchdf()
    pairs = [agreement(users[[*OF_USERS]]).assign(side="user"), agreement(tags).assign(side="tag")]
    build.append(figures.MEASURE_AGREEMENT, pd.concat(pairs))
    build.append(
        figures.SATURATION, _saturation(users.dropna(subset="volume"), build.settings.seed)
    )


def _degrees(build: Build) -> dict[str, pd.DataFrame]:
    """In the walk's graph, which has only the tagged items."""
    totals, weights = build.listening().totals, build.weights
    users = walks.overall(build).users.dropna(subset="volume")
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
    query = files.query("diversity/breadth_distribution", segments=files.query("store/segments"))
    build.append(figures.BREADTH_DISTRIBUTION, query)
