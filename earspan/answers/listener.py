"""Has one listener broadened, narrowed or stayed the same?"""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from earspan.answers.verdict import Answer, Evidence, Question, interval
from earspan.measures.own_change import breadth_change
from earspan.sql import files
from earspan.store.database import Connection, records, scalar

READS = ("dataset", *files.tables_read_by("answers/own_months"))
QUESTION = Question(
    "own_breadth",
    no_effect=1,
    replies={
        "higher": "This person's listening has broadened.",
        "lower": "This person's listening has narrowed.",
        "no_clear_difference": "This person's breadth has not changed beyond its usual swings.",
        "cannot_tell": "These data cannot tell whether this person's breadth has changed.",
    },
)
# In each of the two stretches that are compared.
FEWEST_MONTHS = 4
TOO_SHORT = f"it takes {2 * FEWEST_MONTHS} complete months, each with 30 plays on four days"

Months = list[dict[str, Any]]


def answers(db: Connection) -> Iterator[Answer]:
    if scalar(db, "SELECT users = 1 AND first_day IS NOT NULL FROM dataset"):
        yield QUESTION.answer([_evidence(records(db, files.query("answers/own_months")))])


def _evidence(months: Months) -> Evidence:
    if len(months) < 2 * FEWEST_MONTHS:
        return Evidence(users=1, doubt=TOO_SHORT)
    stretches = _stretches(months)
    earlier, later = (np.array([row["concentration"] for row in own]) for own in stretches.values())
    if np.isnan(change := breadth_change(earlier, later)).any():
        return Evidence(users=1, doubt="too little is played on more than one day of a month")
    first, last = stretches
    size = (
        f"A month's listening was as varied as {1 / later.mean():,.1f} {months[0]['level']}s "
        f"played equally often in {last}, against {1 / earlier.mean():,.1f} in {first}."
    )
    counted = f"{len(earlier)} and {len(later)} months"
    finding = f"{size[:-1]}: {change.value:.2f} times as many {interval(change, '.2f', counted)}"
    return Evidence("herfindahl", 1, change, finding, size=size)


def _stretches(months: Months) -> dict[str, Months]:
    """The first and the last complete year, which hold the same seasons, or else the two halves."""
    whole = (row for row in months if row["in_whole_year"])
    years = {str(year): [*own] for year, own in groupby(whole, lambda row: row["month"].year)}
    if len(names := [name for name, own in years.items() if len(own) >= FEWEST_MONTHS]) > 1:
        return {name: years[name] for name in (names[0], names[-1])}
    halves = months[: len(months) // 2], months[len(months) // 2 :]
    return {f"{own[0]['month']:%B %Y} to {own[-1]['month']:%B %Y}": own for own in halves}
