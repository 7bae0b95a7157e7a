"""Poulain and Tarissan's two random walks, user to tag and tag to user, in one pass.

Given totals per item, users are independent, and the tag side needs only sums over users. So any
split of the users into shards gives the same result, and no user-by-tag matrix is ever held.
"""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from earspan.measures import calibration, walk_loops, walk_sums
from earspan.measures.arrays import Columns, Floats, Matrix, ratio, with_values
from earspan.measures.hill import NAMED_ORDERS, HillSums, ProfileSums, profile_orders
from earspan.measures.walk_loops import Edges, Factors, Links


@dataclass(frozen=True)
class ItemTotals:
    """Per item, over all users."""

    listeners: Floats
    plays: Floats
    squared_plays: Floats

    @classmethod
    def of(cls, plays: Matrix) -> Self:
        return cls(*walk_sums.item_totals(plays.indices, plays.data, plays.shape[1]))


@dataclass(frozen=True)
class AudienceSums:
    """What a shard of users contributes to the tag side."""

    sums: ProfileSums
    same_user_pairs: float

    def __add__(self, other: Self) -> Self:
        return type(self)(self.sums + other.sums, self.same_user_pairs + other.same_user_pairs)


class TagWalk:
    """Both walks over one graph. `weights` is items by tags."""

    def __init__(self, weights: Matrix, totals: ItemTotals) -> None:
        self._weights = weights
        self._edges = Edges.of(weights)
        self.tags_per_item = np.diff(weights.indptr).astype(np.float64)
        self.tagged = np.sign(self.tags_per_item)
        self.has_tags = weights.nnz > 0
        # The overlap is the chance that two steps from one item reach the same tag.
        item_weight, self.item_overlap = walk_sums.item_sums(self._edges)
        self._per_item = ratio(1, item_weight, 0)
        self._set_totals(totals)

    def with_totals(self, totals: ItemTotals) -> Self:
        """The walks of other listening over the same tags."""
        _ = self.item_to_tag  # made once for all copies
        other = copy(self)
        vars(other).pop("pooled_audiences", None)
        other._set_totals(totals)
        return other

    def _set_totals(self, totals: ItemTotals) -> None:
        self._totals = totals
        # An item that nobody played leads nowhere, so it has no share of its tags.
        tag_weight, tag_links = walk_sums.tag_sums(
            self._edges, self._weights.shape[1], totals.listeners * self._per_item
        )
        self._per_tag = ratio(1, tag_weight, 0)
        self._per_play = ratio(1, totals.plays, 0)
        # Items that others played are left out, since even zeros change how NumPy rounds a sum.
        heard = np.flatnonzero(totals.listeners * self.tagged)
        self._overlaps = calibration.link_overlaps(
            totals.listeners[heard], self.item_overlap[heard], tag_links
        )

    @cached_property
    def item_to_tag(self) -> Matrix:
        weights = self._weights
        return with_values(weights, weights.data * self._per_item.repeat(np.diff(weights.indptr)))

    def users(self, plays: Matrix) -> tuple[Columns, AudienceSums]:
        """Diversity of a shard of users (users by items), and its part of the tag side."""
        return self.users_with_profiles(plays, profile_orders(), audiences=True)[:2]

    def users_with_profiles(
        self, plays: Matrix, orders: Floats, *, audiences: bool
    ) -> tuple[Columns, AudienceSums, Floats]:
        """Also each user's diversity at these orders."""
        links = Links.of(plays)
        tagged_plays, squares, volume, degree = walk_sums.user_totals(links, self.tags_per_item)
        user_sums, tag_sums = self._walk(links, orders, audiences=audiences)
        same_link = ratio(squares, tagged_plays**2)
        expected = calibration.expected_for_users(same_link, self._overlaps)
        columns = _diversity_columns(user_sums.hill, volume, expected)
        audience = AudienceSums(tag_sums, float((degree * (degree - 1)).sum()))
        columns |= {"tagged_plays": tagged_plays, "links": degree}
        return columns, audience, user_sums.diversity()

    def tags(self, audience: AudienceSums) -> Columns:
        """Diversity of every tag, from the sum over all shards."""
        volume, same_link = self._tag_totals()
        links = float((self._totals.listeners * self.tagged).sum())
        expected = calibration.expected_for_tags(same_link, links, audience.same_user_pairs)
        return _diversity_columns(audience.sums.hill, volume, expected)

    def profiles(
        self, plays: Matrix, orders: Floats, *, audiences: bool = True
    ) -> tuple[ProfileSums, ProfileSums]:
        """A shard's users at any orders, and its part of the tag side if `audiences`."""
        return self._walk(Links.of(plays), orders, audiences=audiences)

    def attention(self, plays: Matrix, orders: Floats) -> Floats:
        """Diversity over tags of each row of `plays`, at each order."""
        return self.profiles(plays, orders, audiences=False)[0].diversity()

    def same_link_of_tags(self) -> Floats:
        """The chance that two walks from a tag cross the same user-item link."""
        return self._tag_totals()[1]

    @cached_property
    def pooled_audiences(self) -> Floats:
        """For one play of each item, the chances of being reached from every tag, added up."""
        return np.asarray(self._weights @ self._per_tag * self._per_play)

    def _tag_totals(self) -> tuple[Floats, Floats]:
        same_link = self._totals.squared_plays * self._per_play**2
        return walk_sums.tag_totals(self._edges, self._per_tag, self._totals.plays, same_link)

    def _walk(
        self, links: Links, orders: Floats, *, audiences: bool
    ) -> tuple[ProfileSums, ProfileSums]:
        others = np.setdiff1d(orders, list(NAMED_ORDERS.values()))
        factors = Factors(self._per_item, self._per_play, self._per_tag)
        sides = walk_loops.walk(links, self._edges, factors, others, audiences)
        users, tags = (ProfileSums(HillSums(*s[:, :4].T), others, s[:, 4:]) for s in sides)
        return users, tags


def _diversity_columns(sums: HillSums, volume: Floats, expected: Floats) -> Columns:
    diversity = sums.diversity()
    reached = sums.count > 0
    return diversity | {
        "volume": np.where(reached, volume, np.nan),
        "herfindahl_expected": np.where(reached, expected, np.nan),
        "herfindahl_calibrated": diversity["herfindahl"] / expected,
    }
