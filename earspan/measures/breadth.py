"""The two measures of breadth that comparisons use: by vectors and by tags."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from earspan.measures.arrays import Floats, Matrix, order_in_runs, ratio, run_numbers, snap
from earspan.measures.comparisons import Estimate, ratio_of_means
from earspan.measures.log import Log, Periods, scrambled
from earspan.measures.pair_sums import Blocks, Vectors, weighted_means
from earspan.measures.space import Space
from earspan.measures.walk import ItemTotals, TagWalk
from earspan.measures.walk_loops import Links

# A high GS-score is narrow.
BREADTH_SIGN = {"gs_score": -1, "herfindahl": 1}


@dataclass(frozen=True)
class Measure:
    name: str
    scorable: NDArray[np.bool_]  # per item
    # From all streams of each row, so it grows with their number. A row may list an item twice.
    score: Callable[[Matrix], Floats]
    vectors: Vectors
    # To count the pairs that are one item twice, where items differ in how much those add.
    repeats: Vectors | None = None


def breadth_measures(weights: Matrix, space: Space) -> list[Measure]:
    # Raw diversity of users ignores the totals, which serve the tag side and calibration.
    walk = TagWalk(weights, ItemTotals(*np.ones((3, weights.shape[0]))))
    return [
        Measure("gs_score", space.has_vector, space.gs_score, Vectors(space.unit)),
        tag_measure(walk),
    ]


def tag_measure(walk: TagWalk) -> Measure:
    tags = Vectors(_strongest_first(walk.item_to_tag))
    tagged, repeats = walk.tagged, Vectors.identity(len(walk.tagged))
    return Measure("herfindahl", tagged > 0, partial(_herfindahl, tags, tagged), tags, repeats)


def _herfindahl(tags: Vectors, tagged: Floats, plays: Matrix) -> Floats:
    squares, *_ = tags.products(np.arange(plays.shape[0]), *Links.of(plays))
    return as_score("herfindahl", ratio(squares, np.asarray(plays @ tagged) ** 2))


def _strongest_first(tags: Matrix) -> Matrix:
    """Ties are in an order that differs between items, so that it favours no tag."""
    starts, tag, shares = Links.of(tags)
    item = run_numbers(starts)
    own_tags = np.bincount(item, tag**2).astype(np.int64)
    order = order_in_runs(starts, -shares, scrambled(own_tags[item], tag))
    return csr_array((shares[order], tags.indices[order], tags.indptr), shape=tags.shape)


def as_score(measure: str, concentration: Floats) -> Floats:
    """What the measure would come to on very many streams of this concentration."""
    if measure == "gs_score":
        return np.sqrt(np.clip(concentration, 0, 1))
    return snap(ratio(1, concentration), 1, np.inf)


def breadth_ratio(measure: str, baseline: Floats, compared: Floats) -> Estimate:
    """How many times as broad `compared` is, from the same users' concentrations.

    Breadth is the effective number of tags, or 1 minus the mean cosine.
    """
    if measure == "gs_score":
        return ratio_of_means(1 - compared, 1 - baseline)
    return ratio_of_means(baseline, compared)


def concentrations(log: Log, measure: Measure) -> "pd.Series[float]":
    """Across days, by user with a scorable stream. Each month weighs its days less one."""
    months = Periods(log.on(measure.scorable), "month", with_undated=True)
    days = Blocks.of_days(months)
    users, user = np.unique(months.user, return_inverse=True)
    monthly = days.sums(measure.vectors).across().mean()
    return pd.Series(snap(weighted_means(user, days.count - 1, monthly, len(users)), -1, 1), users)
