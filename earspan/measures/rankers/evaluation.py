"""Judging lists against listening that was held out, and tuning trade-offs on it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Columns, Floats, Integers, Matrix, matrix, ratio
from earspan.measures.breadth import Measure, breadth_measures
from earspan.measures.comparisons import UNDEFINED, Estimate, share_of, with_error
from earspan.measures.rankers.inputs import Listeners, Songs, rows_of
from earspan.measures.rankers.lineup import NO_ITEM, Lineup
from earspan.measures.space import Space

TRADE_OFFS = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
METRICS = ("recall", "ndcg", "gs_score", "herfindahl")
SEGMENTS = ("specialists", "generalists", "all")
SPECIALIST, GENERALIST, UNPLACED = range(3)


@dataclass(frozen=True)
class Panel:
    """Users with a past and something held out."""

    listeners: Listeners
    later: Matrix
    wanted: Floats  # how many songs each went on to play, also those that no ranker knows
    segment: Integers

    def __getitem__(self, rows: Integers) -> "Panel":
        return Panel(self.listeners[rows], self.later[rows], self.wanted[rows], self.segment[rows])


def segments_of(percentile: Floats) -> Integers:
    return np.where(np.isnan(percentile), UNPLACED, percentile >= 50).astype(np.int64)


def list_measures(songs: Songs) -> list[Measure]:
    return breadth_measures(songs.tags, Space(songs.vectors))


def list_breadth(songs: Matrix, measure: Measure) -> Floats:
    """By user. One song has no breadth, so a score takes two that the measure can place."""
    return np.where(songs @ measure.scorable >= 2, measure.score(songs), np.nan)


def judge(lists: Integers, panel: Panel, measures: list[Measure]) -> Columns:
    """Each metric of each user's list. A song that they went on to play is a hit."""
    size, listed = panel.later.shape[1], lists != NO_ITEM
    users = np.broadcast_to(np.arange(len(lists))[:, None], lists.shape)
    hits = listed & np.isin(users * size + lists, rows_of(panel.later) * size + panel.later.indices)
    discounts = 1 / np.log2(np.arange(lists.shape[1]) + 2)
    ideal = discounts.cumsum()[np.minimum(panel.wanted, len(discounts)).astype(np.int64) - 1]
    once = matrix(users[listed], lists[listed], np.ones(listed.sum()), panel.later.shape)
    return {
        "recall": hits.sum(axis=1) / panel.wanted,
        "ndcg": np.minimum(1, hits @ discounts / ideal),
    } | {measure.name: list_breadth(once, measure) for measure in measures}


@dataclass(frozen=True)
class Trial:
    """By ranker: users by variants by METRICS. A re-ranker has a variant for each trade-off."""

    trade_offs: Floats
    segment: Integers
    scores: Mapping[str, Floats]

    @classmethod
    def run(cls, lineup: Lineup, panel: Panel, trade_offs: Floats) -> Self:
        measures = list_measures(lineup.songs)
        parts: dict[str, list[Floats]] = {}
        for rows in lineup.blocks(len(panel.listeners)):
            grid = dict.fromkeys(lineup.rerankers, np.tile(trade_offs, (len(rows), 1)))
            for name, lists in lineup.lists(panel.listeners[rows], grid).items():
                each = panel[np.repeat(rows, lists.shape[1])]
                judged = judge(lists.reshape(-1, lists.shape[2]), each, measures)
                scores = np.column_stack([judged[metric] for metric in METRICS])
                parts.setdefault(name, []).append(scores.reshape(len(rows), -1, len(METRICS)))
        return cls(trade_offs, panel.segment, {n: np.concatenate(p) for n, p in parts.items()})

    def groups(self, fewest: int) -> Iterator[tuple[str, NDArray[np.bool_]]]:
        for code, name in enumerate(SEGMENTS):
            members = (self.segment == code) | (name == "all")
            if members.sum() >= fewest:
                yield name, members

    def at(self, ranker: str, by_segment: Floats) -> Floats:
        """Users by METRICS, each user at the trade-off of their segment."""
        variant = np.searchsorted(self.trade_offs, by_segment)[self.segment]
        return self.scores[ranker][np.arange(len(variant)), variant]

    def tune(self, ranker: str, budget: float, fewest: int) -> Floats:
        """For each of SEGMENTS, the trade-off before the first that may cost more than the budget.

        The loss of NDCG is taken one standard error high, since the choice favours lucky values.
        A segment with too few users takes the trade-off of all users.
        """
        ndcg, chosen = self.scores[ranker][..., METRICS.index("ndcg")], {}
        for name, members in self.groups(fewest):
            for trade_off, found in zip(self.trade_offs[1:], ndcg[members].T[1:], strict=True):
                kept, variance, _ = _ratio_of_means(found, ndcg[members, 0])
                if not kept - np.sqrt(variance) >= 1 - budget:
                    break
                chosen[name] = trade_off
            chosen.setdefault(name, 0.0)
        return np.array([chosen.get(name, chosen.get("all", 0.0)) for name in SEGMENTS])


def mean_of(values: Floats, low: float = -np.inf, high: float = np.inf) -> Estimate:
    """Over the users who have a value, with the interval kept to what is possible."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return UNDEFINED._replace(value=values[0]) if len(values) else UNDEFINED
    found = with_error(values.mean(), float(values.var(ddof=1)) / len(values), len(values) - 1)
    return Estimate(*np.clip(found, low, high).tolist())


def mean_accuracy(values: Floats) -> Estimate:
    """Wilson's interval, since Student's is far too short where few users have a hit."""
    mean, unseen = values.mean(), 0.25 / len(values)
    # The variance over that of 0s and 1s. Few hits understate it, so both gain a coin toss.
    return share_of(values, (values.var() + unseen) / (mean * (1 - mean) + unseen))


def relative_change(first: Floats, second: Floats) -> Estimate:
    """The mean of the first over that of the second, minus 1.

    The interval is made on the log scale, where it holds with few hits and cannot pass -100%.
    """
    times, variance, users = _ratio_of_means(first, second)
    if not times > 0:
        return UNDEFINED._replace(value=times - 1)
    _, *ends = with_error(np.log(times), variance / times**2, users - 1)
    return Estimate(times - 1, *np.expm1(ends).tolist())


def _ratio_of_means(first: Floats, second: Floats) -> tuple[float, float, int]:
    """Paired by user, with its variance (delta method) and how many users are not 0 in both."""
    both = ~np.isnan(first + second)
    first, second = first[both], second[both]
    if len(first) < 2 or not second.mean() > 0:
        return np.nan, np.nan, 0
    times = float(ratio(first.mean(), second.mean()))
    variance = float((first - times * second).var(ddof=1) / second.mean() ** 2) / len(first)
    return times, variance, int(np.logical_or(first, second).sum())


def summary(scores: Floats, **baselines: "Floats | None") -> dict[str, float]:
    """Of users by METRICS: each mean, and the changes from the rankers to compare with."""
    of = dict(zip(METRICS, scores.T, strict=True))
    row = {"users": float(len(scores))}
    for metric in ("recall", "ndcg"):
        row |= mean_accuracy(of[metric]).named(metric)
    for metric, bounds in (("gs_score", (-1, 1)), ("herfindahl", (1, np.inf))):
        row |= mean_of(of[metric], *bounds).named(metric)
    for name, other in baselines.items():
        for place, metric in enumerate(METRICS):
            change = UNDEFINED if other is None else relative_change(of[metric], other[:, place])
            row |= change.named(f"{metric}_over_{name}")
    return row
