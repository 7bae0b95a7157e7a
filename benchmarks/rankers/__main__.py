"""Print a table of docs/rankers.md: `python -m benchmarks.rankers DATA [KEY=VALUE]...`."""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.rankers.yardsticks import yardsticks
from earspan.assets.rankers import holdout
from earspan.assets.rankers import training as rankers
from earspan.measures.rankers.evaluation import SEGMENTS
from earspan.scaffold import init_project
from tests.support import build, opened

# Column to its title and format, and whether its interval is shown.
COLUMNS = {
    "recall": ("Recall", "{:.3f}", True),
    "ndcg": ("NDCG", "{:.3f}", True),
    "gs_score": ("GS-score", "{:.2f}", False),
    "herfindahl": ("Herfindahl", "{:.1f}", False),
    "ndcg_over_learned": ("NDCG over learned", "{:+.1%}", True),
    "herfindahl_over_learned": ("Herfindahl over learned", "{:+.1%}", True),
}


def measure(data: str, settings: list[str]) -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        project = init_project(Path(folder), [data], settings).project
        build(project.root, up_to=holdout.READS)
        with opened(project.root) as context, threadpool_limits(1):
            past = holdout.before_the_test(context.handed_to(rankers.ranked_lists))
            trained = rankers.train(past)
            trial = rankers.put_to_the_test(past, trained)
            outside = {name: found[:, None] for name, found in yardsticks(past).items()}
    print(f"Users: {trained.validation_users:,} to tune on, {len(trial.segment):,} in the test.")
    for name, tuned in trained.trade_offs.items():
        print(f"Trade-offs of {name}: {dict(zip(SEGMENTS, tuned.tolist(), strict=True))}")
    trial = replace(trial, scores={**trial.scores, **outside})
    fewest = project.settings.comparisons.min_group_size
    return pd.DataFrame(rankers.evaluation_rows(trial, trained, fewest))


def _cell(row: pd.Series, name: str) -> str:
    _, form, with_interval = COLUMNS[name]
    value, low, high = row[[name, f"{name}_low", f"{name}_high"]]
    if np.isnan(value) or (name.endswith("_learned") and row["ranker"] == "learned"):
        return "-"
    interval = f" ({form} to {form})".format(low, high) if with_interval and low < high else ""
    return form.format(value) + interval


def _print_table(titles: list[str], rows: list[list[str]]) -> None:
    print(
        "", *(f"| {' | '.join(row)} |" for row in (titles, ["---"] * len(titles), *rows)), sep="\n"
    )


def main(data: str, *settings: str) -> None:
    found = measure(data, list(settings))
    everyone = [row for _, row in found[found["segment"] == "all"].iterrows()]
    _print_table(
        ["Ranker", *(title for title, *_ in COLUMNS.values())],
        [[row["ranker"], *(_cell(row, name) for name in COLUMNS)] for row in everyone],
    )
    halves = found[found["segment"] != "all"]
    if len(halves):
        _print_table(
            ["Ranker", *(f"NDCG, {name}" for name in halves["segment"].unique())],
            [
                [ranker, *(_cell(row, "ndcg") for _, row in rows.iterrows())]
                for ranker, rows in halves.groupby("ranker", sort=False)
            ],
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
