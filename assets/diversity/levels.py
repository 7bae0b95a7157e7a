"""Diversity over items and artists: overall, by year and by month."""

from functools import partial

import pandas as pd

from earspan.assets.core.asset import LISTENING, Asset
from earspan.assets.core.build import Build
from earspan.measures.arrays import Integers, run_starts
from earspan.measures.levels import draws_for, level_diversity
from earspan.sql.diversity.levels import BY_MONTH, BY_YEAR, LEVEL, OVERALL
from earspan.sql.schema import Table
from earspan.store.listening import map_each
from earspan.store.shards import Shard, where

_COLUMNS = ("session", "time", "plays", "ms_played", "user_seed")


def _write(table: Table, build: Build) -> None:
    slices, size = build.listenings(), build.settings.diversity.sample_size
    work = [partial(_measure, build.artists, size, draws_for(len(own.users))) for own in slices]
    for place, frames in enumerate(map_each(slices, work, "counting artists")):
        began = slices[place].span.first
        users = build.events.named(pd.concat(frames))
        build.append(table, users, year=began.year, month=began)


def _measure(artists: Integers, size: int, draws: int, shard: Shard) -> pd.DataFrame:
    streams = shard.streams("user", "item", *_COLUMNS)
    streams["artist"] = artists[streams["item"]]
    frames = [pd.DataFrame()]
    for level in (level for level in LEVEL.allowed if (streams[level] >= 0).any()):
        rows = where(streams, streams[level] >= 0)
        starts = run_starts(rows["user"])
        session, time, plays, ms_played, seeds = (rows[name] for name in _COLUMNS)
        columns = level_diversity(
            starts, rows[level], session, time, plays, ms_played, seeds, size, draws
        )
        frames.append(pd.DataFrame(columns, index=rows["user"][starts[:-1]]).assign(level=level))
    return pd.concat(frames)


ASSETS = tuple(
    Asset(
        (table,),
        partial(_write, table),
        ("interactions", "items"),
        (*LISTENING, "diversity.sample_size"),
    )
    for table in (OVERALL, BY_YEAR, BY_MONTH)
)
