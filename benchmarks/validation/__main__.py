"""Print the tables of docs/validation.md: `python -m benchmarks.validation [SEEDS] [WORLD...]`.

A world is chosen by any part of its name.
"""

import sys
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from benchmarks.validation.trial import Trial, World, run
from benchmarks.validation.worlds import WORLDS

SEEDS = 100
COLUMNS = ("World", "Seeds", "Truth", "False claims", "Found", "Cannot tell", "Coverage (bias)")


def _verdicts(world: World, trials: list[Trial]) -> Iterator[list[str]]:
    for question, planted in world.planted.items():
        said = Counter(a.verdict for t in trials for a in t.answers if a.question == question)
        asked = max(len(trials), said.total())
        false = sum(said[claim] for claim in {"higher", "lower", "mixed"} - {planted})
        found = f"{said[planted] / asked:.0%}" if planted else ""
        truth = f"`{question}`: {planted or 'none'}"
        yield [truth, f"{false / asked:.1%}", found, f"{said['cannot_tell'] / asked:.0%}"]


def _coverage(trials: list[Trial]) -> Iterator[str]:
    rows = [row for trial in trials for row in trial.intervals]
    found = pd.DataFrame(rows, columns=["probe", "estimate", "low", "high", "truth"])
    for name, probed in found.groupby("probe", sort=False):
        given = probed.drop(columns="probe").astype(float).dropna(subset=["low", "high"])
        if len(given) < len(probed) / 2:
            yield f"{name} withheld in {1 - len(given) / len(probed):.0%}"
            continue
        truth = given["truth"].fillna(given["estimate"].mean())
        covered = truth.between(given["low"], given["high"]).mean()
        bias = (given["estimate"] - given["truth"]).mean()
        yield f"{name} {covered:.0%}" + ("" if pd.isna(bias) else f" ({bias:+.3f})")


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main(seeds: int, chosen: list[str]) -> None:
    _print_row(*COLUMNS)
    _print_row(*["---"] * len(COLUMNS))
    for name, world in WORLDS.items():
        if chosen and not any(part in name for part in chosen):
            continue
        trials = [run(world, seed) for seed in range(seeds)]
        first, *others = _verdicts(world, trials)
        _print_row(name, str(seeds), *first, "; ".join(_coverage(trials)))
        for cells in others:
            _print_row("", "", *cells, "")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else SEEDS, sys.argv[2:])
