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
    more_or_less,
    poorly_covered,
    withheld,
)
from earspan.store.database import Connection, records, scalar

READS = (
    *("dataset", "experiments", "experiment_effects"),
    *("experiment_channel_effects", "experiment_collective"),
)
MEASURES = {"tag_diversity": "herfindahl", "diversity": "gs_score"}
UNITS = {"tag_diversity": "the effective number of tags", "diversity": "breadth"}
# Artists speak for an arm as a whole if they cover so much of it. Otherwise items do.
NEARLY_ALL = 0.9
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
            subject = "{experiment}: {treatment} over {control}".format(**pair)
            for name, what, found in _asked(db, pair, experiment["caveat"], scorable):
                yield _question(f"experiment_{name}", what, pair).answer(found, subject)


def _asked(
    db: Connection, pair: dict[str, str], caveat: str, scorable: bool
) -> Iterator[tuple[str, str, list[Evidence]]]:
    def rows(source: str, key: str) -> dict[str, dict[str, Any]]:
        query = f"FROM ({source}) WHERE (experiment, treatment, control) = (?, ?, ?)"
        return {row[key]: row for row in records(db, query, *pair.values())}

    whole = rows("FROM experiment_effects WHERE segment = 'all'", "metric")
    organic = rows(
        "FROM experiment_channel_effects WHERE segment = 'all' AND channel = 'organic'", "metric"
    )
    # A pair with no effects at all has its reason among the caveats.
    missing = [Evidence(doubt=TOO_FEW_DAYS if whole else caveat.rstrip("."))]
    for kind, by_metric in {"": whole, "organic ": organic}.items():
        if kind and not by_metric:
            continue
        name = kind.replace(" ", "_")
        streams = [_streams(by_metric["streams"])] if by_metric else missing
        yield f"{name}streams", f"{kind}streams", streams
        if scorable:
            found = [_breadth(by_metric[metric]) for metric in MEASURES if metric in by_metric]
            yield f"{name}breadth", f"the breadth of {kind}listening", found or missing
    levels = rows(f"FROM experiment_collective WHERE COLUMNS('coverage') >= {NEARLY_ALL}", "level")
    if row := levels.get("artist") or levels.get("item"):
        what = f"the effective number of {row['level']}s that all its users hear changes"
        found = [_evidence(row, "herfindahl", what, None)]
        yield "collective", "the breadth of all listening together", found


def _evidence(row: dict[str, Any], measure: str | None, what: str, doubt: str | None) -> Evidence:
    lift, sizes = estimate_in(row, "lift"), (row["treatment_users"], row["control_users"])
    size = "{:,} and {:,}".format(*sizes)
    finding = f"{what} by {lift.value:+.1%} {interval(lift, '+.1%', size)}"
    change = (
        f"{more_or_less(lift.value)} variety"
        if measure
        else f"{more_or_less(lift.value, less='fewer')} plays"
    )
    return Evidence(measure, sum(sizes), lift, finding, doubt, f"Listeners had {change}.")


def _streams(row: dict[str, Any]) -> Evidence:
    return _evidence(row, None, "streams per assigned user change", None)


def _breadth(row: dict[str, Any]) -> Evidence:
    measure = MEASURES[row["metric"]]
    coverages = {row[arm]: row[f"{arm}_coverage"] for arm in ("treatment", "control")}
    doubt = poorly_covered(measure, coverages.values()) or withheld(
        measure, row["withheld"], coverages
    )
    return _evidence(row, measure, f"{BY[measure]}, {UNITS[row['metric']]} changes", doubt)
