"""The listening in shards of users, written once for each state of `interactions`."""

import glob
import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from earspan.assets import cluster, derived, graph
from earspan.assets.graph import Result
from earspan.assets.shard_files import sort_shard
from earspan.assets.step import Build
from earspan.measures.arrays import Integers
from earspan.measures.log import Windows
from earspan.sql import files
from earspan.sql.database import literal, one_row

SHORT_LOG_DAYS = 42
# Temporary tables that are stored with the shards, and the column that each is sorted by.
_LISTS = {"user_index": "user_index", "item_index": "item_index", "context_list": "context_number"}


class Shards:
    """Of the rows that `interactions` shows now. They last until it shows others."""

    def __init__(self, build: Build) -> None:
        self.build = build
        settings = build.settings
        key = (
            derived.rows_of(build, "interactions"),
            derived.code_of(__name__),
            [files.query(f"graph/{name}") for name in (*_LISTS, "numbered_events")],
            files.macros("listening"),
            (graph.EVENTS_PER_SHARD, settings.seed, settings.streams.session_gap_minutes),
        )
        hidden = derived.is_hidden(build, "interactions")
        kind = "part" if hidden else "listening"
        self.folder = derived.kept(build.staging.derived_folder, kind, key, self._write)
        self.files = sorted(self.folder.glob("shard*.parquet"))
        self.months: Integers = np.load(self.folder / "months.npy")

    def map(self, work: Callable[[Path], Result], activity: str) -> Iterator[Result]:
        """`work` on each shard's file, in the order of the users. It must be picklable."""
        return self._map(work, self.files, activity)

    def _map(
        self, work: Callable[[Path], Result], paths: Sequence[Path], activity: str
    ) -> Iterator[Result]:
        if address := self.build.settings.cluster:
            results = cluster.map_files(address, work, paths, self.build.staging.derived_folder)
        else:
            results = graph.map_shards(work, paths)
        for done, result in enumerate(results, 1):
            self.build.progress(f"{activity}: shard {done} of {len(paths)}")
            yield result

    def temporary(self, *names: str) -> None:
        """Make some of the temporary tables user_index, item_index and context_list."""
        for name in names:
            rows = read_parquet([self.folder / f"{name}.parquet"])
            self.build.db.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS FROM {rows}")

    def ids(self, side: str) -> "pd.Series[str]":
        """Of each user or each item, by its index."""
        listed = pq.ParquetFile(self.folder / f"{side}_index.parquet").read([f"{side}_id"])
        ids: pd.Series[str] = listed.combine_chunks().to_pandas()[f"{side}_id"]
        return ids

    @cached_property
    def user_ids(self) -> "pd.Series[str]":
        return self.ids("user")

    @cached_property
    def item_count(self) -> int:
        return int(pq.read_metadata(self.folder / "item_index.parquet").num_rows)

    @cached_property
    def windows(self) -> Windows:
        days, dated_share = one_row(
            self.build.db,
            "SELECT max(played_on) - min(played_on) + 1, "
            "sum(if(played_on IS NULL, 0, plays)) / sum(plays) FROM interactions",
        )
        return Windows(bool(days and days < SHORT_LOG_DAYS), (dated_share or 0) >= 1 / 2)

    @cached_property
    def contexts(self) -> pd.DataFrame:
        contexts: pd.DataFrame = (
            pq.ParquetFile(self.folder / "context_list.parquet").read().to_pandas()
        )
        return contexts

    def artists(self) -> Integers:
        """A number for each item's artist, or -1. The step must read `items`."""
        self.temporary("item_index")
        item, artist = graph.arrays(self.build, files.query("graph/artist_index")).values()
        found = np.full(self.item_count, -1)
        found[item] = artist
        return found

    def named(self, users: pd.DataFrame) -> pd.DataFrame:
        """A frame that is indexed by user index, with `user_id`."""
        return users.assign(user_id=self.user_ids.array.take(users.index.to_numpy(np.int64)))

    def _write(self, folder: Path) -> None:
        build, unsorted = self.build, folder / "unsorted"
        if not derived.is_hidden(build, "interactions"):
            # Parts of the earlier listening may hold a user who has since been excluded.
            for part in folder.parent.glob("part-*"):
                shutil.rmtree(part)
        build.progress("dealing users into shards")
        graph.index(build)
        build.temporary("context_list", "graph/context_list")
        for name, order in _LISTS.items():
            _copy(build, f"FROM {name} ORDER BY {order}", folder / f"{name}.parquet")
        events = files.query("graph/numbered_events")
        _copy(build, events, unsorted, "PARTITION_BY shard", "DICTIONARY_SIZE_LIMIT 100")
        sort = partial(sort_shard, folder, build.settings.streams.session_gap_minutes)
        months = self._map(sort, sorted(unsorted.glob("shard=*")), "sorting")
        np.save(folder / "months.npy", np.unique(np.concatenate([np.zeros(0, np.int64), *months])))
        if unsorted.exists():
            shutil.rmtree(unsorted)


def read_parquet(paths: Sequence[Path]) -> str:
    listed = ", ".join(literal(glob.escape(str(path))) for path in paths)
    return f"read_parquet([{listed}], hive_partitioning = false)"


def _copy(build: Build, query: str, target: Path, *options: str) -> None:
    how = ", ".join(["FORMAT parquet", "COMPRESSION lz4", "WRITE_BLOOM_FILTER false", *options])
    build.db.execute(f"COPY ({query}) TO {literal(str(target))} ({how})")
