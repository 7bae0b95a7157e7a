"""Running a scenario over many seeds, and scoring its estimates."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.validation.scenarios import Scenario
from benchmarks.validation.world import World
from earspan.measures.comparisons import UNDEFINED
from earspan.sources.simulation.service import Service

MOST_FALSE_ALARMS, COVERAGE = 0.08, (0.9, 0.98)


def score(scenario: Scenario, seeds: int) -> pd.DataFrame:
    """One row per estimate and measure. Columns that start with raw_ are the uncorrected method."""
    runs = pd.DataFrame(row for seed in range(seeds) for row in _run(scenario, seed))
    by_estimate = runs.groupby(["estimate", "measure"], sort=False)
    rows = (
        {"scenario": scenario.name, "estimate": estimate, "measure": measure}
        | figures_of(own, scenario.has_effect)
        for (estimate, measure), own in by_estimate
    )
    return pd.DataFrame(rows)


def _run(scenario: Scenario, seed: int) -> Iterator[dict[str, object]]:
    world = World(Service.model_validate(scenario.dials | {"seed": seed}))
    for trials in scenario.trials:
        for measure in world.measures:
            for trial in trials(world, measure):
                labels = {"estimate": trial.name, "measure": measure.name}
                yield (
                    {**labels, "zero": trial.zero, "truth": trial.truth}
                    | trial.found.named("found")
                    | (trial.uncorrected or UNDEFINED).named("raw")
                )


def figures_of(runs: pd.DataFrame, has_effect: bool) -> dict[str, object]:
    zero = runs["zero"].iloc[0]
    truth = runs["truth"].mean() if has_effect or pd.isna(zero) else zero
    # Where the simulator gives no true value, only the interval's width can be judged.
    target = runs["found"].mean() if pd.isna(truth) else truth
    figures: dict[str, object] = {
        "has_effect": has_effect,
        "truth": truth,
        "mean": runs["found"].mean(),
        "error_of_mean": runs["found"].sem(),
    }
    for prefix, column in (("", "found"), ("raw_", "raw")):
        low, high = runs[f"{column}_low"].dropna(), runs[f"{column}_high"].dropna()
        figures |= {
            f"{prefix}bias": runs[column].mean() - truth,
            f"{prefix}alarms": zero if pd.isna(zero) else ((low > zero) | (high < zero)).mean(),
            f"{prefix}coverage": ((low <= target) & (target <= high)).mean(),
        }
    if pd.isna(truth):
        figures["raw_coverage"] = truth
    too_many = not has_effect and figures["alarms"] > MOST_FALSE_ALARMS
    coverage = figures["coverage"]
    return figures | {"missed": too_many or coverage < COVERAGE[0] or coverage > COVERAGE[1]}
