"""What a ranker may know: songs and listeners as they stood before it is judged."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from earspan.measures.arrays import Floats, Integers, Matrix, ratio

NO_ATTRIBUTE = -1


@dataclass(frozen=True)
class Songs:
    """One row per item. A zero vector means that it has none; either matrix may have no columns."""

    vectors: Floats
    tags: Matrix
    streams: Floats
    listeners: Floats

    @classmethod
    def of(cls, plays: Matrix, vectors: Floats, tags: Matrix) -> Self:
        """With popularity counted from these plays, users by items."""
        listeners = np.bincount(plays.indices, minlength=plays.shape[1]).astype(np.float64)
        return cls(vectors, tags, np.asarray(plays.sum(axis=0)), listeners)

    @cached_property
    def unit(self) -> Floats:
        return unit_rows(self.vectors)

    @cached_property
    def tag_shares(self) -> Matrix:
        return shares(self.tags)

    @cached_property
    def embedded(self) -> NDArray[np.bool_]:
        return np.asarray(self.vectors.any(axis=1))

    @property
    def has_vectors(self) -> bool:
        return bool(self.embedded.any())

    @property
    def has_tags(self) -> bool:
        return self.tags.nnz > 0

    def by_popularity(self, items: Integers) -> Integers:
        """Most streamed first. `best` breaks ties by place, so this is the order to score in."""
        return items[np.lexsort((items, -self.streams[items]))]


@dataclass(frozen=True)
class Listeners:
    """Past plays, users by items, and each user's code for an attribute such as country."""

    plays: Matrix
    attribute: Integers | None = None

    def __len__(self) -> int:
        return self.plays.shape[0]

    def __getitem__(self, rows: Integers) -> "Listeners":
        return Listeners(self.plays[rows], None if self.attribute is None else self.attribute[rows])


class Ranker(Protocol):
    def score(self, listeners: Listeners, items: Integers) -> Floats:
        """Listeners by items, higher is better. Dense, so pass a block of users at a time."""


def best(scores: Floats, count: int) -> Integers:
    """The places of each row's highest scores, best first. Ties go to the earlier place."""
    count = min(count, scores.shape[1])
    if count == 0:
        return np.zeros((len(scores), 0), dtype=np.int64)
    cut = np.partition(scores, -count, axis=1)[:, [-count]]
    above, level = scores > cut, scores == cut
    room = count - above.sum(axis=1, keepdims=True)
    kept: NDArray[np.bool_] = above | (level & (level.cumsum(axis=1, dtype=np.int32) <= room))
    places = np.nonzero(kept)[1].reshape(len(scores), count)
    order = np.argsort(-np.take_along_axis(scores, places, axis=1), axis=1, kind="stable")
    return np.take_along_axis(places, order, axis=1)


def unit_rows(vectors: Floats) -> Floats:
    return ratio(vectors, np.linalg.norm(vectors, axis=1, keepdims=True), 0)


def shares(weights: Matrix) -> Matrix:
    """Each row over its sum."""
    return csr_array(diags_array(ratio(1, weights.sum(axis=1), 0)) @ weights)


def rows_of(pattern: Matrix) -> Integers:
    """The row of each stored value."""
    return np.repeat(np.arange(pattern.shape[0]), np.diff(pattern.indptr))
