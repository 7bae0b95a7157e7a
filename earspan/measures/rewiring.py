"""Calibration at any order, by rewiring the links as the closed forms of order 2 assume."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np
from scipy.special import boxcox, inv_boxcox, stdtrit

from earspan.measures.arrays import ROUNDING, Columns, Floats, Matrix, matrix, ratio
from earspan.measures.walk import TagWalk


class Rewiring:
    """Deals the item ends of all links anew. `shards` hold the plays of tagged items."""

    def __init__(self, shards: Sequence[Matrix], walk: TagWalk, orders: Floats, seed: int) -> None:
        self._shards, self._walk, self._orders, self._seed = shards, walk, orders, seed
        self._items = np.concatenate([plays.indices for plays in shards])
        self._plays = np.concatenate([plays.data for plays in shards])

    def diversity(self, shuffle: int) -> tuple[Floats, Floats]:
        """Users by orders and tags by orders, in this shuffle."""
        shuffled = np.random.default_rng([self._seed, shuffle]).permutation(len(self._items))
        ends = np.cumsum([plays.nnz for plays in self._shards])
        users, audiences = [], []
        for plays, links in zip(self._shards, np.split(shuffled, ends[:-1]), strict=True):
            user, item = plays.tocoo().row, self._items[links]
            # Weights stay at the end where the walk starts, so that its volume of plays is kept.
            for_users = matrix(user, item, plays.data, plays.shape)
            for_tags = matrix(user, item, self._plays[links], plays.shape)
            users.append(self._walk.attention(for_users, self._orders))
            audiences.append(self._walk.profiles(for_tags, self._orders)[1])
        return np.concatenate(users), reduce(add, audiences).diversity()


class Calibration:
    """Running sums of rewired diversity, relative to the observed.

    Up to order 2 the mean is that of sum p ** order, as in the closed form. Above, one extreme
    shuffle would rule such a mean, so it stays harmonic.
    """

    def __init__(self, observed: Floats, orders: Floats) -> None:
        self._observed = observed
        self._exponents = np.maximum(1 - orders, -1)
        self._shuffles = 0
        self._sum, self._squares, self._narrower = np.zeros((3, *observed.shape))

    def add(self, rewired: Floats) -> None:
        relative = rewired / self._observed
        scaled = boxcox(relative, self._exponents)
        self._shuffles += 1
        self._sum += scaled
        self._squares += scaled**2
        self._narrower += np.where(abs(relative - 1) <= ROUNDING, 0.5, relative < 1)

    def columns(self) -> Columns:
        """All NaN before the first shuffle."""
        count = self._shuffles
        mean = ratio(self._sum, count)
        variance = np.maximum(ratio(self._squares - count * mean**2, count - 1), 0)
        margin = stdtrit(count - 1, 0.975) * np.sqrt(ratio(variance, count))
        low, middle, high = (
            ratio(1, inv_boxcox(mean + side * margin, self._exponents)) for side in (1, 0, -1)
        )
        return {
            "expected": self._observed / middle,
            "calibrated": middle,
            "calibrated_low": low,
            "calibrated_high": high,
            "share_rewired_narrower": ratio(self._narrower, count),
        }
