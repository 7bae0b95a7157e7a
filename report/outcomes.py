"""Breadth against churn, conversion and inactivity."""

from collections.abc import Iterator

from earspan.report.wording import MEASURE_NAMES, Sentence
from earspan.sql.database import Connection, records

READS = ("outcome_effects",)


def sentences(db: Connection) -> Iterator[Sentence]:
    first_measure = "SELECT DISTINCT ON (outcome) * FROM outcome_effects ORDER BY outcome, measure"
    for row in records(db, first_measure):
        effect, low, high = (100 * row[f"effect{end}"] for end in ("", "_low", "_high"))
        yield Sentence(
            f"From narrow to broad listeners by {MEASURE_NAMES[row['measure']]}, {row['outcome']} "
            f"differs by {effect:+.0f} points (95% interval {low:+.0f} to {high:+.0f}; "
            f"n = {row['users']:,}; adjusted for {row['adjusted_for']}; an association).",
            row["users"],
        )
