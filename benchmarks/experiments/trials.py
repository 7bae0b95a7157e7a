"""Experiments with known effects, analysed properly and as if streams were independent."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.experiments.population import MORE_SESSIONS, Population
from benchmarks.validation.scoring import figures_of
from benchmarks.validation.world import SETTINGS
from earspan.measures.comparisons import UNDEFINED, Estimate, with_error
from earspan.measures.experiments import effects, sample_ratio_p, segment_gaps
from earspan.measures.lift import gap_between

GAP = "specialists minus generalists"
LOST_USERS = 0.3


@dataclass(frozen=True)
class Scenario:
    name: str
    # Every user under the treatment.
    treatment: Callable[[Population], pd.DataFrame]
    # Each segment and metric that is reported, with its true lift. None: that of all the users.
    truths: dict[tuple[str, str], float | None]
    treated_share: float = 0.5
    heavy_tails: bool = False


def _only_specialists(population: Population) -> pd.DataFrame:
    responds = population.control["segment"] == "specialists"
    return population.more.where(responds, population.control, axis=0)


STREAMS, DIVERSITY, TAGS = (("all", name) for name in ("streams", "diversity", "tag_diversity"))
SCENARIOS = (
    Scenario(
        "A/A",
        lambda population: population.control,
        dict.fromkeys(
            [
                *(STREAMS, ("all", "skips"), ("all", "listened"), ("all", "skip_rate")),
                *(DIVERSITY, TAGS, ("generalists", "streams"), ("specialists", "streams")),
                *((GAP, "streams"), (GAP, "diversity")),
            ],
            0,
        ),
    ),
    Scenario(
        "A/A with heavy tails",
        lambda population: population.control,
        {STREAMS: 0, (GAP, "streams"): 0},
        heavy_tails=True,
    ),
    Scenario(
        "A/A with heavy tails, a tenth treated",
        lambda population: population.control,
        {STREAMS: 0},
        treated_share=0.1,
        heavy_tails=True,
    ),
    Scenario(
        "30% more sessions",
        lambda population: population.more,
        {STREAMS: MORE_SESSIONS, ("all", "skips"): MORE_SESSIONS, (GAP, "streams"): 0},
    ),
    Scenario(
        "30% more sessions, with heavy tails",
        lambda population: population.more,
        {STREAMS: MORE_SESSIONS},
        heavy_tails=True,
    ),
    Scenario(
        "Twice the sessions, the same taste",
        lambda population: population.many_more,
        {STREAMS: 1, DIVERSITY: 0, TAGS: 0},
    ),
    Scenario(
        "30% more sessions for specialists only",
        _only_specialists,
        {("generalists", "streams"): 0, (GAP, "streams"): MORE_SESSIONS},
    ),
    Scenario(
        "30% of streams moved to the top style",
        lambda population: population.narrowed,
        {DIVERSITY: None, TAGS: None},
    ),
)


def score(seeds: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each estimate, plain and adjusted; and the sample ratios' p-values by seed."""
    rows, chances = [], []
    for seed in range(seeds):
        population = Population(seed)
        treated = {share: population.treated(share) for share in (0.5, 0.1)}
        for scenario in SCENARIOS:
            rows += _run(scenario, population, treated[scenario.treated_share])
        chances.append(_sample_ratios(population, treated[0.5], treated[0.1]))
    labels = ["scenario", "segment", "metric", "adjusted"]
    figures = (
        dict(zip(labels, label, strict=True))
        | figures_of(runs, has_effect=runs["truth"].any())
        | {"width": (runs["found_high"] - runs["found_low"]).median()}
        | {"no_interval": runs["found_low"].isna().mean()}
        for label, runs in pd.DataFrame(rows).groupby(labels, sort=False)
    )
    return pd.DataFrame(figures), pd.DataFrame(chances)


def _run(scenario: Scenario, population: Population, treated: np.ndarray) -> Iterator[dict]:
    if_treated, if_not = scenario.treatment(population), population.control
    if scenario.heavy_tails:
        if_treated, if_not = population.heavy(if_treated), population.heavy(if_not)
    arms = if_treated[treated], if_not[~treated]
    lifts = pd.DataFrame(effects(*arms, SETTINGS.comparisons.min_group_size))
    gaps = pd.DataFrame(segment_gaps(lifts)).rename(columns=lambda c: c.replace("gap", "lift"))
    found = pd.concat([lifts, gaps.assign(segment=GAP)]).set_index(["segment", "metric"])
    for (segment, metric), truth in scenario.truths.items():
        if truth is None:
            truth = if_treated[metric].mean() / if_not[metric].mean() - 1
        labels = {"scenario": scenario.name, "segment": segment, "metric": metric}
        for name in ("lift", "adjusted_lift"):
            estimate = Estimate(
                *found.loc[(segment, metric), [name, f"{name}_low", f"{name}_high"]]
            )
            yield (
                {**labels, "adjusted": name != "lift", "zero": 0, "truth": truth}
                | estimate.named("found")
                | _uncorrected(arms, segment, metric).named("raw")
            )


def _uncorrected(arms: tuple[pd.DataFrame, ...], segment: str, metric: str) -> Estimate:
    if segment == GAP:
        return gap_between(
            *(_uncorrected(arms, of, metric) for of in ("specialists", "generalists"))
        )
    if metric in ("listened", "tag_diversity"):
        return UNDEFINED
    means, relative_variance = [], 0.0
    for arm in arms:
        users = arm if segment == "all" else arm[arm["segment"] == segment]
        if metric == "diversity":  # the raw GS-score of whoever listened
            breadth = 1 - users["gs_score"]
            means.append(breadth.mean())
            relative_variance += (breadth.sem() / breadth.mean()) ** 2
        elif metric == "skip_rate":  # every play a trial of its own
            means.append(users["skips"].sum() / users["events"].sum())
            relative_variance += (1 - means[-1]) / users["skips"].sum()
        else:  # every stream an event of its own
            means.append(users[metric].mean())
            relative_variance += 1 / users[metric].sum()
    return Estimate(*np.expm1(with_error(np.log(means[0] / means[1]), relative_variance)))


def _sample_ratios(population: Population, half: np.ndarray, tenth: np.ndarray) -> dict[str, float]:
    def chance(treated: np.ndarray, control_weight: float) -> float:
        sizes = {"treatment": treated.sum(), "control": (~treated).sum()}
        return sample_ratio_p(sizes, {"treatment": 1, "control": control_weight})

    lost = half & (population.rng.random(len(half)) < LOST_USERS)
    return {
        "Equal arms": chance(half, 1),
        "Nine to one, as intended": chance(tenth, 9),
        f"{LOST_USERS:.0%} of one arm lost": chance(half[~lost], 1),
    }
