"""Every per-user measure of one shard, and its part of the tag side, in one pass."""

from typing import NamedTuple

import numpy as np

from earspan.measures.arrays import (
    Columns,
    Floats,
    Integers,
    Matrix,
    ratio,
    run_starts,
    summed_runs,
)
from earspan.measures.baselines import item_baselines
from earspan.measures.space import Space
from earspan.measures.walk import AudienceSums, TagWalk


def by_user(user: Integers, item: Integers, plays: Integers, items: int) -> tuple[Integers, Matrix]:
    """The distinct users, ascending, and their plays of each item."""
    if (user[1:] < user[:-1]).any():
        order = np.argsort(user, kind="stable")
        user, item, plays = user[order], item[order], plays[order]
    starts = run_starts(user)
    return user[starts[:-1]], summed_runs(starts, item, plays, items)


class Walked(NamedTuple):
    """Of a shard."""

    users: Columns
    audience: AudienceSums
    # Users by orders.
    profiles: Floats
    # The sum of the users' distributions over tags.
    tag_shares: Floats


def measure_listeners(plays: Matrix, walk: TagWalk, space: Space | None, orders: Floats) -> Walked:
    """Without a `space`, only the walk from the users."""
    columns, audience, profiles = walk.users_with_profiles(plays, orders, audiences=bool(space))
    tag_shares = plays.T @ ratio(1, columns["tagged_plays"], 0) @ walk.item_to_tag
    if space:
        total: Floats = np.asarray(plays.sum(axis=1))
        columns |= space.users(plays) | item_baselines(plays) | {"plays": total}
        # With no tags or no vectors at all, coverage is as undefined as the measures.
        columns["tag_coverage"] = ratio(columns["tagged_plays"], total * walk.has_tags)
        embedded = columns.pop("embedded_plays")
        columns["vector_coverage"] = ratio(embedded, total * space.has_vector.any())
    return Walked(columns, audience, profiles, np.asarray(tag_shares))
