"""Diversity of users and tags at any order, calibrated by rewiring if the settings ask."""

from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from pathlib import Path

import numpy as np
import pandas as pd

from earspan.assets import graph, walks
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.assets.streams import Shard
from earspan.measures.arrays import Columns, Floats, Integers
from earspan.measures.collective import Pool
from earspan.measures.hill import ProfileSums, profile_orders
from earspan.measures.rewiring import Calibration, Rewiring
from earspan.measures.walk import TagWalk
from earspan.sql import writing
from earspan.sql.schema import Table
from earspan.sql.tables.profiles import TAG_PROFILES, USER_PROFILES

NODES_AT_A_TIME = 200_000


@dataclass(frozen=True)
class Profiles:
    """Of all the listening. They are kept for the collective and size-fair measures."""

    folder: Path

    @classmethod
    def of(cls, shards: Shards, walk: TagWalk, orders: Floats) -> "Profiles":
        def write(folder: Path) -> None:
            parts = shards.map(partial(_measure, walk, orders), "drawing profiles")
            users, pools, audiences = zip(*parts, strict=True)
            np.save(folder / "user_index.npy", np.concatenate(users))
            np.save(folder / "users.npy", np.concatenate([pool.individuals for pool in pools]))
            np.save(folder / "tag_shares.npy", reduce(add, (pool.tag_shares for pool in pools)))
            np.save(folder / "tags.npy", reduce(add, audiences).diversity())

        return cls(walks.kept(shards, "profiles", walks.TAG_TABLES, write, orders.tolist()))

    @property
    def user_index(self) -> Integers:
        """Of the users in the walk, ascending."""
        return np.asarray(self._mapped("user_index"), np.int64)

    @property
    def pool(self) -> Pool:
        return Pool(self._mapped("users"), self._mapped("tag_shares"))

    @property
    def tags(self) -> Floats:
        return self._mapped("tags")

    def _mapped(self, name: str) -> Floats:
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))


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


def _measure(walk: TagWalk, orders: Floats, file: Path) -> tuple[Integers, Pool, ProfileSums]:
    tagged = Shard.read(file).on(walk.tagged > 0)
    return tagged.users, *Pool.with_audiences(tagged.streams, tagged.item, walk, orders)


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
