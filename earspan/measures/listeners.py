"""Every per-user measure of one shard, and its part of the tag side, in one pass."""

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


def measure_listeners(plays: Matrix, walk: TagWalk, space: Space) -> tuple[Columns, AudienceSums]:
    total: Floats = np.asarray(plays.sum(axis=1))
    columns, audience = walk.users(plays)
    columns |= space.users(plays) | item_baselines(plays)
    # With no tags or no vectors at all, coverage is as undefined as the measures.
    columns["tag_coverage"] = ratio(columns.pop("tagged_plays"), total * walk.has_tags)
    columns["vector_coverage"] = ratio(
        columns.pop("embedded_plays"), total * space.has_vector.any()
    )
    return columns | {"plays": total}, audience
