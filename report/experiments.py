"""What the arms of each experiment changed."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from earspan.report.wording import Sentence, listed, sample
from earspan.sql import files
from earspan.sql.database import Connection, records, scalar

READS = ("experiments", "experiment_effects", "experiment_segment_gaps")
METRIC_NAMES = {
    "streams": "streams",
    "skips": "skips",
    "diversity": "diversity by vectors",
    "tag_diversity": "diversity by tags",
}


def sentences(db: Connection) -> Iterator[Sentence]:
    effects = records(db, files.query("report/experiments"))
    for experiment, rows in groupby(effects, lambda row: row["experiment"]):
        own = list(rows)
        if caveat := own[0]["caveat"]:
            yield Sentence(f"Before trusting {experiment}: {caveat}")
        for _, pair in groupby(own, lambda row: (row["treatment"], row["control"])):
            by_cell = {(row["segment"], row["metric"]): row for row in pair}
            yield from _overall(by_cell)
            yield from _by_segment(db, by_cell)
    shown = len({row["experiment"] for row in effects})
    if shown and (others := scalar(db, "SELECT count(*) FROM experiments") - shown):
        yield Sentence(f"Experiments that are older or have no result: {others}. See experiments.")


def _overall(by_cell: dict[tuple[str, str], dict[str, Any]]) -> Iterator[Sentence]:
    # One measure of diversity is enough for a sentence.
    metrics = [metric for metric in METRIC_NAMES if ("all", metric) in by_cell]
    if "diversity" in metrics and "tag_diversity" in metrics:
        metrics.remove("tag_diversity")
    if rows := [by_cell["all", metric] for metric in metrics]:
        lifts = listed(
            f"{METRIC_NAMES[row['metric']]} by {row['lift']:+.1%} "
            f"({sample(row, 'lift', '+.1%', _sizes(row))})"
            for row in rows
        )
        opening = "In {experiment}, {treatment} over {control} changes".format(**rows[0])
        yield Sentence(f"{opening} {lifts}.", min(row["users"] for row in rows))


def _by_segment(
    db: Connection, by_cell: dict[tuple[str, str], dict[str, Any]]
) -> Iterator[Sentence]:
    narrow, broad = (by_cell.get((name, "streams")) for name in ("specialists", "generalists"))
    if not (narrow and broad):
        return
    gaps = records(
        db,
        "SELECT 100 * COLUMNS('^gap') FROM experiment_segment_gaps "
        "WHERE (experiment, treatment, control, metric) = (?, ?, ?, 'streams')",
        *(narrow[name] for name in ("experiment", "treatment", "control")),
    )
    sizes = " and ".join(f"{r['treatment_users'] + r['control_users']:,}" for r in (narrow, broad))
    for gap in gaps:
        yield Sentence(
            f"There, {narrow['treatment']} over {narrow['control']} changes streams by "
            f"{narrow['lift']:+.1%} for specialists and {broad['lift']:+.1%} for generalists, a "
            f"gap of {gap['gap']:+.1f} points ({sample(gap, 'gap', '+.1f', sizes)}).",
            min(narrow["users"], broad["users"]),
        )


def _sizes(row: dict[str, Any]) -> str:
    return f"{row['treatment_users']:,} and {row['control_users']:,}"
