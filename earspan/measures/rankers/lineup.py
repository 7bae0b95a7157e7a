"""Every ranker's lists for any number of users, a block at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from earspan.measures.arrays import Floats, Integers
from earspan.measures.rankers import rerank
from earspan.measures.rankers.inputs import Listeners, Ranker, Songs, best
from earspan.measures.rankers.learned import Learned
from earspan.measures.rankers.simple import Popularity, Relevance

NO_ITEM = -1
CELLS_PER_BLOCK = 2_000_000
RERANKERS = {
    "diversity_aware": rerank.diversity_aware,
    "mmr": rerank.mmr,
    "tag_calibrated": rerank.tag_calibrated,
}
RANKERS = ("popularity", "relevance", "learned", *RERANKERS)


@dataclass(frozen=True)
class Lineup:
    """The rankers that these songs allow. A list is item indices, filled up with NO_ITEM."""

    songs: Songs
    candidates: Integers  # in the order that breaks ties
    length: int
    repeats: bool
    learned: Learned | None = None

    @property
    def rerankers(self) -> list[str]:
        vectors, tags = self.songs.has_vectors, self.songs.has_tags
        possible = {"diversity_aware": vectors or tags, "mmr": vectors, "tag_calibrated": tags}
        return [name for name in RERANKERS if possible[name] and self.learned]

    @property
    def pool_size(self) -> int:
        """How many of the learned ranker's best songs a re-ranker chooses from."""
        return min(max(100, 5 * self.length), len(self.candidates))

    def blocks(self, users: int) -> Iterator[Integers]:
        cells = max(len(self.candidates), self.pool_size**2, self.songs.tags.shape[1], 1)
        size = max(1, CELLS_PER_BLOCK // cells)
        return (np.arange(start, min(users, start + size)) for start in range(0, users, size))

    def top(self, ranker: Ranker, listeners: Listeners, count: int) -> tuple[Integers, Floats]:
        """Of one block: each user's best candidates, and their scores."""
        scores = ranker.score(listeners, self.candidates)
        if not self.repeats:
            scores[listeners.plays[:, self.candidates].nonzero()] = -np.inf
        places = best(scores, count)
        scores = np.take_along_axis(scores, places, axis=1)
        return np.where(np.isfinite(scores), self.candidates[places], NO_ITEM), scores

    def lists(self, listeners: Listeners, trade_offs: Mapping[str, Floats]) -> dict[str, Integers]:
        """Of one block: users by variants by ranks.

        A re-ranker has a variant for each column of its trade-offs, and the others have one.
        """
        plain: dict[str, Ranker] = {"popularity": Popularity(self.songs)}
        if self.songs.has_vectors:
            plain["relevance"] = Relevance(self.songs)
        found = {
            name: self.top(ranker, listeners, self.length)[0][:, None]
            for name, ranker in plain.items()
        }
        if self.learned:
            items, scores = self.top(self.learned, listeners, self.pool_size)
            found["learned"] = items[:, None, : self.length]
            length = min(self.length, items.shape[1])
            pool = rerank.Pool(self.songs, listeners.plays, np.maximum(items, 0), scores, length)
            for name in self.rerankers:
                found[name] = _in_order(items, RERANKERS[name](pool, trade_offs[name]))
        return found


def _in_order(items: Integers, places: Integers) -> Integers:
    """A list is as diverse in any order, so the most relevant of its songs go first."""
    padded = np.pad(items, ((0, 0), (0, 1)), constant_values=NO_ITEM)
    places = np.sort(np.where(places < 0, items.shape[1], places), axis=2)
    return np.take_along_axis(padded[:, None], places, axis=2)
