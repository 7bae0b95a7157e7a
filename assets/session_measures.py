"""The measures that draw or count sessions. They are one step, so each shard is read once."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from earspan.assets import adjusted, collective, graph, walks
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.assets.stored_profiles import Profiles
from earspan.assets.streams import Shard
from earspan.measures.arrays import Floats
from earspan.measures.hill import profile_orders
from earspan.measures.levels import draws_for
from earspan.measures.space import Space
from earspan.measures.walk import TagWalk
from earspan.sql import writing
from earspan.sql.tables.adjusted import USER_ADJUSTED_DIVERSITY
from earspan.sql.tables.collective import COLLECTIVE_DIVERSITY


@dataclass(frozen=True)
class _Measure:
    walk: TagWalk
    space: Space
    orders: Floats
    profiles: Profiles | None  # None without tags
    sample_size: int
    draws: int
    min_streams: int

    def __call__(self, file: Path) -> tuple[pd.DataFrame, collective.Pools]:
        shard = Shard.read(file)
        users = adjusted.in_space(shard.on(self.space.has_vector), self.space)
        tagged = shard.on(self.walk.tagged > 0)
        if not (self.profiles and len(tagged.item)):
            return users, {}
        own = np.searchsorted(self.profiles.user_index, tagged.users)
        raw = self.profiles.pool.individuals[own, np.searchsorted(self.orders, 2)]
        over_tags = adjusted.over_tags(tagged, self.walk, raw, self.sample_size, self.draws)
        pools = collective.pool_shard(tagged, self.walk, self.orders, self.min_streams)
        return over_tags.join(users, how="outer"), pools


def _write(build: Build) -> None:
    shards, settings = Shards(build), build.settings
    walk, orders = walks.whole_walk(shards), profile_orders(settings.diversity.orders)
    profiles = Profiles.of(shards, walk, orders) if walk.has_tags else None
    measure = _Measure(
        walk,
        Space(walks.item_vectors(shards)),
        orders,
        profiles,
        settings.diversity.sample_size,
        draws_for(len(shards.user_ids)),
        settings.comparisons.min_streams,
    )
    frames, pools = [], collective.Pools()
    with threadpool_limits(1):  # the shards already take every core
        for users, parts in shards.map(measure, "adjusting for size"):
            frames.append(users)
            for key, pool in parts.items():
                pools[key] = pools[key] + pool if key in pools else pool
    adjusted.write(shards, frames)
    writing.create(build.db, COLLECTIVE_DIVERSITY)
    if profiles:
        collective.write(shards, walk, orders, profiles, pools)


_READS = (*graph.CHECKED_READS, "tag_profiles")
GROUPS = {"walks": (Step((USER_ADJUSTED_DIVERSITY, COLLECTIVE_DIVERSITY), _write, reads=_READS),)}
