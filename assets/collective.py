"""Individual against collective diversity, per period and channel."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from earspan.assets import graph, walks
from earspan.assets.shard_files import read_log
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.assets.stored_profiles import Profiles
from earspan.measures.arrays import Floats
from earspan.measures.breadth import Measure, tag_measure
from earspan.measures.collective import Pool, partition
from earspan.measures.collective_ratios import Matched, matched_slices
from earspan.measures.hill import profile_orders
from earspan.measures.log import Windows
from earspan.measures.slices import Slice, cut
from earspan.measures.walk import TagWalk
from earspan.sql import files, writing
from earspan.sql.database import records, scalar
from earspan.sql.tables.collective import COLLECTIVE_DIVERSITY


def _write(build: Build) -> None:
    writing.create(build.db, COLLECTIVE_DIVERSITY)
    shards, orders = Shards(build), profile_orders(build.settings.diversity.orders)
    walk = walks.whole_walk(shards)
    if not walk.has_tags:
        return
    whole = Profiles.of(shards, walk, orders)
    pools, matched = {Slice(): whole.pool}, dict[Slice, Matched]()
    # An undated log with one channel has no other slice.
    if len(shards.months) or (shards.contexts["channel"] != "unknown").any():
        fewest = build.settings.comparisons.min_streams
        work = partial(_pool_shard, walk, tag_measure(walk), shards.windows, orders, fewest)
        for more_pools, more_matched in shards.map(work, "pooling listeners"):
            _add(pools, more_pools)
            _add(matched, more_matched)
    frames = [
        _user_side(build, part, pools[part], matched.get(part), orders) for part in sorted(pools)
    ]
    rows = pd.concat([*frames, _tag_side(shards, walk, orders, whole)])
    columns = [column.name for column in COLLECTIVE_DIVERSITY.columns]
    writing.append(build.db, COLLECTIVE_DIVERSITY, rows.reindex(columns=columns))


def _add(totals: dict[Slice, Any], more: dict[Slice, Any]) -> None:
    totals |= {part: totals[part] + own if part in totals else own for part, own in more.items()}


def _pool_shard(
    walk: TagWalk, tags: Measure, windows: Windows, orders: Floats, fewest: int, file: Path
) -> tuple[dict[Slice, Pool], dict[Slice, Matched]]:
    """For every slice but the whole listening, which `Profiles` has."""
    log = read_log(file)
    tagged = log.on(tags.scorable)
    slices = ((part, rows) for part, rows in cut(tagged.month, tagged.side) if part != Slice())
    pools = {part: Pool.of(tagged.rows(rows), walk, orders) for part, rows in slices}
    return pools, matched_slices(log, windows, tags, fewest)


def _user_side(
    build: Build, part: Slice, pool: Pool, matched: Matched | None, orders: Floats
) -> pd.DataFrame:
    columns = partition(pool.individuals, pool.tag_shares, orders)
    if matched and (ratios := _individual_ratio(build, part, matched)):
        ratios |= matched.gamma_ratio().named("gamma_ratio")
        columns |= {
            name: np.where(orders == 2, np.float64(value), np.nan) for name, value in ratios.items()
        }
    return pd.DataFrame({"side": "user", **part.labels(), **columns})


def _individual_ratio(build: Build, part: Slice, matched: Matched) -> dict[str, Any] | None:
    if part.channel == "programmed":
        query = files.query("study/channel_ratio")
        return next(iter(records(build.db, query, part.labels()["first_day"])), None)
    # The days of a part of a month lie closer together, and so share more of their moods.
    complete = (
        "SELECT count(*) FROM periods WHERE grain = 'month' AND complete AND first_day IN (?, ?)"
    )
    months = (Slice("month", part.start - back).labels()["first_day"] for back in (0, 1))
    if part.grain == "month" and scalar(build.db, complete, *months) < 2:
        return None
    ratio = matched.individual_ratio()
    if len(matched.users) < build.settings.comparisons.min_users or np.isnan(ratio.value):
        return None
    return {"matched_users": len(matched.users), **ratio.named("individual_ratio")}


def _tag_side(shards: Shards, walk: TagWalk, orders: Floats, whole: Profiles) -> pd.DataFrame:
    tags = whole.tags[~np.isnan(whole.tags[:, 0])]
    pooled = shards.map(partial(_reached, walk.pooled_audiences()), "pooling audiences")
    columns = partition(tags, np.concatenate([*pooled]), orders)
    return pd.DataFrame({"side": "tag", **Slice().labels(), **columns})


def _reached(per_play: Floats, file: Path) -> Floats:
    return np.asarray(walks.plays_of(per_play, file)[1] @ per_play)


_READS = (*graph.CHECKED_READS, "tag_profiles", "channel_contrasts", "periods")

GROUPS = {"walks": (Step((COLLECTIVE_DIVERSITY,), _write, reads=_READS),)}
