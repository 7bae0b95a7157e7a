"""Choosing what to train on: playlists, else sessions, else each user's items."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from earspan.assets import graph, walks
from earspan.assets.shards import Shards, read_parquet
from earspan.assets.step import Build
from earspan.measures.word2vec import Corpus, StreamedCorpus
from earspan.sql import files
from earspan.sql.database import literal

FEWEST_ITEMS, FEWEST_TOKENS = 50, 1000
# A corpus from listening must reach this share of the plays that the best one reaches.
ENOUGH_COVERAGE = 0.8
TOKENS_AT_A_TIME = 1_000_000


@dataclass(frozen=True)
class Choice:
    origin: str
    corpus: StreamedCorpus
    item_ids: np.ndarray

    def is_large_enough(self) -> bool:
        items = np.count_nonzero(self.corpus.counts)
        return bool(items >= FEWEST_ITEMS and self.corpus.tokens >= FEWEST_TOKENS)


@contextmanager
def chosen_corpus(build: Build) -> Iterator[Choice | None]:
    """None if every corpus is too small. It is read from a file that lasts as long as the block."""
    folder = build.staging.derived_folder / "corpora"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        playlists = _from_playlists(build, folder)
        yield playlists if playlists.is_large_enough() else _best_from_listening(build, folder)
    finally:
        shutil.rmtree(folder)


def _from_playlists(build: Build, folder: Path) -> Choice:
    build.db.execute(
        "CREATE OR REPLACE TEMP TABLE corpus_items AS SELECT item_id, "
        "row_number() OVER (ORDER BY item_id) - 1 AS item_index FROM playlists GROUP BY item_id"
    )
    ids = graph.arrays(build, "SELECT item_id FROM corpus_items ORDER BY item_index")["item_id"]
    return _choice(build, folder / "playlists", ids, files.query("corpus/playlists"))


def _best_from_listening(build: Build, folder: Path) -> Choice | None:
    shards = Shards(build)
    if not shards.files:
        return None
    plays, tried = walks.item_totals(shards).plays, []
    for choice in filter(Choice.is_large_enough, _from_listening(shards, folder)):
        coverage = plays[choice.corpus.counts > 0].sum() / plays.sum()
        tried.append((choice, coverage))
        if coverage >= ENOUGH_COVERAGE:
            break
    best = max((coverage for _, coverage in tried), default=0)
    return next((choice for choice, coverage in tried if coverage >= ENOUGH_COVERAGE * best), None)


def _from_listening(shards: Shards, folder: Path) -> Iterator[Choice]:
    ids, contexts = shards.ids("item").to_numpy(), shards.contexts

    def choice(origin: str, query_name: str, condition: str = "true") -> Choice:
        streams = f"FROM {read_parquet(shards.files)} WHERE plays > 0 AND {condition}"
        query = f"WITH streams AS ({streams}) {files.query(f'corpus/{query_name}')}"
        return _choice(shards.build, folder / origin, ids, query)

    # Trained on programmed streams, the space would be defined by the recommender it judges.
    if ((contexts["channel"] == "programmed") & (contexts["plays"] > 0)).any():
        yield choice("organic_sessions", "sessions", "side = 0")
    yield choice("sessions", "sessions")
    yield choice("user_items", "user_items")


def _choice(build: Build, file: Path, ids: np.ndarray, query: str) -> Choice:
    build.db.execute(f"COPY ({query}) TO {literal(str(file))} (FORMAT parquet)")
    min_count = build.settings.embeddings.min_count
    return Choice(file.name, StreamedCorpus(partial(_pieces, file), len(ids), min_count), ids)


def _pieces(file: Path) -> Iterator[Corpus]:
    """Each ends with a whole sequence."""
    held = np.zeros((2, 0), dtype=np.int64)
    with pq.ParquetFile(file, pre_buffer=False) as stored:
        for batch in stored.iter_batches(TOKENS_AT_A_TIME, use_threads=False):
            rows = np.hstack([held, np.stack([batch["sequence"], batch["item"]])])
            last = int(np.argmax(rows[0] == rows[0, -1]))
            yield Corpus(*rows[:, :last])
            held = rows[:, last:]
    yield Corpus(*held)
