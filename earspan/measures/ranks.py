"""Ranking users by breadth. Equal scores always get equal ranks."""

import numpy as np
import pandas as pd

from earspan.measures.arrays import Counts, Floats, Integers

MIN_USERS_PER_ACTIVITY_GROUP = 10


def rounded(scores: Counts) -> Floats:
    """Scores that differ only by floating-point rounding become equal."""
    mantissa, exponent = np.frexp(scores)
    return np.ldexp(np.round(mantissa * 2.0**36) / 2.0**36, exponent)


def levels(scores: Counts) -> Integers:
    """Each score's place among the distinct ones. Levels, or some of them, take no new sort."""
    if scores.dtype.kind == "i" and 0 <= scores.min(initial=0) <= scores.max(initial=0) < 1 << 24:
        return np.take((np.bincount(scores) > 0).cumsum() - 1, scores.astype(np.int64))
    return np.unique(rounded(scores), return_inverse=True)[1]


def mid_ranks(scores: Counts) -> tuple[Floats, Integers]:
    """Each score's rank from 1, with ties at their mean, and its level."""
    count = np.bincount(level := levels(scores))
    return (count.cumsum() - (count - 1) / 2)[level], level


def quantile_groups(scores: Floats, groups: int = 10) -> Integers:
    """1 for the lowest scores, up to `groups` for the highest."""
    share_below = (mid_ranks(scores)[0] - 0.5) / len(scores)
    return (share_below * groups).astype(np.int64) + 1


def diversity_percentile(gs_score: Floats, plays: Floats) -> Floats:
    """0 for the narrowest and 100 for the broadest among users of similar activity."""
    percentile = np.full(len(gs_score), np.nan)
    scored = np.flatnonzero(~np.isnan(gs_score))
    groups = min(10, max(1, len(scored) // MIN_USERS_PER_ACTIVITY_GROUP))
    activity = quantile_groups(plays[scored], groups)
    for group in range(1, groups + 1):
        peers = scored[activity == group]
        if len(peers) > 1:
            percentile[peers] = 100 * (mid_ranks(-gs_score[peers])[0] - 1) / (len(peers) - 1)
    return percentile


def transitions(earlier: Floats, later: Floats) -> pd.DataFrame:
    """How many users go from each decile to each other one, and their share of where they began."""
    moves = pd.DataFrame(
        {"from_decile": quantile_groups(earlier), "to_decile": quantile_groups(later)}
    )
    cells = moves.value_counts().sort_index().reset_index(name="users")
    return cells.assign(
        share=cells["users"] / cells.groupby("from_decile")["users"].transform("sum")
    )
