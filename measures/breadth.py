"""The two measures of breadth that comparisons use: by vectors and by tags."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earspan.measures.arrays import Floats, Matrix, ratio, snap
from earspan.measures.log import Log, Periods
from earspan.measures.pair_sums import Blocks, Vectors, weighted_means
from earspan.measures.space import Space
from earspan.measures.walk import ItemTotals, TagWalk

# A high GS-score is narrow.
BREADTH_SIGN = {"gs_score": -1, "herfindahl": 1}


@dataclass(frozen=True)
class Measure:
    name: str
    scorable: NDArray[np.bool_]  # per item
    # From all streams of each row, so it grows with their number.
    score: Callable[[Matrix], Floats]
    vectors: Vectors


def breadth_measures(weights: Matrix, space: Space) -> list[Measure]:
    # Raw diversity of users ignores the totals, which serve the tag side and calibration.
    walk = TagWalk(weights, ItemTotals(*np.ones((3, weights.shape[0]))))
    return [
        Measure("gs_score", space.has_vector, space.gs_score, Vectors(space.unit)),
        Measure("herfindahl", walk.tagged > 0, walk.herfindahl, Vectors(walk.item_to_tag)),
    ]


def as_score(measure: str, concentration: Floats) -> Floats:
    """What the measure would come to on very many streams of this concentration."""
    if measure == "gs_score":
        return np.sqrt(np.clip(concentration, 0, 1))
    return snap(ratio(1, concentration), 1, np.inf)


def concentrations(log: Log, measure: Measure) -> pd.DataFrame:
    """By user with a scorable stream: `streams`, `days`, and `concentration` across days.

    The last is the mean over the user's months, each weighing its days less one.
    """
    months = Periods(log.on(measure.scorable), "month", with_undated=True)
    own = months.log
    days = Blocks(months.unit_of_row, own.listening_days(), own.item, own.plays, len(months))
    users, user = np.unique(months.user, return_inverse=True)
    monthly = days.sums(measure.vectors).across().mean()
    columns = {
        "streams": np.bincount(user, days.streams),
        "days": np.bincount(user, days.count),
        "concentration": snap(weighted_means(user, days.count - 1, monthly, len(users)), -1, 1),
    }
    return pd.DataFrame(columns, index=users)
