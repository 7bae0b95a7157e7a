"""Pair sums over streams of two different users in the same month.

Users fall into random groups. Every result comes once with each group left out, for the
jackknife, and last with everyone.
"""

from collections.abc import Container
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earspan.measures.arrays import Floats, Integers, Matrix, with_values
from earspan.measures.comparisons import Estimate, with_error
from earspan.measures.group_sums import GroupSums
from earspan.measures.pair_sums import Vectors
from earspan.measures.walk_loops import Links

GROUPS = 20
_KEPT = 1 - np.eye(GROUPS + 1, GROUPS)


@dataclass(frozen=True)
class Crowd:
    """Users' shares of items or tags, and some terms of each, summed by month and group."""

    months: dict[int, tuple[GroupSums, Floats]]

    @classmethod
    def of(cls, month: Integers, user_seed: Integers, shares: Matrix, *terms: Floats) -> Self:
        """A row for each user's month. Its first term is 1, which counts the users."""
        months, place = np.unique(month, return_inverse=True)
        cell, cells = place * GROUPS + user_seed % GROUPS, len(months) * GROUPS
        own = np.ones(len(month)), *terms
        totals: Floats = np.column_stack([np.bincount(cell, term, cells) for term in own])
        starts, items, values = Links.of(shares[np.argsort(cell, kind="stable")])
        starts = starts[np.append(0, np.bincount(cell, minlength=cells).cumsum())]
        found = {}
        for first, one in zip(range(0, cells, GROUPS), months.tolist(), strict=True):
            ends = starts[first : first + GROUPS + 1]
            # Only its own rows, since each month may be pickled alone.
            piece = Links(ends - ends[0], items[ends[0] : ends[-1]], values[ends[0] : ends[-1]])
            found[one] = GroupSums([piece], shares.shape[1]), totals[first : first + GROUPS]
        return cls(found)

    def __add__(self, other: Self) -> Self:
        months = self.months | other.months
        for month in self.months.keys() & other.months.keys():
            (shares, terms), (more_shares, more_terms) = self.months[month], other.months[month]
            months[month] = shares + more_shares, terms + more_terms
        return type(self)(months)

    @property
    def size(self) -> float:
        """In users' months."""
        return sum(float(terms[:, 0].sum()) for _, terms in self.months.values())

    def only(self, wanted: Container[int]) -> Self:
        return type(self)({month: sums for month, sums in self.months.items() if month in wanted})

    def on(self, vectors: Vectors) -> Self:
        return type(self)({m: (own.on(vectors), terms) for m, (own, terms) in self.months.items()})

    def terms(self) -> Floats:
        """By term, month and group left out."""
        return leaving_out(np.stack([terms.T for _, terms in self.months.values()], axis=1))

    def products(self, *weights: Floats) -> Floats:
        """By month and group left out: the sum over all pairs of users, each with itself too.

        They come first as they are, and then with the columns weighted in each of these ways.
        """
        found = []
        for sums, _ in self.months.values():
            own = sums.total()
            total: Floats = own.sum(axis=0)
            squares = with_values(own, own.data**2)
            for weight in (np.ones(len(total)), *weights):
                with_all = own @ (weight * total)
                found.append(with_all.sum() - np.append(2 * with_all - squares @ weight, 0))
        return np.reshape(found, (len(self.months), -1, GROUPS + 1)).swapaxes(0, 1)


def leaving_out(by_group: ArrayLike) -> Floats:
    """Totals without each group, and then with all. Groups are on the last axis."""
    return np.asarray(np.asarray(by_group) @ _KEPT.T)


def jackknife(values: Floats, has_users: NDArray[np.bool_]) -> Estimate:
    """From a statistic that cannot be negative, by group left out."""
    others = values[:-1][has_users]
    variance = (len(others) - 1) * float(others.var()) if len(others) > 1 else 0
    found = with_error(float(values[-1]), variance, len(others) - 1)
    return found._replace(low=float(np.maximum(found.low, 0)))
