"""Individual against collective diversity: alpha, beta and gamma, with every user counting once."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from earspan.measures.arrays import (
    Columns,
    Floats,
    Integers,
    run_numbers,
    run_starts,
    snap,
    summed_runs,
)
from earspan.measures.equal_size import Streams, equal_samples
from earspan.measures.hill import ProfileSums, hill_numbers, power_mean
from earspan.measures.margins import jackknife_margin, t_margin
from earspan.measures.walk import TagWalk

# Users are dealt into so many groups, which the jackknife leaves out in turn.
GROUPS = 20


@dataclass(frozen=True)
class Pool:
    """Some users' listening. The pools of shards add up."""

    individuals: Floats  # users by orders
    tag_shares: Floats  # groups by tags: the sum of the users' distributions

    def __add__(self, other: Self) -> Self:
        individuals = np.concatenate([self.individuals, other.individuals])
        return type(self)(individuals, self.tag_shares + other.tag_shares)

    @classmethod
    def of(cls, streams: Streams, item: Integers, walk: TagWalk, orders: Floats) -> Self:
        """From tagged streams."""
        return cls.with_audiences(streams, item, walk, orders, audiences=False)[0]

    @classmethod
    def with_audiences(
        cls, streams: Streams, item: Integers, walk: TagWalk, orders: Floats, audiences: bool = True
    ) -> tuple[Self, ProfileSums]:
        """Also these users' part of the tag side, which comes from the same walk."""
        starts = run_starts(streams.user)
        plays = summed_runs(starts, item, streams.plays, len(walk.tagged))
        group = streams.user_seed[starts[:-1]] % GROUPS
        users, tags, shares = walk.profiles_by_group(
            plays, orders, group, GROUPS, audiences=audiences
        )
        return cls(users.diversity(), shares), tags


def matched_pools(
    streams: Streams, item: Integers, walk: TagWalk, orders: Floats, fewest: int
) -> tuple[Pool, Pool] | None:
    """Both sides, with the same users and for each as many sessions and streams on either side."""
    taken = equal_samples(streams)
    row = run_numbers(run_starts(streams.user))
    kept = (taken > 0) & (np.bincount(row, taken)[row] >= 2 * fewest)
    if not kept.any():
        return None
    sampled = Streams(**vars(streams) | {"plays": taken})
    first, second = (
        Pool.of(sampled.where(rows), item[rows], walk, orders)
        for rows in (kept & (streams.side == 0), kept & (streams.side == 1))
    )
    return first, second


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


def ratios(reference: Pool, compared: Pool, orders: Floats) -> Columns:
    """How many times broader `compared` is: for the typical user, and for all users together."""
    changes = np.log(compared.individuals / reference.individuals)

    def pooled_change(groups: Integers) -> Floats:
        before, after = (pool.tag_shares[groups].sum(axis=0) for pool in (reference, compared))
        return np.log(hill_numbers(after, orders) / hill_numbers(before, orders))

    groups = np.flatnonzero(reference.tag_shares.any(axis=1))
    margins = np.full(len(orders), np.nan)
    if len(groups) > 1:
        without_one = np.array([pooled_change(groups[groups != group]) for group in groups])
        # The jackknife fails for a count and for a maximum.
        smooth = (orders > 0) & (orders < np.inf)
        margins[smooth] = [jackknife_margin(column) for column in without_one.T[smooth]]
    estimates = {
        "individual_ratio": (changes.mean(axis=0), np.array([t_margin(c) for c in changes.T])),
        "gamma_ratio": (pooled_change(groups), margins),
    }
    return {"matched_users": np.full(len(orders), float(len(changes)))} | {
        name + suffix: np.exp(log_ratio)
        for name, (change, margin) in estimates.items()
        for suffix, log_ratio in (
            ("", change),
            ("_low", change - margin),
            ("_high", change + margin),
        )
    }
