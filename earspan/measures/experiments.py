"""An experiment's effects and checks, from a frame with a row for each assigned user."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import scipy

from earspan.measures.arrays import ratio
from earspan.measures.comparisons import UNDEFINED, Estimate
from earspan.measures.experiment_breadth import COLUMNS, coverages, why_withheld, with_repeats_alike
from earspan.measures.lift import Arm, Means, adjusted_means, gap_between, thinning_weights

SEGMENTS = ("all", "generalists", "specialists")
METRICS = ("streams", "skips", "listened", "skip_rate", "diversity", "tag_diversity")
# Metrics that only listeners have: what it takes to have one, and how many.
NEEDS = {
    "skip_rate": ("events", 1),
    "diversity": ("active_days", 2),
    "tag_diversity": ("active_days", 2),
}
# Arms that differ by less than this share of their time in the experiment are still compared.
NEGLIGIBLE_SHIFT = 0.01
WEAK_MISMATCH_BELOW = 0.05

Row = dict[str, object]


def in_order(arms: Iterable[str], first: Sequence[str]) -> list[str]:
    present = set(arms)
    return [arm for arm in dict.fromkeys([*first, *sorted(present)]) if arm in present]


def sample_ratio_p(users: Mapping[str, int], intended: Mapping[str, float]) -> float:
    """The chance of sizes this far from the intended ones. An intended arm may have no user."""
    counts, weights = np.array([(users.get(arm, 0), intended[arm]) for arm in intended]).T
    if len(counts) < 2 or not counts.any():
        return np.nan
    return float(scipy.stats.chisquare(counts, counts.sum() * weights / weights.sum()).pvalue)


def lost_users(
    arms: Mapping[str, pd.DataFrame], intended: Mapping[str, float], mismatch_below: float
) -> bool:
    """Whether two arms' sizes show that one of them lost users.

    Those lost are mostly the ones who never listened. So a weaker mismatch is enough where the arm
    that falls short clearly lacks them, and none if it holds only listeners, and no more of
    them than is due.
    """
    intended = {name: intended[name] for name in arms}
    sizes = {name: len(users) for name, users in arms.items()}
    listeners = {name: int((users["streams"] > 0).sum()) for name, users in arms.items()}
    short, full = sorted(arms, key=lambda name: sizes[name] / intended[name])
    table = np.array([[sizes[name] - listeners[name], listeners[name]] for name in (short, full)])
    if scipy.stats.fisher_exact(table, alternative="less").pvalue >= mismatch_below:
        return sample_ratio_p(sizes, intended) < mismatch_below
    only_listeners = listeners[short] == sizes[short]
    return sample_ratio_p(sizes, intended) < WEAK_MISMATCH_BELOW or (
        only_listeners and sample_ratio_p(listeners, intended) >= mismatch_below
    )


def same_time_p(treatment: pd.DataFrame, control: pd.DataFrame) -> float:
    """Small if the arms entered or left at different times, which would pass for an effect."""
    negligible = NEGLIGIBLE_SHIFT * min(treatment["days"].mean(), control["days"].mean())
    ends = [(arm["entered"], arm["entered"] + arm["days"]) for arm in (treatment, control)]
    return min(
        float(scipy.stats.mannwhitneyu(ours, theirs).pvalue)
        if abs(ours.mean() - theirs.mean()) > negligible
        else 1
        for ours, theirs in zip(*ends, strict=True)
    )


def effects(treatment: pd.DataFrame, control: pd.DataFrame, min_users: int) -> Iterator[Row]:
    """For each segment and metric that has enough users in both arms."""
    arms = [
        arm.assign(listened=arm["streams"] > 0, pre_listened=arm["pre_streams"] > 0)
        for arm in with_repeats_alike([treatment, control])
    ]
    for segment in SEGMENTS:
        groups = [arm if segment == "all" else arm[arm["segment"] == segment] for arm in arms]
        for metric in METRICS:
            enough = min(group[metric].count() for group in groups) >= min_users
            if enough and (effect := _effect(groups, metric)):
                yield {"segment": segment, "metric": metric} | effect


def _measured(groups: Sequence[pd.DataFrame], metric: str) -> Iterator[Arm]:
    """The users who have the metric.

    An arm that listens more brings its lighter users in among them, and those may differ in taste.
    So its users are weighted as if it had listened as little as the other.
    """
    shares = [group[metric].count() / len(group) for group in groups]
    for group, share in zip(groups, shares, strict=True):
        values, before = (group[name].to_numpy(np.float64) for name in (metric, f"pre_{metric}"))
        has = ~np.isnan(values)
        weights = np.ones(has.sum())
        if metric in NEEDS:
            unit, fewest = NEEDS[metric]
            weights = thinning_weights(group[unit].to_numpy()[has], fewest, min(shares) / share)
        yield Arm(values[has], before[has], weights)


def _effect(groups: Sequence[pd.DataFrame], metric: str) -> Row | None:
    treatment, control = _measured(groups, metric)
    plain, adjusted = Means.of(treatment, control), adjusted_means(treatment, control)
    left = ratio(sum(adjusted.variances), sum(plain.variances)) if adjusted else np.nan
    covered, withheld = [np.nan, np.nan], None
    if metric in dict(COLUMNS.values()):
        covered = [own.mean() for own in coverages(groups, metric)]
        withheld = why_withheld(groups, metric, plain)
    if metric == "tag_diversity":
        if not (effective := plain.as_effective_numbers()):
            return None
        plain, adjusted = effective, adjusted and adjusted.as_effective_numbers()
    adjusted_lift = adjusted.lift() if adjusted else UNDEFINED
    # An adjustment that one user swamps is no better estimate.
    if withheld or np.isnan(adjusted_lift.low):
        adjusted_lift, left = UNDEFINED, np.nan
    return {
        **(UNDEFINED if withheld else plain.lift()).named("lift"),
        **adjusted_lift.named("adjusted_lift"),
        **(UNDEFINED if withheld else plain.difference()).named("difference"),
        "variance_reduction": float(1 - left),
        "treatment_mean": plain.treatment,
        "control_mean": plain.control,
        "treatment_users": len(treatment.values),
        "control_users": len(control.values),
        "treatment_coverage": covered[0],
        "control_coverage": covered[1],
        "withheld": withheld,
    }


def segment_gaps(found: pd.DataFrame) -> Iterator[Row]:
    """Specialists minus generalists, for each metric of one pair's effects that both have."""
    for metric, rows in found.dropna(subset="lift").groupby("metric", sort=False):
        lifts = rows.set_index("segment")
        if {"specialists", "generalists"} <= set(lifts.index):
            gap, adjusted = _gap(lifts, "lift"), _gap(lifts, "adjusted_lift")
            differ = None if np.isnan(gap.low) else not gap.low <= 0 <= gap.high
            yield {
                "metric": metric,
                "segments_differ": differ,
                **gap.named("gap"),
                **adjusted.named("adjusted_gap"),
            }


def _gap(lifts: pd.DataFrame, name: str) -> Estimate:
    both = lifts.loc[["specialists", "generalists"], [name, f"{name}_low", f"{name}_high"]]
    return gap_between(*(Estimate(*row) for row in both.to_numpy()))
