"""Choosing what to train on: playlists, else sessions, else each user's items."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from pandas.util import hash_array

from earspan.assets.core.asset import LISTENING
from earspan.assets.core.build import Build
from earspan.measures.arrays import Floats, Integers, run_numbers, run_starts
from earspan.measures.corpus import Corpus
from earspan.sql import files
from earspan.store.database import arrays, scalar
from earspan.store.listening import Listening
from earspan.store.shards import Shard, where

READS, SETTINGS = ("interactions", "playlists", "items"), (*LISTENING, "embeddings")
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


def chosen_corpus(build: Build, listening: Listening) -> Choice | None:
    """None if every corpus is too small."""
    found = _first_good(_from_playlists(build, listening))
    found = found or _first_good(_from_listening(build, listening))
    build.make_room()
    return found


def _first_good(choices: Iterator[Choice]) -> Choice | None:
    tried = []
    for choice in filter(Choice.is_large_enough, choices):
        tried.append(choice)
        if choice.coverage() >= ENOUGH_COVERAGE:
            break
    best = max(map(Choice.coverage, tried), default=0)
    return next((choice for choice in tried if choice.coverage() >= ENOUGH_COVERAGE * best), None)


def _from_playlists(build: Build, listening: Listening) -> Iterator[Choice]:
    if not scalar(build.db, "SELECT count(*) FROM playlists"):
        return
    heard = {"item_id": build.events.item_ids, "plays": listening.totals.plays}
    build.db.register("heard", pd.DataFrame(heard).iloc[listening.items])
    build.temporary("corpus_items", files.query("embeddings/corpus_items"))
    build.db.unregister("heard")
    ids, index, artist, plays, entries = arrays(build.db, "FROM corpus_items ORDER BY item_index")
    query = files.query("embeddings/corpus_playlists")
    sequence, item = arrays(build.db, query, _share(build, entries))
    choice = Choice("playlists", Corpus(sequence, item, sequence), ids, plays, index)
    yield from _at_each_level(build, choice, lambda: artist)


def _from_listening(build: Build, listening: Listening) -> Iterator[Choice]:
    """Items are numbered among these alone, so that later ones change no random draw."""
    items, totals = listening.items, listening.totals
    ids, number = build.events.item_ids.to_numpy()[items], np.zeros(len(totals.plays), np.int64)
    number[items] = np.arange(len(items))
    for origin, read, tokens in (
        ("sessions", _sessions, sum(stretch.dated_streams for stretch in listening.stretches)),
        ("user_items", _user_items, totals.listeners.sum()),
    ):
        if tokens:
            work = partial(read, _share(build, totals.listeners, tokens), number)
            corpus = Corpus(
                *np.hstack([*listening.map(work, f"reading {origin.replace('_', ' ')}")])
            )
            choice = Choice(origin, corpus, ids, totals.plays[items], number[items])
            yield from _at_each_level(build, choice, lambda: build.artists[items])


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


def _sessions(share: float, number: Integers, shard: Shard) -> Integers:
    """A seeded share of a shard's sessions, of every channel, as the rows of a corpus.

    Half of them have their streams mixed within each user. Sessions as played make a channel
    that shuffles look narrow, and mixed ones do so for a channel that keeps a style.
    """
    rows = shard.streams("user", "user_seed", "session", "time", "item")
    rows = where(rows | {"item": number[rows["item"]]}, rows["session"] >= 0)
    starts = run_starts(rows["user"], rows["session"])
    lot = _chance(rows["user_seed"][starts[:-1]], rows["time"][starts[:-1]]).repeat(np.diff(starts))
    rows, mixed = where(rows, lot < share), np.flatnonzero(lot[lot < share] < min(share, 1) / 2)
    user, chance = rows["user"], _chance(rows["user_seed"] + rows["time"], rows["item"])
    # A shard lists streams of the same moment by item, which would make neighbours of like ids.
    order = np.lexsort((chance, run_numbers(run_starts(user, rows["time"]))))
    order[mixed] = mixed[np.lexsort((chance[mixed], user[mixed]))]
    return np.stack([(user << 32) + rows["session"], rows["item"][order], user])


def _user_items(share: float, number: Integers, shard: Shard) -> Integers:
    """Each item of a seeded share of a shard's users, once, in random order."""
    rows = shard.streams("user", "user_seed", "item")
    rows = where(rows | {"item": number[rows["item"]]}, rows["user_seed"] < share * 2**32)
    order = np.lexsort((_chance(rows["user_seed"], rows["item"]), rows["user"]))
    user, item = rows["user"][order], rows["item"][order]
    return np.stack([user, item, user])[:, run_starts(user, item)[:-1]]


def _chance(seed: Integers, key: Integers) -> Floats:
    """From 0 to 1, and the same for the same two numbers."""
    return hash_array(hash_array(seed) + key.astype(np.uint64)) / 2.0**64
