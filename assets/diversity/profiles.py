"""Diversity of users and tags at any order, calibrated by rewiring if the settings ask."""

from functools import partial

import numpy as np
import pandas as pd

from earspan.assets.core.asset import asset
from earspan.assets.core.build import Build
from earspan.assets.diversity import walks
from earspan.measures.arrays import Columns, Floats, Matrix
from earspan.measures.listeners import by_user
from earspan.measures.rewiring import Calibration, Rewiring
from earspan.measures.walk import TagWalk
from earspan.parallel import on_threads
from earspan.sql.diversity.profiles import TAG_PROFILES, USER_PROFILES
from earspan.sql.schema import Table
from earspan.store.shards import Shard, where

NODES_AT_A_TIME = 50_000


@asset(
    USER_PROFILES, TAG_PROFILES, reads=walks.READS, settings=(*walks.SETTINGS, "diversity.shuffles")
)
def user_profiles(build: Build) -> None:
    if not build.walk.has_tags:
        return
    found, orders = walks.overall(build), walks.orders_of(build)
    in_walk = found.users["richness"].notna().to_numpy()
    users, tags = found.user_profiles[in_walk], found.tag_profiles
    user_ids = build.events.user_ids.iloc[found.users.index[in_walk]]
    for_users, for_tags = _calibrate(build, found.walk, orders, (users, tags))
    _append(build, USER_PROFILES, user_ids, orders, {"diversity": users} | for_users)
    tag_keys = walks.tag_keys(build)["tag_key"]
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
        build.append(table, rows.dropna(subset="diversity"))


def _calibrate(
    build: Build, walk: TagWalk, orders: Floats, observed: tuple[Floats, Floats]
) -> list[Columns]:
    """Rewiring deals all links anew, so they are all in this machine's memory."""
    if not (shuffles := build.settings.diversity.shuffles):
        return [{}, {}]
    calibrations = [Calibration(side, orders) for side in observed]
    listening = build.listening()
    links = [_tagged_plays(walk, shard) for shard in listening.shards]
    rewiring = Rewiring(links, walk, orders, build.settings.seed)
    tasks = (partial(rewiring.diversity, shuffle) for shuffle in range(shuffles))
    for done, sides in enumerate(on_threads(tasks, listening.workers.threads), 1):
        build.progress(f"rewiring: shuffle {done} of {shuffles}")
        for calibration, rewired in zip(calibrations, sides, strict=True):
            calibration.add(rewired)
    return [calibration.columns() for calibration in calibrations]


def _tagged_plays(walk: TagWalk, shard: Shard) -> Matrix:
    rows = shard.streams("user", "item", "plays")
    user, item, plays = where(rows, walk.tagged[rows["item"]] > 0).values()
    return by_user(user, item, plays, len(walk.tagged))[1].sorted_indices()
