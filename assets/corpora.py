"""Choosing what to train on: playlists, else sessions, else each user's items."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from pandas.util import hash_array

from earspan.assets import graph, walks
from earspan.assets.shard_files import read_streams, where
from earspan.assets.shards import Shards
from earspan.assets.step import Build
from earspan.measures.arrays import Floats, Integers, run_numbers, run_starts
from earspan.measures.corpus import Corpus
from earspan.sql import files
from earspan.sql.database import scalar

READS = ("interactions", "playlists", "items", "fit_items")
FEWEST_ITEMS, FEWEST_TOKENS = 50, 1000
# A corpus must reach this share of the plays that the best one reaches.
ENOUGH_COVERAGE = 0.8
# A larger corpus is sampled down to so many tokens, or so many per item if that is more.
MOST_TOKENS, TOKENS_PER_ITEM = 4_000_000, 20


@dataclass(frozen=True)
class Choice:
    origin: str
    corpus: Corpus
    item_ids: np.ndarray
    plays: Floats
    # What stands for each item in the corpus: its own index, or a number for its artist.
    token: Integers
    level: str = "item"

    def is_large_enough(self) -> bool:
        return len(self.corpus) >= FEWEST_TOKENS and self._learned().sum() >= FEWEST_ITEMS

    def coverage(self) -> float:
        return float(self.plays[self._learned()[self.token]].sum() / max(self.plays.sum(), 1))

    def _learned(self) -> np.ndarray:
        return np.bincount(self.corpus.item, minlength=len(self.token)) > 0


def chosen_corpus(build: Build) -> Choice | None:
    """None if every corpus is too small."""
    return _first_good(_from_playlists(build)) or _first_good(_from_listening(build))


def _first_good(choices: Iterator[Choice]) -> Choice | None:
    tried = []
    for choice in filter(Choice.is_large_enough, choices):
        tried.append(choice)
        if choice.coverage() >= ENOUGH_COVERAGE:
            break
    best = max(map(Choice.coverage, tried), default=0)
    return next((choice for choice in tried if choice.coverage() >= ENOUGH_COVERAGE * best), None)


def _from_playlists(build: Build) -> Iterator[Choice]:
    if not scalar(build.db, "SELECT count(*) FROM playlists"):
        return
    build.temporary("corpus_items", "corpus/items")
    items = graph.arrays(build, "FROM corpus_items ORDER BY item_index")
    rows = graph.arrays(build, files.query("corpus/playlists"), _share(build, items["entries"]))
    corpus = Corpus(rows["sequence"], rows["item"], rows["sequence"])
    choice = Choice("playlists", corpus, items["item_id"], items["plays"], items["item_index"])
    yield from _at_each_level(build, choice, lambda: items["artist_index"])


def _from_listening(build: Build) -> Iterator[Choice]:
    shards = Shards(build)
    if not shards.files:
        return
    ids, totals = shards.ids("item").to_numpy(), walks.item_totals(shards)
    dated = "SELECT count(*) FROM interactions WHERE plays > 0 AND played_at IS NOT NULL"
    for origin, read, tokens in (
        ("sessions", _sessions, scalar(build.db, dated)),
        ("user_items", _user_items, totals.listeners.sum()),
    ):
        if tokens:
            share = _share(build, totals.listeners, tokens)
            parts = shards.map(partial(read, share), f"reading {origin.replace('_', ' ')}")
            corpus = Corpus(*np.hstack([*parts]))
            choice = Choice(origin, corpus, ids, totals.plays, np.arange(len(ids)))
            yield from _at_each_level(build, choice, shards.artists)


def _share(build: Build, listeners: Floats, tokens: float | None = None) -> float:
    items = int(np.count_nonzero(listeners >= build.settings.embeddings.min_listeners))
    return float(max(MOST_TOKENS, TOKENS_PER_ITEM * items) / (tokens or listeners.sum()))


def _at_each_level(build: Build, raw: Choice, artists: Callable[[], Integers]) -> Iterator[Choice]:
    """All songs take their artist's vector or none does: a mixture would make rare songs alike."""
    fewest = build.settings.embeddings.min_count, build.settings.embeddings.min_listeners
    yield replace(raw, corpus=raw.corpus.learnable(*fewest))
    if ((artist := artists()) >= 0).any():
        token = np.unique(np.where(artist >= 0, artist, -1 - raw.token), return_inverse=True)[1]
        corpus = replace(raw.corpus, item=token[raw.corpus.item]).learnable(*fewest)
        yield replace(raw, corpus=corpus, token=token, level="artist")


def _sessions(share: float, file: Path) -> Integers:
    """A seeded share of a shard's sessions, of every channel, as the rows of a corpus.

    Half of them have their streams dealt anew within each user. Sessions as played make a channel
    that shuffles look narrow, and dealt ones do so for a channel that keeps a style.
    """
    rows = read_streams(file, "user", "user_seed", "session", "time", "item")
    rows = where(rows, rows["session"] >= 0)
    starts = run_starts(rows["user"], rows["session"])
    lot = _chance(rows["user_seed"][starts[:-1]], rows["time"][starts[:-1]]).repeat(np.diff(starts))
    rows, dealt = where(rows, lot < share), np.flatnonzero(lot[lot < share] < min(share, 1) / 2)
    user, chance = rows["user"], _chance(rows["user_seed"] + rows["time"], rows["item"])
    # A shard lists streams of the same moment by item, which would make neighbours of like ids.
    order = np.lexsort((chance, run_numbers(run_starts(user, rows["time"]))))
    order[dealt] = dealt[np.lexsort((chance[dealt], user[dealt]))]
    return np.stack([(user << 32) + rows["session"], rows["item"][order], user])


def _user_items(share: float, file: Path) -> Integers:
    """Each item of a seeded share of a shard's users, once, in random order."""
    rows = read_streams(file, "user", "user_seed", "item")
    rows = where(rows, rows["user_seed"] < share * 2**32)
    order = np.lexsort((_chance(rows["user_seed"], rows["item"]), rows["user"]))
    user, item = rows["user"][order], rows["item"][order]
    return np.stack([user, item, user])[:, run_starts(user, item)[:-1]]


def _chance(seed: Integers, key: Integers) -> Floats:
    """From 0 to 1, and the same for the same two numbers."""
    return hash_array(hash_array(seed) + key.astype(np.uint64)) / 2.0**64
