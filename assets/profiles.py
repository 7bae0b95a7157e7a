"""Diversity of users and tags at any order, calibrated by rewiring if the settings ask."""

import numpy as np
import pandas as pd

from earspan.assets import graph, walks
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.assets.stored_profiles import Profiles
from earspan.measures.arrays import Columns, Floats
from earspan.measures.hill import profile_orders
from earspan.measures.rewiring import Calibration, Rewiring
from earspan.measures.walk import TagWalk
from earspan.sql import writing
from earspan.sql.schema import Table
from earspan.sql.tables.profiles import TAG_PROFILES, USER_PROFILES

NODES_AT_A_TIME = 200_000


def _write(build: Build) -> None:
    writing.create(build.db, USER_PROFILES)
    writing.create(build.db, TAG_PROFILES)
    shards = Shards(build)
    walk = walks.whole_walk(shards)
    if not walk.has_tags:
        return
    orders = profile_orders(build.settings.diversity.orders)
    profiles = Profiles.of(shards, walk, orders)
    users, tags = profiles.pool.individuals, profiles.tags
    user_ids = shards.user_ids.iloc[profiles.user_index]
    for_users, for_tags = _calibrate(shards, walk, orders, (users, tags))
    _append(build, USER_PROFILES, user_ids, orders, {"diversity": users} | for_users)
    tag_keys = graph.tag_keys(build)["tag_key"]
    _append(build, TAG_PROFILES, tag_keys, orders, {"diversity": tags} | for_tags)


def _append(
    build: Build, table: Table, names: "pd.Series[str]", orders: Floats, columns: Columns
) -> None:
    """`columns` are nodes by orders."""
    for first in range(0, len(names), NODES_AT_A_TIME):
        own = slice(first, first + NODES_AT_A_TIME)
        rows = pd.DataFrame({name: values[own].ravel() for name, values in columns.items()})
        rows[table.key[0]] = names.iloc[own].array.repeat(len(orders))
        rows["hill_order"] = np.resize(orders, len(rows))
        rows = rows.reindex(columns=[column.name for column in table.columns])
        writing.append(build.db, table, rows.dropna(subset="diversity"))


def _calibrate(
    shards: Shards, walk: TagWalk, orders: Floats, observed: tuple[Floats, Floats]
) -> list[Columns]:
    """Rewiring deals all links anew, so they are all in this machine's memory."""
    build = shards.build
    if not (shuffles := build.settings.diversity.shuffles):
        return [{}, {}]
    calibrations = [Calibration(side, orders) for side in observed]
    links = [walks.plays_of(walk.tagged, file)[1].sorted_indices() for file in shards.files]
    rewiring = Rewiring(links, walk, orders, build.settings.seed)
    for done, sides in enumerate(graph.map_shards(rewiring.diversity, range(shuffles)), 1):
        build.progress(f"rewiring: shuffle {done} of {shuffles}")
        for calibration, rewired in zip(calibrations, sides, strict=True):
            calibration.add(rewired)
    return [calibration.columns() for calibration in calibrations]


GROUPS = {"walks": (Step((USER_PROFILES, TAG_PROFILES), _write, reads=graph.CHECKED_READS),)}
