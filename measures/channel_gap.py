"""Organic against programmed listening, user by user and over all users."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earspan.measures.arrays import Floats, Integers, Matrix, run_numbers, run_starts, summed_runs
from earspan.measures.comparisons import share_greater
from earspan.measures.equal_size import UNDATED, Streams, equal_samples
from earspan.measures.ranks import quantile_groups
from earspan.measures.space import Space
from earspan.measures.walk import ItemTotals, TagWalk

# A high GS-score is narrow.
BREADTH_SIGN = {"gs_score": -1, "herfindahl": 1}


@dataclass(frozen=True)
class Measure:
    name: str
    scorable: NDArray[np.bool_]  # per item
    score: Callable[[Matrix], Floats]


def breadth_measures(weights: Matrix, space: Space) -> list[Measure]:
    # Raw diversity of users ignores the totals, which serve the tag side and calibration.
    walk = TagWalk(weights, ItemTotals(*np.ones((3, weights.shape[0]))))
    tagged = np.diff(weights.indptr) > 0
    return [
        Measure("gs_score", space.has_vector, space.gs_score),
        Measure("herfindahl", tagged, walk.herfindahl),
    ]


def compare_channels(
    streams: Streams, item: Integers, measure: Measure, min_streams: int
) -> pd.DataFrame:
    """By user: the measure on side 0 (organic) and side 1 (programmed), sampled and raw."""
    scorable = measure.scorable[item]
    streams, item = streams.where(scorable), item[scorable]
    starts = run_starts(streams.user)
    users, row = streams.user[starts[:-1]], run_numbers(starts)
    taken = equal_samples(streams)

    def by_side(plays: Integers) -> list[Matrix]:
        sides = (plays * (streams.side == side) for side in (0, 1))
        return [summed_runs(starts, item, own, len(measure.scorable)) for own in sides]

    raw, sampled = by_side(streams.plays), by_side(taken)
    names = ("organic", "programmed", "raw_organic", "raw_programmed")
    scores = dict(zip(names, map(measure.score, [*sampled, *raw]), strict=True))
    frame = pd.DataFrame(scores, index=users).assign(
        measure=measure.name,
        sample_size=sampled[0].sum(axis=1),
        by_session=np.bincount(row, taken * (streams.session == UNDATED), len(users)) == 0,
    )
    enough = np.minimum(raw[0].sum(axis=1), raw[1].sum(axis=1)) >= min_streams
    # One stream has no breadth to compare.
    return frame[enough & (frame["sample_size"] > 1)].dropna()


def gap_summary(users: pd.DataFrame, measure: str) -> dict[str, object]:
    share = share_greater(*_breadths(users, measure, ""))
    drawn = {"sessions" if whole else "single streams" for whole in users["by_session"].unique()}
    return {
        "measure": measure,
        "users": len(users),
        "share_organic_broader": share.value,
        "share_low": share.low,
        "share_high": share.high,
        "raw_share": share_greater(*_breadths(users, measure, "raw_")).value,
        "sampling": drawn.pop() if len(drawn) == 1 else "both",
    }


def joint_distribution(users: pd.DataFrame, measure: str) -> pd.DataFrame:
    cells = []
    for basis, prefix in (("equal_size", ""), ("raw", "raw_")):
        pooled = quantile_groups(np.concatenate(_breadths(users, measure, prefix)))
        organic, programmed = np.split(pooled, 2)
        deciles = pd.DataFrame({"organic_decile": organic, "programmed_decile": programmed})
        counts = deciles.value_counts().sort_index().reset_index(name="users")
        cells.append(counts.assign(measure=measure, basis=basis))
    return pd.concat(cells)


def _breadths(users: pd.DataFrame, measure: str, prefix: str) -> tuple[Floats, Floats]:
    sign = BREADTH_SIGN[measure]
    organic, programmed = users[f"{prefix}organic"], users[f"{prefix}programmed"]
    return sign * organic.to_numpy(), sign * programmed.to_numpy()
