"""Choosing a list from a ranker's best songs, one at a time, by relevance and by a gain in variety.

Each step takes the song with the highest (1 - trade-off) * relevance + trade-off * gain.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from earspan.measures.arrays import ROUNDING, Floats, Integers, Matrix, compiled, ratio
from earspan.measures.rankers.inputs import Songs, shares

# Steck's smoothing, without which a tag that the list lacks would be infinitely far off.
SMOOTHING = 0.01


@dataclass(frozen=True)
class Pool:
    """A block of users' best songs, best first. A place with no song has a score of -inf."""

    songs: Songs
    plays: Matrix
    items: Integers
    log_odds: Floats
    length: int

    @cached_property
    def relevance(self) -> Floats:
        """The odds of a play, over their mean in the list that has no trade-off."""
        odds = np.exp(self.log_odds - np.nan_to_num(self.log_odds[:, :1], neginf=0))
        return ratio(odds, odds[:, : self.length].mean(axis=1, keepdims=True), 0)

    @cached_property
    def cosines(self) -> Floats:
        unit = self.songs.unit[self.items]
        cosines: Floats = unit @ unit.transpose(0, 2, 1)
        return cosines

    @cached_property
    def taste(self) -> Matrix:
        """Where each user's walk to the tags ends."""
        return shares(csr_array(self.plays @ self.songs.tag_shares))

    def worth(self, trade_offs: Floats) -> Floats:
        """Users by trade-offs by places."""
        worth = (1 - trade_offs[..., None]) * self.relevance[:, None]
        return np.where(np.isfinite(self.log_odds)[:, None], worth, -np.inf)


class _Breadth:
    """Of a user's past and a growing list: 1 / the squared length of their mean point.

    On tag shares that is Herfindahl diversity, and on unit vectors 1 / GS-score squared. The past
    weighs as much as a full list, or a heavy listener's list would count for nothing.
    """

    def __init__(self, pool: Pool, products: Floats, with_past: Floats, past: Floats) -> None:
        self._products = products
        self._own = np.diagonal(products, axis1=1, axis2=2)[:, None]
        self._overlap = pool.length * with_past[:, None]
        self._square = pool.length**2 * past[:, None, None]
        self._count = pool.length * (past > 0)[:, None, None].astype(np.float64)

    def gain(self) -> Floats:
        """The rise in log breadth, times the count so that every step is on one scale."""
        square = np.maximum(self._square + 2 * self._overlap + self._own, ROUNDING)
        rise = self._square / square * ratio(self._count + 1, self._count, 1) ** 2
        # A song that this measure cannot score gains nothing.
        gain: Floats = np.log(np.maximum(rise, ROUNDING)) * (self._count * (self._own > 0))
        return gain

    def add(self, places: Integers) -> None:
        own = np.take_along_axis(self._own, places[..., None], axis=2)
        overlap = np.take_along_axis(self._overlap, places[..., None], axis=2)
        self._square = self._square + 2 * overlap + own
        self._count = self._count + (own > 0)
        self._overlap = self._overlap + _rows(self._products, places)


class _Novelty:
    def __init__(self, pool: Pool) -> None:
        known = pool.songs.embedded[pool.items] & np.isfinite(pool.log_odds)
        self._known = known[:, None]
        self._cosines = np.where(known[:, :, None] & self._known, pool.cosines, -1)
        self._nearest = np.full(self._known.shape, -1.0)

    def gain(self) -> Floats:
        # A song with no vector counts as typical, and not as the most different of all.
        typical = ratio((self._nearest * self._known).sum(axis=2), self._known.sum(axis=2), 0)
        return -np.where(self._known, self._nearest, typical[..., None])

    def add(self, places: Integers) -> None:
        self._nearest = np.maximum(self._nearest, _rows(self._cosines, places))


def diversity_aware(pool: Pool, trade_offs: Floats) -> Integers:
    """The gain is in the user's own breadth, by both papers' measures alike."""
    songs, breadths = pool.songs, []
    if songs.has_vectors:
        embedded = np.asarray(pool.plays @ songs.embedded)
        centre = ratio(np.asarray(pool.plays @ songs.unit), embedded[:, None], 0)
        with_past = np.einsum("upd,ud->up", songs.unit[pool.items], centre)
        breadths.append(_Breadth(pool, pool.cosines, with_past, (centre**2).sum(axis=1)))
    if songs.has_tags:
        products, with_past = np.empty(pool.cosines.shape), np.empty(pool.items.shape)
        for user, taste in enumerate(pool.taste.toarray()):
            tags = songs.tag_shares[pool.items[user]]
            products[user], with_past[user] = tags @ tags.toarray().T, tags @ taste
        breadths.append(_Breadth(pool, products, with_past, pool.taste.power(2).sum(axis=1)))

    return _greedy(pool, trade_offs, breadths)


def mmr(pool: Pool, trade_offs: Floats) -> Integers:
    """Carbonell and Goldstein: the gain is minus the cosine to the nearest song already chosen."""
    return _greedy(pool, trade_offs, [_Novelty(pool)])


def tag_calibrated(pool: Pool, trade_offs: Floats) -> Integers:
    """Steck: the gain is the fall in the divergence of the list's tags from the user's."""
    tags = pool.songs.tag_shares
    starts, indices = (np.asarray(part, np.int64) for part in (tags.indptr, tags.indices))
    worth, taste = pool.worth(trade_offs), pool.taste.toarray()
    return _calibrated(
        worth, trade_offs, pool.items, taste, starts, indices, tags.data, pool.length
    )


def _rows(products: Floats, places: Integers) -> Floats:
    return products[np.arange(len(places))[:, None], places]


def _greedy(pool: Pool, trade_offs: Floats, aims: Sequence[_Breadth | _Novelty]) -> Integers:
    """Users by trade-offs by the places chosen, with -1 once the pool is used up."""
    worth = pool.worth(trade_offs)
    chosen = np.empty((*trade_offs.shape, pool.length), dtype=np.int64)
    for step in range(pool.length):
        gain = sum(aim.gain() for aim in aims) / len(aims)
        places = (worth + trade_offs[..., None] * gain).argmax(axis=2)
        left = np.isfinite(np.take_along_axis(worth, places[..., None], axis=2))[..., 0]
        chosen[..., step] = np.where(left, places, -1)
        np.put_along_axis(worth, places[..., None], -np.inf, axis=2)
        for aim in aims:
            aim.add(places)
    return chosen


@compiled
def _calibrated(
    worth: Floats,
    trade_offs: Floats,
    items: Integers,
    taste: Floats,
    starts: Integers,
    tags: Integers,
    tag_shares: Floats,
    length: int,
) -> Integers:
    """Gains only fall as the list grows, so an old one is renewed only when it leads."""
    users, variants, size = worth.shape
    chosen = np.full((users, variants, length), -1)
    for user in range(users):
        for variant in range(variants):
            listed = SMOOTHING * length * taste[user]
            value = np.where(np.isfinite(worth[user, variant]), np.inf, -np.inf)
            renewed = np.full(size, -1)
            step = 0
            while step < length:
                place = value.argmax()
                if value[place] == -np.inf:
                    break
                first, stop = starts[items[user, place]], starts[items[user, place] + 1]
                if renewed[place] == step:
                    for edge in range(first, stop):
                        listed[tags[edge]] += (1 - SMOOTHING) * tag_shares[edge]
                    chosen[user, variant, step], value[place] = place, -np.inf
                    step += 1
                    continue
                gain = 0.0
                for edge in range(first, stop):
                    if taste[user, tags[edge]] > 0:
                        added = (1 - SMOOTHING) * tag_shares[edge] / listed[tags[edge]]
                        gain += length * taste[user, tags[edge]] * np.log(1 + added)
                value[place] = worth[user, variant, place] + trade_offs[user, variant] * gain
                renewed[place] = step
    return chosen
