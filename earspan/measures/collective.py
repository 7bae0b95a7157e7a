"""Individual against collective diversity: alpha, beta and gamma, with every user counting once."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from earspan.measures.arrays import Columns, Floats, run_starts, snap, summed_runs
from earspan.measures.hill import ProfileSums, hill_numbers, power_mean
from earspan.measures.log import Log
from earspan.measures.walk import TagWalk


@dataclass(frozen=True)
class Pool:
    """Some users' listening. The pools of shards add up."""

    individuals: Floats  # users by orders
    tag_shares: Floats  # the sum of the users' distributions

    def __add__(self, other: Self) -> Self:
        individuals = np.concatenate([self.individuals, other.individuals])
        return type(self)(individuals, self.tag_shares + other.tag_shares)

    @classmethod
    def of(cls, tagged: Log, walk: TagWalk, orders: Floats) -> Self:
        return cls.with_audiences(tagged, walk, orders, audiences=False)[0]

    @classmethod
    def with_audiences(
        cls, tagged: Log, walk: TagWalk, orders: Floats, audiences: bool = True
    ) -> tuple[Self, ProfileSums]:
        """Also these users' part of the tag side, which comes from the same walk."""
        plays = summed_runs(run_starts(tagged.user), tagged.item, tagged.plays, len(walk.tagged))
        users, tags = walk.profiles(plays, orders, audiences=audiences)
        item_shares = plays.T @ (1 / plays.sum(axis=1))
        return cls(users.diversity(), np.asarray(item_shares @ walk.item_to_tag)), tags


def partition(individuals: Floats, pooled: Floats, orders: Floats) -> Columns:
    """Jost's partition of the diversity of the `pooled` distribution, at each order."""
    gamma = hill_numbers(pooled, orders)
    columns = zip(individuals.T, orders, strict=True)
    alpha = snap(np.array([power_mean(column, 1 - order) for column, order in columns]), 1, gamma)
    return {
        "hill_order": orders,
        "members": np.full(len(orders), len(individuals)),
        "geometric_mean": np.exp(np.log(individuals).mean(axis=0)),
        "alpha": alpha,
        "beta": gamma / alpha,
        "gamma": gamma,
    }
