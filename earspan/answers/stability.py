"""Is breadth less stable from one year to the next than noise explains?"""

from collections.abc import Iterator, Mapping
from typing import Any

from earspan.answers.verdict import (
    BY,
    Answer,
    Evidence,
    Question,
    estimate_in,
    interval,
    poorly_covered,
    too_few,
)
from earspan.store.database import Connection, records, scalar

READS = ("periods", "stability", "stability_details")

REPLIES = {
    "lower": "{}, people's breadth changed: it is less stable than noise explains.",
    "no_clear_difference": "{}, people's breadth is not clearly less stable than noise explains.",
    "cannot_tell": "{}, these data cannot tell whether people's breadth changed.",
}
HAS_A_PAIR = """SELECT count(*) > 0 FROM periods AS earlier JOIN periods AS later USING (grain)
    WHERE grain = 'year' AND year(later.first_day) = year(earlier.first_day) + 1"""
REPORTED = """SELECT * FROM stability LEFT JOIN (
        SELECT measure, year(first_day) AS year, coverage, COLUMNS('^(reliability|gap)')
        FROM stability_details WHERE attribute = 'all' AND grain = 'year'
    ) USING (measure, year)
    WHERE reported AND measure <> 'diversity_percentile' ORDER BY measure"""
NO_USERS = (
    "too few users of differing breadth have enough streams with tags or vectors in two "
    "consecutive years"
)


def answers(db: Connection) -> Iterator[Answer]:
    if not scalar(db, HAS_A_PAIR):
        return
    fewest = scalar(db, "SELECT getvariable('comparisons_min_group_size')")
    rows = records(db, REPORTED)
    when = _when(rows[0]) if rows else "From year to year"
    replies = {verdict: reply.format(when) for verdict, reply in REPLIES.items()}
    found = [_evidence(row, fewest) for row in rows] or [Evidence(None, 0, doubt=NO_USERS)]
    yield Question("taste_change", 0, replies).answer(found)


def _when(row: Mapping[str, Any]) -> str:
    note = "" if row["complete"] else " (a year is incomplete)"
    return f"From {row['year']} to {row['year'] + 1}{note}"


def _evidence(row: Mapping[str, Any], fewest: int) -> Evidence:
    measure, users = row["measure"], row["users"]
    if doubt := too_few(users, fewest) or _doubt(row):
        return Evidence(measure, users, doubt=doubt)
    gap = estimate_in(row, "gap")
    finding = (
        f"{BY[measure]} its rank correlation is {row['spearman']:.2f}, against "
        f"{row['reliability']:.2f} if nobody changed: a gap of {gap.value:+.3f} "
        f"{interval(gap, '+.3f', users)}"
    )
    return Evidence(measure, users, gap, finding)


def _doubt(row: Mapping[str, Any]) -> str | None:
    measure = row["measure"]
    if doubt := poorly_covered(measure, [row["coverage"]]):
        return doubt
    if row["gap_low"] is None:
        return (
            f"{BY[measure]} the {row['reliability_users']:,} of {row['users']:,} users with four "
            "listening days in both years are too few, or too alike, to tell change from noise"
        )
    if row["gap_low"] > 0:  # nothing is more stable than no change
        return f"{BY[measure]} users moved opposite ways in the two halves of the year"
    return None
