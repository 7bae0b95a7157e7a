"""Does a treatment change how much, and how broadly, people listen?"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from earspan.answers.verdict import (
    BY,
    Answer,
    Evidence,
    Question,
    estimate_in,
    interval,
    poorly_covered,
    withheld,
)
from earspan.store.database import Connection, records, scalar

READS = ("dataset", "experiments", "experiment_effects")
MEASURES = {"tag_diversity": "herfindahl", "diversity": "gs_score"}
UNITS = {"tag_diversity": "the effective number of tags", "diversity": "breadth"}
TOO_FEW_DAYS = "too few users of an arm have scorable streams on two days of the experiment"


def _question(name: str, what: str, pair: dict[str, str]) -> Question:
    opening = "In {experiment}, {treatment} over {control}".format(**pair)
    replies = {
        "lower": f"{opening} lowers {what}.",
        "higher": f"{opening} raises {what}.",
        "no_clear_difference": f"{opening} makes no clear difference to {what}.",
        "mixed": f"{opening} moves {what} one way by tags and the other by vectors.",
        "cannot_tell": f"{opening} cannot be judged on {what}.",
    }
    return Question(name, 0, replies)


def answers(db: Connection) -> Iterator[Answer]:
    scorable = scalar(db, "SELECT tagged_items + embedded_items FROM dataset")
    for experiment in records(db, "FROM experiments ORDER BY experiment"):
        for control, treatment in combinations(experiment["arms"], 2):
            pair = {
                "experiment": experiment["experiment"],
                "treatment": treatment,
                "control": control,
            }
            rows = records(
                db,
                "FROM experiment_effects WHERE segment = 'all' "
                "AND (experiment, treatment, control) = (?, ?, ?)",
                *pair.values(),
            )
            by_metric = {row["metric"]: row for row in rows}
            # A pair with no effects at all has its reason among the caveats.
            missing = [Evidence(doubt=TOO_FEW_DAYS if rows else experiment["caveat"].rstrip("."))]
            subject = "{experiment}: {treatment} over {control}".format(**pair)
            streams = [_streams(by_metric["streams"])] if rows else missing
            yield _question("experiment_streams", "streams", pair).answer(streams, subject)
            if scorable:
                measured = (by_metric[metric] for metric in MEASURES if metric in by_metric)
                found = [_breadth(row) for row in measured]
                question = _question("experiment_breadth", "the breadth of listening", pair)
                yield question.answer(found or missing, subject)


def _evidence(row: dict[str, Any], measure: str | None, what: str, doubt: str | None) -> Evidence:
    lift, sizes = estimate_in(row, "lift"), (row["treatment_users"], row["control_users"])
    size = "{:,} and {:,}".format(*sizes)
    finding = f"{what} by {lift.value:+.1%} {interval(lift, '+.1%', size)}"
    return Evidence(measure, sum(sizes), lift, finding, doubt)


def _streams(row: dict[str, Any]) -> Evidence:
    return _evidence(row, None, "streams per assigned user change", None)


def _breadth(row: dict[str, Any]) -> Evidence:
    measure = MEASURES[row["metric"]]
    coverages = {row[arm]: row[f"{arm}_coverage"] for arm in ("treatment", "control")}
    doubt = poorly_covered(measure, coverages.values()) or withheld(
        measure, row["withheld"], coverages
    )
    return _evidence(row, measure, f"{BY[measure]}, {UNITS[row['metric']]} changes", doubt)
