"""Anderson et al.'s user, song and pair features. Genres are the tags with most listeners."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from earspan.measures.arrays import Floats, Integers, Matrix, ratio, with_values
from earspan.measures.rankers.inputs import NO_ATTRIBUTE, Listeners, Songs, shares, unit_rows

GENRES = 20
ATTRIBUTE_VALUES = 20


@dataclass(frozen=True)
class Tastes:
    """Of a block of users."""

    features: Floats
    centre: Floats
    even_centre: Floats  # with damped plays, so that one song on repeat is not the whole taste
    tags: Matrix


@dataclass(frozen=True)
class Features:
    songs: Songs
    genres: Integers
    attribute_values: Integers

    @classmethod
    def choose(cls, songs: Songs, listeners: Listeners) -> Self:
        """With the commonest genres and attribute values."""
        audience = np.asarray(songs.listeners @ songs.tag_shares)
        codes = np.zeros(0, np.int64) if listeners.attribute is None else listeners.attribute
        values, counts = np.unique(codes[codes != NO_ATTRIBUTE], return_counts=True)
        return cls(
            songs,
            np.argsort(-audience, kind="stable")[:GENRES],
            values[np.argsort(-counts, kind="stable")[:ATTRIBUTE_VALUES]],
        )

    @cached_property
    def _song_tags(self) -> Matrix:
        return _root_shares(self.songs.tags)

    def of_songs(self, items: Integers) -> Floats:
        songs = self.songs
        return np.column_stack(
            [
                np.log1p(songs.streams[items]),
                np.log1p(songs.listeners[items]),
                songs.embedded[items],
                np.log1p(np.diff(songs.tags.indptr)[items]),
                songs.unit[items],
                self._song_tags[items][:, self.genres].toarray(),
            ]
        )

    def of_users(self, listeners: Listeners) -> Tastes:
        plays, songs = listeners.plays, self.songs
        even = shares(with_values(plays, np.log1p(plays.data)))
        mean_unit = np.asarray(even @ songs.unit)
        tags = _root_shares(csr_array(even @ songs.tag_shares))
        attribute = listeners.attribute
        codes = np.full(len(listeners), NO_ATTRIBUTE) if attribute is None else attribute
        features = np.column_stack(
            [
                np.log1p(np.diff(plays.indptr)),
                np.asarray(even @ np.log1p(songs.listeners)),
                np.linalg.norm(mean_unit, axis=1),
                mean_unit,
                tags[:, self.genres].toarray(),
                codes[:, None] == self.attribute_values,
            ]
        )
        centre = unit_rows(np.asarray(plays @ songs.vectors))
        return Tastes(features, centre, unit_rows(mean_unit), tags)

    def of_grid(self, tastes: Tastes, items: Integers) -> Floats:
        """Interaction features by users by items."""
        unit = self.songs.unit[items].T
        affinity = (self._song_tags[items] @ tastes.tags.T.toarray()).T
        return np.stack([tastes.centre @ unit, tastes.even_centre @ unit, np.asarray(affinity)])

    def of_pairs(self, tastes: Tastes, users: Integers, items: Integers) -> Floats:
        """Pairs by interaction features."""
        unit = self.songs.unit[items]
        shared = tastes.tags[users].multiply(self._song_tags[items])
        cosines = [
            (centre[users] * unit).sum(axis=1) for centre in (tastes.centre, tastes.even_centre)
        ]
        return np.column_stack([*cosines, np.asarray(shared.sum(axis=1))])


def _root_shares(weights: Matrix) -> Matrix:
    """Rows of length 1, whose products are the overlap of two distributions (Bhattacharyya)."""
    return csr_array(diags_array(np.sqrt(ratio(1, weights.sum(axis=1), 0))) @ weights.sqrt())
