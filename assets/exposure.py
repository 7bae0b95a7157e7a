"""Artist exposure, the long tail, discovery and repeats."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earspan.assets import walks
from earspan.assets.shard_files import read_streams
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.measures import exposure
from earspan.measures.arrays import Integers
from earspan.sql import files
from earspan.sql.tables.exposure import EXPOSURE

MICROSECONDS_PER_DAY = 86_400_000_000


def _write(build: Build) -> None:
    shards, settings = Shards(build), build.settings.diversity
    in_tail = exposure.long_tail(walks.item_totals(shards).plays, settings.head_share)
    work = partial(_cells, shards.artists(), in_tail, MICROSECONDS_PER_DAY * settings.repeat_days)
    columns = ", ".join(f"{name} BIGINT" for name in (*exposure.CELL, *exposure.COUNTS))
    build.db.execute(f"CREATE TEMP TABLE shard_cells ({columns})")
    for cells in shards.map(work, "finding repeats"):
        build.db.append("shard_cells", cells)
    build.replace(EXPOSURE, files.query(EXPOSURE.name))


def _cells(artists: Integers, in_tail: NDArray[np.bool_], span: int, file: Path) -> pd.DataFrame:
    rows = read_streams(file, *exposure.History._fields)
    return pd.DataFrame(exposure.cells(exposure.History(**rows), artists, in_tail, span))


GROUPS = {"diversity": (Step((EXPOSURE,), _write, reads=("interactions", "items")),)}
