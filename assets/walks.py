"""What the walks over the shards start from. Each is worked out once and kept with the shards."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
from scipy.sparse import load_npz, save_npz

from earspan.assets import derived, graph
from earspan.assets.graph import Catalogue
from earspan.assets.shard_files import read_streams, where
from earspan.assets.shards import Shards
from earspan.measures.arrays import Floats, Integers, Matrix
from earspan.measures.listeners import by_user
from earspan.measures.space import Space
from earspan.measures.walk import ItemTotals, TagWalk
from earspan.sql import files

TAG_TABLES = ("tag_vocabulary", "item_tags")


def tag_weights(shards: Shards) -> Matrix:
    def write(folder: Path) -> None:
        shards.temporary("item_index")
        save_npz(folder / "weights.npz", graph.tag_weights(shards.build), compressed=False)

    folder = kept(shards, "tags", TAG_TABLES, write)
    return cast(Matrix, load_npz(folder / "weights.npz"))


def item_vectors(shards: Shards) -> Floats:
    def write(folder: Path) -> None:
        shards.temporary("item_index")
        np.save(folder / "vectors.npy", graph.item_vectors(shards.build))

    vectors: Floats = np.load(kept(shards, "space", ("item_embeddings",), write) / "vectors.npy")
    return vectors


def catalogue(shards: Shards) -> Catalogue:
    return Catalogue(tag_weights(shards), Space(item_vectors(shards)))


def item_totals(shards: Shards) -> ItemTotals:
    def write(folder: Path) -> None:
        parts = shards.map(partial(_shard_totals, shards.item_count), "counting plays")
        np.save(folder / "totals.npy", sum(parts, np.zeros((3, shards.item_count))))

    return ItemTotals(*np.load(kept(shards, "totals", (), write) / "totals.npy"))


def whole_walk(shards: Shards) -> TagWalk:
    return TagWalk(tag_weights(shards), item_totals(shards))


def plays_of(items: Floats, file: Path) -> tuple[Integers, Matrix]:
    """A shard's users who played any of the items that are not 0 here, and those plays."""
    rows = read_streams(file, "user", "item", "plays")
    rows = where(rows, items[rows["item"]] > 0)
    return by_user(rows["user"], rows["item"], rows["plays"], len(items))


def _shard_totals(items: int, file: Path) -> Floats:
    totals = ItemTotals.of(plays_of(np.ones(items), file)[1])
    return np.stack([*vars(totals).values()])


def kept(
    shards: Shards, kind: str, tables: tuple[str, ...], write: Callable[[Path], None], *more: object
) -> Path:
    """A folder that lasts while the shards, these tables, the code of `write` and `more` do."""
    rows = [derived.rows_of(shards.build, table) for table in tables]
    key = (rows, derived.code_of(write.__module__), files.query("graph/edges"), more)
    return derived.kept(shards.folder, kind, key, write)
