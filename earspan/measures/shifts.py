"""Where the listening of users who broaden moves, against that of users who narrow.

A user who happens to play more radio also happens to look narrower. So the groups are chosen on
one half of each period's days and their shares are measured on the other, both ways round.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import logit

from earspan.measures.arrays import Floats, ratio
from earspan.measures.comparisons import UNDEFINED, Estimate, with_error
from earspan.measures.halves import Scores
from earspan.measures.ranks import diversity_percentile, quantile_groups

GROUPS = 4
# With fewer users in or out of a source, in either group or year, the interval means little.
FEWEST_LISTENERS = 5


def sources(
    contexts: pd.DataFrame, levels: Sequence[str] = ("channel", "context")
) -> dict[tuple[str, str], NDArray[np.bool_]]:
    """Which contexts each channel, kind or named context is made of, by level and name."""
    return {
        (level, name): contexts[column].isin([name]).to_numpy()
        for level, column in ((own, own.replace("context", "name")) for own in levels)
        for name in sorted(contexts[column].dropna().unique())
    }


def source_plays(plays: Floats, contexts: pd.DataFrame) -> Floats:
    """From contexts on the last axis, to sources on it and then all streams."""
    members = np.array([*sources(contexts).values(), np.ones(len(contexts))], dtype=np.float64)
    return plays @ members.T


def changes(earlier: Scores, later: Scores) -> Floats:
    """By user and half: the rise in percentile of breadth, among these users at like activity."""
    before, after = (
        np.column_stack([diversity_percentile(-half, own.plays) for half in own.across.T])
        for own in (earlier, later)
    )
    return after - before


def movers(change: Floats) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Those who broaden most, and those who narrow most, in each column."""
    group = np.apply_along_axis(quantile_groups, 0, change, GROUPS)
    return (group == GROUPS) & (change > 0), (group == 1) & (change < 0)


def log_odds_ratio(groups: Sequence[NDArray[np.bool_]], shares: Floats) -> Estimate:
    """The two groups are by user and half, and the shares by user, half and year.

    Users, not streams or halves, are independent.
    """
    value, influence = 0.0, np.zeros(len(shares))
    for sign, group in zip((1, -1), groups, strict=True):
        own = shares[group]
        if min(*(own > 0).sum(axis=0), *(own < 1).sum(axis=0)) < FEWEST_LISTENERS * group.shape[1]:
            return UNDEFINED
        mean = own.mean(axis=0)
        value += sign * float(np.diff(logit(mean))[0])
        # The delta method: a share's error, times the slope of the logit.
        errors = np.diff((own - mean) / (mean * (1 - mean)))[:, 0] / (len(own) - 1)
        influence += sign * np.bincount(np.nonzero(group)[0], errors, len(shares))
    return with_error(value, float(influence @ influence), np.any(groups, axis=(0, 2)).sum() - 2)


def shift_summaries(
    change: Floats, raw_change: Floats, plays: Floats, min_users: int
) -> Iterator[tuple[int, dict[str, float]]]:
    """Each source's number and figures.

    `change` is by user and half, and `raw_change` by user, from all streams. `plays` are by user,
    half, year and source, with all streams last.
    """
    if len(change) < min_users:
        return
    groups, raw_groups = movers(change), movers(raw_change[:, None])
    sizes = [int(group.sum(axis=0).min()) for group in groups]
    if min(sizes) < min_users:
        return
    other_half, whole = plays[:, ::-1], plays.sum(axis=1, keepdims=True)
    for source in range(plays.shape[-1] - 1):
        shares, raw_shares = (ratio(own[..., source], own[..., -1]) for own in (other_half, whole))
        estimate = log_odds_ratio(groups, shares)
        if np.isnan(estimate.value):
            continue
        raw = log_odds_ratio(raw_groups, raw_shares)
        summary = estimate.named("log_odds_ratio") | {"raw_log_odds_ratio": raw.value}
        for name, group, size in zip(("broadening", "narrowing"), groups, sizes, strict=True):
            before, after = shares[group].mean(axis=0)
            summary |= {f"{name}_users": size, f"{name}_before": before, f"{name}_after": after}
        yield source, summary
