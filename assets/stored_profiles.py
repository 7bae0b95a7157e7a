"""Diversity at any order over all the listening, worked out once and kept with the shards."""

from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from pathlib import Path

import numpy as np

from earspan.assets import walks
from earspan.assets.shard_files import read_log
from earspan.assets.shards import Shards
from earspan.measures.arrays import Floats, Integers
from earspan.measures.collective import Pool
from earspan.measures.hill import ProfileSums
from earspan.measures.walk import TagWalk


@dataclass(frozen=True)
class Profiles:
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


def _measure(walk: TagWalk, orders: Floats, file: Path) -> tuple[Integers, Pool, ProfileSums]:
    tagged = read_log(file).on(walk.tagged > 0)
    return tagged.users, *Pool.with_audiences(tagged, walk, orders)
