"""Individual against collective diversity, per period and channel."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from earspan.assets import walks
from earspan.assets.shards import Shards
from earspan.assets.step import Build
from earspan.assets.stored_profiles import Profiles
from earspan.assets.streams import Shard
from earspan.measures import collective
from earspan.measures.arrays import Floats
from earspan.measures.collective import Pool
from earspan.measures.slices import Slice, cut
from earspan.measures.walk import TagWalk
from earspan.sql import writing
from earspan.sql.tables.collective import COLLECTIVE_DIVERSITY

# A slice, and which of its listening: all, or either side of the match with its reference.
Pools = dict[tuple[Slice, str], Pool]


def write(shards: Shards, walk: TagWalk, orders: Floats, whole: Profiles, pools: Pools) -> None:
    build = shards.build
    pools = {(Slice(), "whole"): whole.pool} | pools
    rows = pd.concat([*_user_side(build, orders, pools), _tag_side(shards, walk, orders, whole)])
    columns = [column.name for column in COLLECTIVE_DIVERSITY.columns]
    writing.append(build.db, COLLECTIVE_DIVERSITY, rows.reindex(columns=columns))


def _user_side(build: Build, orders: Floats, pools: Pools) -> list[pd.DataFrame]:
    comparisons = build.settings.comparisons
    frames = []
    for part in sorted({part for part, _ in pools}):
        whole, compared = pools[part, "whole"], pools.get((part, "compared"))
        columns = collective.partition(whole.individuals, whole.tag_shares.sum(axis=0), orders)
        if compared and len(compared.individuals) >= comparisons.min_users:
            columns |= collective.ratios(pools[part, "reference"], compared, orders)
        frames.append(pd.DataFrame({"side": "user", **part.labels(), **columns}))
    return frames


def pool_shard(shard: Shard, walk: TagWalk, orders: Floats, fewest: int) -> Pools:
    """From tagged streams, for every slice but the whole listening, which `Profiles` has."""
    slices = dict(cut(shard.month, shard.streams.side))
    pools: Pools = {}
    for part, own in slices.items():
        if part == Slice():
            continue
        pools[part, "whole"] = Pool.of(shard.streams_at(own), shard.item[own], walk, orders)
        if (reference := part.reference()) not in slices:
            continue
        both = np.append(slices[reference], own)
        by_user = np.argsort(shard.streams.user[both], kind="stable")
        side = (by_user >= len(slices[reference])).astype(np.int64)
        paired = replace(shard.streams_at(both[by_user]), side=side)
        matched = collective.matched_pools(paired, shard.item[both[by_user]], walk, orders, fewest)
        if matched:
            pools[part, "reference"], pools[part, "compared"] = matched
    return pools


def _tag_side(shards: Shards, walk: TagWalk, orders: Floats, whole: Profiles) -> pd.DataFrame:
    tags = whole.tags[~np.isnan(whole.tags[:, 0])]
    pooled = shards.map(partial(_reached, walk.pooled_audiences()), "pooling audiences")
    columns = collective.partition(tags, np.concatenate([*pooled]), orders)
    return pd.DataFrame({"side": "tag", **Slice().labels(), **columns})


def _reached(per_play: Floats, file: Path) -> Floats:
    return np.asarray(walks.plays_of(per_play, file)[1] @ per_play)
