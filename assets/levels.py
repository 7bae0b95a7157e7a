"""Diversity over items and artists: overall, by year and by month."""

from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd

from earspan.assets.shard_files import read_streams, where
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.measures.arrays import Integers, run_starts
from earspan.measures.levels import draws_for, level_diversity
from earspan.sql import writing
from earspan.sql.tables.levels import LEVEL, LEVEL_TABLES

_COLUMNS = ("user", "session", "time", "month", "item", "plays", "ms_played", "user_seed")


def _write(build: Build) -> None:
    shards = Shards(build)
    for table in LEVEL_TABLES.values():
        writing.create(build.db, table)
    size, draws = build.settings.diversity.sample_size, draws_for(len(shards.user_ids))
    for frames in shards.map(partial(_measure, shards.artists(), size, draws), "counting artists"):
        for period, users in frames:
            writing.append(build.db, LEVEL_TABLES[period], shards.named(users))


def _measure(
    artists: Integers, size: int, draws: int, file: Path
) -> list[tuple[str | None, pd.DataFrame]]:
    shard = read_streams(file, *_COLUMNS)
    shard |= {"artist": artists[shard["item"]], "year": shard["month"] // 12}
    frames = []
    for period, level in product(LEVEL_TABLES, LEVEL.allowed):
        known = (shard[level] >= 0) & (shard[period or "user"] >= 0)
        if not known.any():
            continue
        rows = where(shard, known)
        starts = run_starts(rows["user"], rows[period or "user"])
        columns = level_diversity(
            starts,
            rows[level],
            rows["session"],
            rows["time"],
            rows["plays"],
            rows["ms_played"],
            rows["user_seed"],
            size,
            draws,
        )
        month = rows["month"][starts[:-1]]
        labels = {"year": 1970 + month // 12, "month": month.astype("M8[M]")}
        frame = pd.DataFrame(columns | labels, index=rows["user"][starts[:-1]])
        frames.append((period, frame.assign(level=level)))
    return frames


GROUPS = {
    "diversity": (Step(tuple(LEVEL_TABLES.values()), _write, reads=("interactions", "items")),)
}
