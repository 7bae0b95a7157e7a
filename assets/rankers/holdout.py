"""Listening cut into training, validation and test, as the arrays that rankers take."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from earspan.assets.core.build import Build
from earspan.assets.embeddings import early
from earspan.assets.rankers import indexes
from earspan.errors import EarspanError
from earspan.measures.arrays import Floats, Integers, Matrix, matrix
from earspan.measures.breadth import BREADTH_SIGN
from earspan.measures.rankers.evaluation import Panel, list_measures, segments_of
from earspan.measures.rankers.inputs import Listeners, Songs
from earspan.measures.rankers.lineup import Lineup
from earspan.measures.ranks import diversity_percentile
from earspan.settings.rankers import Rankers
from earspan.sql import files
from earspan.store import catalogue
from earspan.store.database import arrays, scalar

READS, SETTINGS = (*early.READS, "user_attributes"), (*early.SETTINGS, "rankers", "comparisons")
# Learning, tuning and the test each take a seeded sample of so many users.
PANEL_USERS = 10_000


@dataclass(frozen=True)
class Past:
    """What was known when a part began. Only `panel` reads the part itself."""

    build: Build
    part: Literal["validation", "test"]
    vectors: Floats
    weights: Matrix
    attribute: Integers
    no_vectors: str | None

    def before_validation(self) -> "Past":
        return replace(self, part="validation")

    @property
    def _links(self) -> str:
        columns = f"shard, user_index, item_index, before_{self.part} AS plays"
        return f"(SELECT {columns} FROM past_links WHERE before_{self.part} > 0)"

    @cached_property
    def lineup(self) -> Lineup:
        """As it is taught and tested, without the learned ranker."""
        settings, size = self.build.settings.rankers, len(self.vectors)
        totals = f"SELECT item_index, sum(plays), count(*) FROM {self._links} GROUP BY item_index"
        played, *counts = arrays(self.build.db, totals)
        streams, listeners = (np.bincount(played, n, size).astype(np.float64) for n in counts)
        songs = Songs(self.vectors, self.weights, streams, listeners)
        if settings.playlist:
            listed = "SELECT item_index FROM item_index SEMI JOIN playlist_songs USING (item_id)"
            candidates = songs.by_popularity(arrays(self.build.db, listed)[0])
        else:
            candidates = songs.by_popularity(played)[: settings.candidates]
        # A random hold-out takes whole songs, so one that the user knows could never be a hit.
        by_song = scalar(self.build.db, "SELECT holdout = 'random' FROM split")
        repeats = settings.lists_repeat and not by_song
        return Lineup(songs, candidates, settings.list_length, repeats)

    @cached_property
    def segment(self) -> Integers:
        """By user index. Without vectors, Herfindahl diversity stands in for the GS-score."""
        songs = self.lineup.songs
        measure = list_measures(songs)[0 if songs.has_vectors else 1]
        narrowness, plays = np.full((2, len(self.attribute)), np.nan)
        fewest = self.build.settings.comparisons.min_streams
        for users, listeners in self.shards():
            scores: Floats = -BREADTH_SIGN[measure.name] * measure.score(listeners.plays)
            enough = listeners.plays @ measure.scorable >= fewest
            narrowness[users] = np.where(enough, scores, np.nan)
            plays[users] = listeners.plays.sum(axis=1)
        return segments_of(diversity_percentile(narrowness, plays))

    def shards(self) -> Iterator[tuple[Integers, Listeners]]:
        shards = f"SELECT DISTINCT shard FROM {self._links} ORDER BY shard"
        for shard in arrays(self.build.db, shards)[0].tolist():
            yield self._listeners("shard = ?", shard)

    def panel(self, *, anywhere: bool = False) -> Panel:
        """With `anywhere`, songs outside rankers.playlist count too."""
        self.build.db.execute(
            f"CREATE OR REPLACE TEMP TABLE wanted AS {files.query('rankers/wanted')}",
            {
                "part": self.part,
                "anywhere": anywhere or not self.build.settings.rankers.playlist,
                "repeats": self.lineup.repeats,
                "users": PANEL_USERS,
            },
        )
        users, listeners = self._listeners("user_index IN (SELECT user_index FROM wanted)")
        user, item = arrays(self.build.db, "FROM wanted")
        row, known = np.searchsorted(users, user), item >= 0
        later = matrix(row[known], item[known], np.ones(known.sum()), listeners.plays.shape)
        wanted = np.bincount(row, minlength=len(users)).astype(np.float64)
        return Panel(listeners, later, wanted, self.segment[users])

    def _listeners(self, condition: str, *parameters: object) -> tuple[Integers, Listeners]:
        links = f"SELECT user_index, item_index, plays FROM {self._links} WHERE {condition}"
        user, item, plays = arrays(self.build.db, links, *parameters)
        users, rows = np.unique(user, return_inverse=True)
        played = matrix(rows, item, plays, (len(users), len(self.vectors)))
        return users, Listeners(played, self.attribute[users])


def before_the_test(build: Build) -> Past:
    """Makes the temporary tables `split` and `parts`.

    Vectors from listening are trained on the training part alone. They would otherwise hold the
    answers that the learned ranker is taught with, and it would trust them too much.
    """
    _find_playlist(build)
    for name in ("split", "parts"):
        build.temporary(name, files.query(f"rankers/{name}"))
    past, training = "FROM parts WHERE part <> 'test'", "FROM parts WHERE part = 'training'"
    vectors = early.vectors_of(build, build.chosen(training))
    vocabulary = early.vocabulary(build, build.chosen(past))
    indexes.index(build, past, "playlist_songs")
    build.temporary("past_links", files.query("rankers/links"))
    return Past(
        build,
        "test",
        catalogue.item_vectors(build.db, indexes.ITEMS, vectors.query),
        catalogue.tag_weights(build.db, indexes.ITEMS, vocabulary),
        _attribute(build),
        vectors.reason,
    )


def _attribute(build: Build) -> Integers:
    """A code by user index. The default attribute may be absent, but a chosen one is a mistake."""
    name = build.settings.rankers.attribute
    present = "SELECT count(*) FROM user_attributes WHERE attribute = folded(?)"
    if name not in ("", Rankers().attribute) and not scalar(build.db, present, name):
        raise EarspanError(
            f"rankers.attribute is {name}, which no user has. Name a column of the users file, "
            "or leave it empty."
        )
    codes: Integers = arrays(build.db, files.query("rankers/attribute"))[0]
    return codes


def _find_playlist(build: Build) -> None:
    playlist = build.settings.rankers.playlist
    build.db.execute(
        "CREATE TEMP TABLE playlist_songs AS "
        "SELECT DISTINCT item_id FROM playlists WHERE playlist_id = ?",
        [playlist],
    )
    if playlist and not scalar(build.db, "SELECT count(*) FROM playlist_songs"):
        raise EarspanError(
            "rankers.playlist is not a playlist_id of the playlists file. Correct it in "
            "earspan.toml, or leave it empty to rank the catalogue."
        )
