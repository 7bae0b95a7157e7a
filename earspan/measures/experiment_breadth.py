"""Breadth before an experiment, for its segments, and during it, as an outcome."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy

from earspan.measures import doubts
from earspan.measures.arrays import Floats, run_starts, snap
from earspan.measures.breadth import Measure
from earspan.measures.comparisons import Z_95
from earspan.measures.lift import Means
from earspan.measures.listeners import by_user
from earspan.measures.log import Log, Periods
from earspan.measures.pair_sums import Blocks
from earspan.measures.ranks import diversity_percentile
from earspan.measures.slice_months import Days

# The metric of each measure, and the column for the streams that it covers.
COLUMNS = {
    "gs_score": ("diversity", "embedded_streams"),
    "herfindahl": ("tag_diversity", "tagged_streams"),
}
# The users that one arm has beyond the other may differ by so many times the mean concentration.
FURTHER_USERS = 2
COUNTS = ["sessions", "active_days", "embedded_streams", "tagged_streams"]
# What it takes to judge a difference in a metric, in columns that start with its name.
TERMS = ("repeats", "mean_square", "near", "mood", "mood_scale")
BREADTH_COLUMNS = [
    *COUNTS,
    "gs_score",
    *(
        name
        for metric, _ in COLUMNS.values()
        for name in (metric, *(f"{metric}_{t}" for t in TERMS))
    ),
]


def user_breadth(log: Log, measures: list[Measure]) -> pd.DataFrame:
    """By user. The diversities are 1 minus a concentration across days, in one window.

    That expects the same value from two days as from fifty, which the GS-score does not.
    """
    log = log.as_one_month()
    users, whole = pd.DataFrame(index=log.users), Periods(log, "all")
    for name, block in (("sessions", log.session), ("active_days", log.listening_days())):
        users[name] = pd.Series(log.user[run_starts(log.user, block)[:-1]]).value_counts()
    for measure in measures:
        blocks = Blocks.of_days(whole, measure.scorable[log.item])
        days, (metric, covered) = Days(blocks, measure, whole.user_seed), COLUMNS[measure.name]
        _, concentration, *terms = days.likeness
        users[metric], users[covered] = 1 - snap(concentration, -1, 1), blocks.streams
        for name, values in zip(TERMS, (*terms, days.share_near, *days.mood_terms), strict=True):
            users[f"{metric}_{name}"] = values
        if measure.name == "gs_score":
            _, plays = by_user(log.user, log.item, log.plays, len(measure.scorable))
            users["gs_score"] = measure.score(plays)
    return users


def halves(gs_score: Floats, plays: Floats) -> np.ndarray:
    """The upper and lower half of diversity_percentile; None for a user who has none."""
    percentile = diversity_percentile(gs_score, plays)
    names = np.where(percentile >= 50, "generalists", "specialists").astype(object)
    names[np.isnan(percentile)] = None
    return names


def with_repeats_alike(arms: Sequence[pd.DataFrame]) -> list[pd.DataFrame]:
    """An arm whose songs have more tags would look broader, since their repeats overlap less."""
    squares = [arm["tag_diversity_mean_square"].mean() for arm in arms]
    return [
        arm.assign(tag_diversity=arm["tag_diversity"] - arm["tag_diversity_repeats"] * shift)
        for arm, shift in zip(arms, np.nan_to_num(np.mean(squares) - squares), strict=True)
    ]


def coverages(arms: Sequence[pd.DataFrame], metric: str) -> list[Floats]:
    """Of each user who listened."""
    covered = dict(COLUMNS.values())[metric]
    return [(arm[covered] / arm["streams"]).dropna().to_numpy() for arm in arms]


def why_withheld(arms: Sequence[pd.DataFrame], metric: str, means: Means) -> str | None:
    """What else could explain this difference between the treatment and the control."""
    gap, concentrations = means.difference(), [1 - means.treatment, 1 - means.control]
    if doubts.coverage_could_explain(gap, concentrations, coverages(arms, metric), paired=False):
        return "coverage"
    measured = [arm.dropna(subset=metric) for arm in arms]
    moods, scales = pd.concat(measured)[[f"{metric}_mood", f"{metric}_mood_scale"]].to_numpy().T
    nearer = _clear_difference(*(arm[f"{metric}_near"] for arm in measured))
    if doubts.could_undo(doubts.TIMING_DOUBT * doubts.timing_bias(nearer, moods, scales), gap):
        return "timing"
    # A treatment that wakes one kind of listener moves the mean, though nobody's taste changes.
    has_breadth = [arm[metric].notna() for arm in arms]
    further = _clear_difference(*has_breadth) / max(own.mean() for own in has_breadth)
    return (
        "selection" if doubts.could_undo(FURTHER_USERS * further * concentrations[1], gap) else None
    )


def _clear_difference(first: "pd.Series[Any]", second: "pd.Series[Any]") -> float:
    """Of the means, or 0 if chance could give it."""
    ours, theirs = first.to_numpy(np.float64), second.to_numpy(np.float64)
    difference = ours.mean() - theirs.mean()
    error = np.hypot(scipy.stats.sem(ours), scipy.stats.sem(theirs))
    return float(difference * (abs(difference) > Z_95 * error))
