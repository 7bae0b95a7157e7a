"""Measuring a whole matrix of plays, in shards of users on threads."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from operator import add
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from earspan.measures.arrays import Columns, Matrix, ratio
from earspan.measures.space import Space
from earspan.measures.walk import ItemTotals, TagWalk
from earspan.parallel import on_threads
from earspan.sql.glossary import DIVERSITY

# Shards follow from the data alone, so the number of threads cannot change a sum.
LINKS_PER_SHARD = 250_000
DIVERSITY_COLUMNS = [column.name for column in DIVERSITY]

Result = TypeVar("Result")


def walk(plays: Matrix, weights: Matrix) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Users by row of `plays`, and tags by column of `weights`."""
    tag_walk = TagWalk(weights, ItemTotals.of(plays))
    parts, audiences = zip(*_over_shards(tag_walk.users, plays), strict=True)
    users = _stacked(list(parts), plays)
    users["tag_coverage"] = ratio(users["tagged_plays"], users["plays"] * tag_walk.has_tags)
    tags = pd.DataFrame(tag_walk.tags(reduce(add, audiences)))
    return users[["plays", *DIVERSITY_COLUMNS, "tag_coverage"]], tags[DIVERSITY_COLUMNS]


def gs_scores(plays: Matrix, space: Space) -> pd.DataFrame:
    from earspan.measures.ranks import diversity_percentile  # SciPy's statistics load slowly

    users = _stacked(_over_shards(space.users, plays), plays)
    embedded = users.pop("embedded_plays")
    users["vector_coverage"] = ratio(embedded, users["plays"] * space.has_vector.any())
    users["diversity_percentile"] = diversity_percentile(
        users["gs_score"].to_numpy(), users["plays"].to_numpy()
    )
    return users


def _over_shards(work: Callable[[Matrix], Result], plays: Matrix) -> list[Result]:
    cuts = np.flatnonzero(np.diff(plays.indptr[:-1] // LINKS_PER_SHARD)) + 1
    bounds: list[int] = [0, *cuts.tolist(), plays.shape[0]]
    return [*on_threads(partial(work, _rows(plays, *own)) for own in pairwise(bounds))]


def _rows(plays: Matrix, start: int, end: int) -> Matrix:
    """Slicing would test and copy every entry."""
    starts = plays.indptr[start : end + 1]
    own = slice(starts[0], starts[-1])
    parts = (plays.data[own], plays.indices[own], starts - starts[0])
    return csr_array(parts, shape=(end - start, plays.shape[1]))


def _stacked(parts: list[Columns], plays: Matrix) -> pd.DataFrame:
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return pd.DataFrame({"plays": plays.sum(axis=1), **columns})
