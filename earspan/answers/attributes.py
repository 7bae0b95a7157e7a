"""Does programmed listening favour some artists, such as those of one country?"""

from collections.abc import Iterator
from typing import Any

from earspan.answers.verdict import (
    LEAST_COVERAGE,
    Answer,
    Evidence,
    Question,
    estimate_in,
    in_points,
    percents,
)
from earspan.store.database import Connection, records

READS = ("attribute_exposure", "attribute_gap")
# The most played values of each attribute are asked about.
VALUES_ASKED = 5
ASKED = """
    SELECT * FROM (
        SELECT attribute, value,
            row_number() OVER (PARTITION BY attribute ORDER BY plays DESC, value) AS place
        FROM attribute_exposure
        WHERE grain = 'all' AND channel = 'all'
    )
    LEFT JOIN attribute_gap USING (attribute, value)
    WHERE place <= ?
        AND 'organic' IN (SELECT channel FROM attribute_exposure)
        AND 'programmed' IN (SELECT channel FROM attribute_exposure)
    ORDER BY attribute, place"""
TOO_FEW = "too few users who play it have enough labelled streams in both channels in one month"


def answers(db: Connection) -> Iterator[Answer]:
    rows = records(db, ASKED, VALUES_ASKED)
    for row in rows:
        what = "music whose {attribute} is {value}".format(**row)
        than = f"{what} than the same users' organic listening."
        replies = {
            "lower": f"Programmed listening has less {than}",
            "higher": f"Programmed listening has more {than}",
            "no_clear_difference": "Allowing for the other values that were tried, the channels "
            f"do not clearly differ in their share of {what}.",
            "cannot_tell": f"These data cannot tell whether programmed listening favours {what}.",
        }
        subjects = sum(other["attribute"] == row["attribute"] for other in rows)
        question = Question("programmed_share", 0, replies, subjects)
        yield question.answer([_evidence(row)], "{attribute}: {value}".format(**row))


def _evidence(row: dict[str, Any]) -> Evidence:
    if row["users"] is None:
        return Evidence(doubt=TOO_FEW)
    covered = (
        "the labels cover {organic_coverage:.0%} of organic and {programmed_coverage:.0%} of "
        "programmed streams"
    ).format(**row)
    if min(row["organic_coverage"], row["programmed_coverage"]) < LEAST_COVERAGE:
        return Evidence(None, row["users"], doubt=f"{covered}, too few to speak for the rest")
    if row["withheld"]:
        return Evidence(None, row["users"], doubt=f"{covered}, which could make or hide a gap")
    gap = estimate_in(row, "gap")
    finding = (
        f"its share is {row['programmed_share']:.1%} against {row['organic_share']:.1%}: "
        f"{in_points(gap, row['users'])}, and {covered}"
    )
    shares = percents(row["programmed_share"], row["organic_share"])
    size = "It gets {} of recommended plays, against {} of chosen ones.".format(*shares)
    return Evidence(None, row["users"], gap, finding, size=size)
