"""Each estimate on one simulated world, with the uncorrected method beside it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from benchmarks.validation.world import CONTEXTS, SETTINGS, World
from earspan.measures.arrays import Floats, Integers
from earspan.measures.channel_gap import BREADTH_SIGN, Measure
from earspan.measures.comparisons import Estimate, mean_difference, share_greater
from earspan.measures.contrasts import compare_slices, contrast_summary, contrasts
from earspan.measures.halves import FIRST_HALF, WHOLE, Halves, Scores
from earspan.measures.log import Periods
from earspan.measures.outcomes import BREADTH_KNOTS, BROAD, NARROW, breadth_effect, effect_summary
from earspan.measures.ranks import quantile_groups
from earspan.measures.shifts import log_odds_ratio, movers, shift_summaries, source_shares, sources
from earspan.measures.stability import EXTREMES, stability_summary

MIN_STREAMS, MIN_USERS = SETTINGS.comparisons.min_streams, SETTINGS.comparisons.min_group_size
CONTRASTS = {
    f"{c.baseline} against {c.compared}": c for c in contrasts(CONTEXTS) if c.grain == "all"
}
NO_STABILITY = {"spearman": 0, **dict.fromkeys(EXTREMES, 0.1)}
SOURCES = [name for _, name in sources(CONTEXTS)]


@dataclass(frozen=True)
class Trial:
    name: str
    found: Estimate
    # What it is if there is no effect. NaN if it measures none.
    zero: float
    uncorrected: Estimate | None = None
    # What the simulator's own chances make it in this world, where they say.
    truth: float = np.nan


def channel_shares(world: World, measure: Measure) -> Iterator[Trial]:
    """channel_gap's share, also as it would be if only the larger channel were cut."""
    (share, _) = _contrast(world, measure, "organic against programmed")
    yield share
    log = world.log
    programmed = (CONTEXTS["channel"] == "programmed").to_numpy()[log.context]
    streams = pd.DataFrame({"user": log.user, "side": programmed})
    streams["draw"] = world.rng.random(log.session.max() + 1)[log.session]
    streams = streams[measure.scorable[log.item]].sort_values("draw", kind="stable")
    smaller = pd.crosstab(streams["user"], streams["side"]).min(axis=1)
    kept = streams.groupby(["user", "side"]).cumcount() < streams["user"].map(smaller)
    taken = kept.reindex(range(len(log.user)), fill_value=False).to_numpy()
    sides = np.array([world.breadth(measure, taken * (programmed == side)) for side in (0, 1)])
    cut = share_greater(*sides[:, ~np.isnan(sides).any(axis=0)])
    yield Trial(f"{share.name} (beside cutting the larger)", share.found, share.zero, cut)


def channel_contrasts(world: World, measure: Measure) -> Iterator[Trial]:
    for name in (
        "organic against programmed",
        "editorial against algorithmic",
        "organic against radio",
        "organic against total",
    ):
        yield from _contrast(world, measure, name)


def _contrast(world: World, measure: Measure, name: str) -> Iterator[Trial]:
    (scores,) = compare_slices(Periods(world.log, "all"), CONTRASTS[name], [measure], MIN_STREAMS)
    summary = contrast_summary(scores, measure.name, MIN_USERS)
    compared = ~np.isnan(scores["sample_size"])
    sign = BREADTH_SIGN[measure.name]
    raw = [sign * scores[f"raw_{side}"][compared] for side in ("baseline", "compared")]
    yield Trial(f"share, {name}", _estimate(summary, "share"), 0.5, share_greater(*raw))
    yield Trial(f"gap, {name}", _estimate(summary, "gap"), 0, mean_difference(*raw))


def _two_years(world: World, measure: Measure) -> tuple[Scores, Integers, Integers]:
    scores = Halves(Periods(world.log, "year")).scores([measure])[measure.name]
    ((_, earlier, later),) = scores.pairs(1, MIN_STREAMS)
    return scores, earlier, later


def stability(world: World, measure: Measure) -> Iterator[Trial]:
    """At like activity. Raw scores also persist because activity does."""
    scores, earlier, later = _two_years(world, measure)
    found, raw = (
        stability_summary(breadth[earlier], breadth[later], MIN_USERS)
        for breadth in (scores.as_percentiles().breadth, scores.breadth)
    )
    for name, zero in NO_STABILITY.items():
        yield Trial(name, _estimate(found, name), zero, _estimate(raw, name))


def raw_stability(world: World, measure: Measure) -> Iterator[Trial]:
    scores, earlier, later = _two_years(world, measure)
    found = stability_summary(scores.breadth[earlier], scores.breadth[later], MIN_USERS)
    for name, zero in NO_STABILITY.items():
        yield Trial(f"{name} of raw scores", _estimate(found, name), zero)


def ceiling(world: World, measure: Measure) -> Iterator[Trial]:
    """With no drift, stability is at its ceiling. Uncorrected, the ceiling is taken to be 1."""
    scores, earlier, later = _two_years(world, measure)
    found = stability_summary(scores.breadth[earlier], scores.breadth[later], MIN_USERS)
    ours, naive = _estimate(found, "reliability"), Estimate(1, np.nan, np.nan)
    yield Trial("reliability", ours, np.nan, naive, _estimate(found, "spearman").value)


def shifts(world: World, measure: Measure) -> Iterator[Trial]:
    halves = Halves(Periods(world.log, "year"))
    ranks = halves.scores([measure])[measure.name].as_percentiles()
    ((_, earlier, later),) = ranks.pairs(1, MIN_STREAMS)
    change = ranks.breadth[later] - ranks.breadth[earlier]
    halved = ~np.isnan(change).any(axis=1)
    change, earlier, later = change[halved], earlier[halved], later[halved]
    shares = source_shares(halves.context_plays(len(CONTEXTS)), CONTEXTS)
    shares = np.stack([shares[earlier], shares[later]], axis=-1)
    found = dict(shift_summaries(change, shares, MIN_USERS))
    programmed = np.array(world.truth["programmed_by_year"].tolist())[ranks.user[earlier]]
    for name, true_shares in (("organic", 1 - programmed), ("radio", 0.25 * programmed)):
        source = SOURCES.index(name)
        raw = log_odds_ratio(*(shares[group, WHOLE, source] for group in movers(change[:, WHOLE])))
        up, down = (logit(true_shares[g].mean(axis=0)) for g in movers(change[:, FIRST_HALF]))
        estimate = _estimate(found[source], "log_odds_ratio")
        yield Trial(f"log odds ratio, {name}", estimate, 0, raw, np.diff(up - down)[0])


def outcomes(world: World, measure: Measure) -> Iterator[Trial]:
    everyone = world.lookback(measure)
    for name, users, happened, chance in (
        ("churn", everyone[everyone["premium"]], "switches", "switch_chance"),
        ("conversion", everyone[~everyone["premium"]], "switches", "switch_chance"),
        ("inactivity", everyone, "leaves", "leave_chance"),
    ):
        found = effect_summary(users.assign(happened=users[happened]), users[[]], MIN_USERS)
        breadth = users["breadth"].to_numpy()
        raw = breadth_effect(users[happened].to_numpy(np.float64), breadth, BREADTH_KNOTS)
        truth = _true_effect(users[chance].to_numpy(), breadth, users["activity"].to_numpy())
        yield Trial(f"effect on {name}", _estimate(found, "effect"), 0, raw, truth)


def _true_effect(chance: Floats, breadth: Floats, activity: Floats) -> float:
    """With no model: mean true chances around the two percentiles, within thirds of activity."""
    rank, third = pd.Series(breadth).rank(pct=True).to_numpy(), quantile_groups(activity, 3)
    broad, narrow = (
        pd.Series(chance).where(np.abs(rank - at) <= 0.05).groupby(third).mean()
        for at in (BROAD, NARROW)
    )
    return float((broad - narrow).mean())


def _estimate(summary: Mapping[str, Any] | None, name: str) -> Estimate:
    assert summary, "the scenario has too few users"
    return Estimate(summary[name], summary[f"{name}_low"], summary[f"{name}_high"])
