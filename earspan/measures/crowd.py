"""Pair sums over streams of two different users in the same month.

Users fall into random groups. Every result comes once with each group left out, for the
jackknife, and last with everyone.
"""

from collections.abc import Container
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from earspan.measures.arrays import Floats, Integers, Matrix, matrix
from earspan.measures.comparisons import Estimate
from earspan.measures.margins import jackknife_margin

GROUPS = 20
_KEPT = 1 - np.eye(GROUPS + 1, GROUPS)


@dataclass(frozen=True)
class Crowd:
    """Users' shares of items or tags, and some terms of each, summed by month and group."""

    months: dict[int, tuple[Matrix, Floats]]

    @classmethod
    def of(cls, month: Integers, user_seed: Integers, shares: Matrix, *terms: Floats) -> Self:
        """A row for each user's month. Its first term is 1, which counts the users."""
        own, months = np.column_stack([np.ones(len(month)), *terms]), {}
        for one in np.unique(month).tolist():
            rows = np.flatnonzero(month == one)
            members = matrix(user_seed[rows] % GROUPS, rows, own[rows, 0], (GROUPS, len(month)))
            months[one] = members @ shares, members @ own
        return cls(months)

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

    def on(self, vectors: "Floats | Matrix") -> Self:
        """From shares of items to the sums of their vectors."""
        sums = {
            month: (csr_array(own @ vectors), terms) for month, (own, terms) in self.months.items()
        }
        return type(self)(sums)

    def terms(self) -> Floats:
        """By term, month and group left out."""
        return leaving_out(np.stack([terms.T for _, terms in self.months.values()], axis=1))

    def products(self) -> Floats:
        """By month and group left out: the sum over all pairs of users, each with itself too."""
        between_groups = np.array([(own @ own.T).toarray() for own, _ in self.months.values()])
        return np.asarray(np.einsum("ki,mij,kj->mk", _KEPT, between_groups, _KEPT))


def leaving_out(by_group: ArrayLike) -> Floats:
    """Totals without each group, and then with all. Groups are on the last axis."""
    return np.asarray(np.asarray(by_group) @ _KEPT.T)


def jackknife(values: Floats, has_users: NDArray[np.bool_]) -> Estimate:
    """From a statistic that cannot be negative, by group left out."""
    value, margin = float(values[-1]), jackknife_margin(values[:-1][has_users])
    if not margin > 0:
        return Estimate(value, np.nan, np.nan)
    return Estimate(value, max(0, value - margin), value + margin)
