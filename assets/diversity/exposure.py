"""Artist exposure, the long tail, discovery and repeats."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earspan.assets.core.asset import LISTENING, asset
from earspan.assets.core.build import Build
from earspan.measures.arrays import Integers
from earspan.measures.exposure import History, cells, long_tail
from earspan.sql import files
from earspan.sql.diversity.exposure import EXPOSURE
from earspan.store.shards import Shard
from earspan.store.spans import MICROSECONDS_PER_DAY


@asset(
    EXPOSURE,
    reads=("interactions", "items"),
    settings=(*LISTENING, "diversity.head_share", "diversity.repeat_days"),
)
def exposure(build: Build) -> None:
    listening, settings = build.listening(), build.settings.diversity
    in_tail = long_tail(listening.totals.plays, settings.head_share)
    work = partial(_cells, build.artists, in_tail, MICROSECONDS_PER_DAY * settings.repeat_days)
    build.db.register("shard_cells", pd.concat(listening.map(work, "finding repeats")))
    artists = files.query("store/artist_index")
    build.temporary("artist_cells", files.query("diversity/artist_cells", item_artists=artists))
    build.append(EXPOSURE, files.query("diversity/exposure"))
    build.db.unregister("shard_cells")


def _cells(artists: Integers, in_tail: NDArray[np.bool_], span: int, shard: Shard) -> pd.DataFrame:
    return pd.DataFrame(cells(History(**shard.streams(*History._fields)), artists, in_tail, span))
