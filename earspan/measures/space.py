"""Anderson et al.'s generalist-specialist score in a space of item vectors."""

import numpy as np

from earspan.measures.arrays import ROUNDING, Columns, Floats, Matrix, compiled, ratio, snap
from earspan.measures.prefetch import prefetch_vector
from earspan.measures.walk_loops import Links


class Space:
    """One row of `vectors` per item; a zero row means that the item has no vector."""

    def __init__(self, vectors: Floats) -> None:
        self._lengths = np.linalg.norm(vectors, axis=1)
        self.unit = ratio(vectors, self._lengths[:, None], 0)
        self.has_vector = self._lengths > 0

    def users(self, plays: Matrix) -> Columns:
        """The play-weighted mean cosine between each user's items and their raw centre."""
        embedded_plays = plays @ self.has_vector.astype(np.float64)
        cosines, length = along_centres(Links.of(plays), self.unit, self._lengths)
        # Vectors that cancel leave rounding noise, which has no direction.
        length[length <= ROUNDING * (plays @ self._lengths)] = 0
        return {
            "gs_score": snap(ratio(cosines, length * embedded_plays), -1, 1),
            "embedded_plays": embedded_plays,
        }

    def gs_score(self, plays: Matrix) -> Floats:
        return self.users(plays)["gs_score"]

    def mean_cosine(self) -> float:
        """Over all pairs of different items. Near 1, every listener would look narrow."""
        count = int(self.has_vector.sum())
        total = self.unit.sum(axis=0)
        return float(snap(ratio(total @ total - count, count * (count - 1)), -1, 1))


@compiled
def along_centres(links: Links, unit: Floats, lengths: Floats) -> tuple[Floats, Floats]:
    """By row: the sum of its unit vectors times the sum of its vectors, and the latter's length."""
    users, width = len(links.starts) - 1, unit.shape[1]
    products, squares = np.zeros(users), np.zeros(users)
    directions, centre = np.zeros(width), np.zeros(width)
    for user in range(users):
        for link in range(links.starts[user], links.starts[user + 1]):
            prefetch_vector(unit, links.items, link)
            item, plays = np.uint64(links.items[link]), links.plays[link]
            weight = plays * lengths[item]
            for axis in range(width):
                directions[axis] += plays * unit[item, axis]
                centre[axis] += weight * unit[item, axis]
        product = square = 0.0
        for axis in range(width):
            product, square = product + directions[axis] * centre[axis], square + centre[axis] ** 2
            directions[axis] = centre[axis] = 0
        products[user], squares[user] = product, square
    return products, np.sqrt(squares)
