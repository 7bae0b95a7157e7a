"""Poulain and Tarissan's four null models.

In each, objects whose squared weights sum to S fall independently into places whose squared
probabilities sum to C. Two walks then meet with chance S + (1 - S) C.
"""

import numpy as np
import pandas as pd
import scipy

from earspan.measures.arrays import ROUNDING, Floats, Integers, Matrix, ratio, snap, with_values
from earspan.measures.walk import TagWalk

MODELS = ("baseline", "song_uniform", "tag_related", "user_dependent")


def same_object(plays: Matrix, walk: TagWalk) -> Floats:
    """Each user's S: the chance that two walks cross the same item and then the same edge."""
    squares = with_values(plays, plays.data**2)
    return ratio(np.asarray(squares @ walk.item_overlap), (plays @ walk.tagged) ** 2)


def with_null_models(nodes: pd.DataFrame, degrees: Integers, seed: int) -> pd.DataFrame:
    """Add the expected Herfindahl diversity of users, given the tags' degrees, or the reverse.

    `nodes` has the columns herfindahl, volume and same, which is S.
    """
    observed, volume, same = nodes[["herfindahl", "volume", "same"]].to_numpy().T
    uniform = 1 / np.count_nonzero(degrees)
    by_degree = float(((degrees / degrees.sum()) ** 2).sum())
    independent = _meeting(same, by_degree)
    tie = _tie_chance(1 / observed, independent, seed)
    meetings = (
        _meeting(1 / volume, uniform),
        _meeting(same, uniform),
        independent,
        _meeting(same, tie + (1 - tie) * by_degree),
    )
    expected = {name: snap(1 / p, 1, np.inf) for name, p in zip(MODELS, meetings, strict=True)}
    return nodes.assign(**expected, tie_chance=tie)


def _meeting(same: Floats, same_place: Floats | float) -> Floats:
    return same + (1 - same) * same_place


def _tie_chance(observed: Floats, independent: Floats, seed: int) -> Floats:
    """The share of non-meetings that must become meetings, as fitted on the other random half."""
    if len(observed) < 2:
        return np.full(len(observed), np.nan)
    in_first = np.random.default_rng(seed).permutation(len(observed)) % 2 == 0
    first, second = (_fit_tie(observed[half], independent[half]) for half in (in_first, ~in_first))
    return np.where(in_first, second, first)


def _fit_tie(observed: Floats, independent: Floats) -> float:
    """So that observed / expected is 1 on average. A plain difference would fit only the small."""

    def excess(tie: float) -> float:
        return float((observed / _meeting(independent, tie)).mean()) - 1

    if excess(0) <= ROUNDING:
        return 0
    return 1 if excess(1) >= 0 else float(scipy.optimize.brentq(excess, 0, 1))
