"""The tables as arrays: users and items numbered, and users dealt into shards."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from earspan.assets.step import Build
from earspan.measures.arrays import Floats, Matrix, matrix
from earspan.measures.space import Space
from earspan.sql import files
from earspan.sql.database import scalar, set_variables

EVENTS_PER_SHARD = 500_000
READS = ("interactions", "tag_vocabulary", "item_tags", "item_embeddings")
# For steps whose rules compare them with the overall diversity tables.
CHECKED_READS = (*READS, "user_diversity", "tag_diversity")

Shard = TypeVar("Shard")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Catalogue:
    """What is known of each item, by item index. Tags are in the order of their keys."""

    weights: Matrix
    space: Space

    @property
    def size(self) -> int:
        return self.weights.shape[0]

    @classmethod
    def load(cls, build: Build) -> Self:
        return cls(tag_weights(build), Space(item_vectors(build)))


def tag_weights(build: Build) -> Matrix:
    items = scalar(build.db, "SELECT count(*) FROM item_index")
    tags = scalar(build.db, "SELECT count(*) FROM tag_vocabulary")
    edges = arrays(build, files.query("graph/edges"))
    return matrix(edges["item_index"], edges["tag_index"], edges["weight"], (items, tags))


def item_vectors(build: Build) -> Floats:
    """By item index, with zeros for an item that has none."""
    embedded = "FROM item_embeddings JOIN item_index USING (item_id) ORDER BY item_index"
    known = vectors(build, f"SELECT vector {embedded}")
    placed = np.zeros((scalar(build.db, "SELECT count(*) FROM item_index"), known.shape[1]))
    placed[arrays(build, f"SELECT item_index {embedded}")["item_index"]] = known
    return placed


def index(build: Build) -> None:
    """Make the temporary tables `user_index` and `item_index`."""
    set_variables(build.db, events_per_shard=EVENTS_PER_SHARD)
    build.temporary("user_index", "graph/user_index")
    build.temporary("item_index", "graph/item_index")


def tag_keys(build: Build) -> pd.DataFrame:
    """To join to a frame that is indexed by tag index."""
    return build.db.execute("SELECT tag_key, tag FROM tag_vocabulary ORDER BY tag_key").fetchdf()


def arrays(build: Build, query: str, *parameters: object) -> dict[str, Any]:
    return build.db.execute(query, parameters).fetchnumpy()


def vectors(build: Build, query: str) -> Floats:
    """A query's one column of equally long lists, as a matrix."""
    lists = build.db.sql(query).to_arrow_table().column(0).combine_chunks()
    values: Floats = lists.flatten().to_numpy()
    return values.reshape(len(lists), len(lists[0]) if len(lists) else 0)


def map_shards(work: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
    """On threads, in order, with only a few shards in memory at a time."""
    threads = min(8, os.cpu_count() or 1)
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for shard in shards:
            running.append(pool.submit(work, shard))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
