"""Print the tables of docs/experiments.md: `python -m benchmarks.experiments [SEEDS]`."""

import sys

import pandas as pd

from benchmarks.experiments.trials import score
from earspan.sql.tables.experiments import MISMATCH_BELOW

SEEDS = 200
BOTH = {"bias": "{:+.3f}", "alarms": "{:.1%}", "coverage": "{:.1%}", "width": "{:.2f}"}
UNCORRECTED = {"raw_bias": "{:+.3f}", "raw_alarms": "{:.0%}", "raw_coverage": "{:.0%}"}


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |")


def _cells(rows: pd.DataFrame, forms: dict[str, str]) -> list[str]:
    return [
        " / ".join(map(form.format, rows[name])) if rows[name].notna().all() else "-"
        for name, form in forms.items()
    ]


def main(seeds: int) -> None:
    results, chances = score(seeds)
    print(f"Simulated data, {seeds} seeds. Paired cells are plain / adjusted.\n")
    titles = ["Estimate", "Truth", *map(str.title, BOTH), "Uncorrected bias", "Alarms", "Coverage"]
    _print_row(*titles)
    _print_row(*["---"] * len(titles))
    for scenario, own in results.groupby("scenario", sort=False):
        _print_row(f"**{scenario}**", *[""] * (len(titles) - 1))
        for (segment, metric), rows in own.groupby(["segment", "metric"], sort=False):
            name = metric if segment == "all" else f"{metric}, {segment}"
            name += " **(missed)**" * int(rows["missed"].any())
            if (share := rows["no_interval"].max()) > 0:
                name += f" (no interval in {share:.1%})"
            truth = f"{rows['truth'].iloc[0]:.2f}"
            _print_row(name, truth, *_cells(rows, BOTH), *_cells(rows[:1], UNCORRECTED))
    print()
    _print_row("Sample ratio", f"The check fails (p < {MISMATCH_BELOW})", "p < 0.05")
    _print_row(*["---"] * 3)
    for name, p in chances.items():
        _print_row(str(name), f"{(p < MISMATCH_BELOW).mean():.1%}", f"{(p < 0.05).mean():.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else SEEDS)
