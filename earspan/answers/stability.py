"""Is breadth less stable from one period to the next than noise explains?"""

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
from earspan.store.database import Connection, one_row, records, scalar
from earspan.store.spans import Span, longest_grain

READS = ("dataset", "stability", "stability_details")

REPLIES = {
    "lower": "{}, people's breadth changed: it is less stable than noise explains.",
    "no_clear_difference": "{}, people's breadth is not clearly less stable than noise explains.",
    "cannot_tell": "{}, these data cannot tell whether people's breadth changed.",
}
REPORTED = """FROM stability_details
    WHERE reported AND attribute = 'all' AND measure <> 'diversity_percentile' ORDER BY measure"""
NO_USERS = (
    "too few users of differing breadth have enough streams with tags or vectors in two "
    "consecutive {}s"
)
NAMED = {"year": "{:%Y}", "month": "{:%B %Y}", "week": "the week of {:%Y-%m-%d}"}


def answers(db: Connection) -> Iterator[Answer]:
    first, last = one_row(db, "SELECT first_day, coalesce(complete_until, last_day) FROM dataset")
    if not first or not (grain := longest_grain(first, last)):
        return
    rows = records(db, REPORTED)
    replies = {
        verdict: reply.format(f"From {when(rows[0]) if rows else f'{grain} to {grain}'}")
        for verdict, reply in REPLIES.items()
    }
    yield Question("taste_change", 0, replies).answer([*map(_evidence, rows)] or [_lack(db, grain)])


def when(row: Mapping[str, Any]) -> str:
    """A pair of consecutive periods, to follow the word from."""
    grain, began = row["grain"], row["first_day"]
    later = "the next" if grain == "week" else NAMED[grain].format(Span.of(grain, began).end)
    note = "" if row["complete"] else f" (a {grain} is incomplete)"
    return f"{NAMED[grain].format(began)} to {later}{note}"


def _lack(db: Connection, grain: str) -> Evidence:
    users = scalar(db, "SELECT coalesce(max(users), 0) FROM stability WHERE reported")
    fewest = scalar(db, "SELECT getvariable('comparisons_min_group_size')")
    doubt = too_few(users, fewest) if users and grain == "year" else None
    return Evidence(None, users if doubt else 0, doubt=doubt or NO_USERS.format(grain))


def _evidence(row: Mapping[str, Any]) -> Evidence:
    measure, users = row["measure"], row["users"]
    if doubt := _doubt(row):
        return Evidence(measure, users, doubt=doubt)
    gap = estimate_in(row, "gap")
    finding = (
        f"{BY[measure]} its rank correlation is {row['spearman']:.2f}, against "
        f"{row['reliability']:.2f} if nobody changed: a gap of {gap.value:+.3f} "
        f"{interval(gap, '+.3f', users)}"
    )
    size = (
        f"From {when(row)}, their order from narrow to broad agrees {row['spearman']:.2f} on a "
        f"scale up to 1. With no change it would be {row['reliability']:.2f}."
    )
    return Evidence(measure, users, gap, finding, size=size)


def _doubt(row: Mapping[str, Any]) -> str | None:
    measure, grain = row["measure"], row["grain"]
    if doubt := poorly_covered(measure, [row["coverage"]]):
        return doubt
    if row["gap_low"] is None:
        return (
            f"{BY[measure]} the {row['reliability_users']:,} of {row['users']:,} users with four "
            f"listening days in both {grain}s are too few, or too alike, to tell change from noise"
        )
    if row["gap_low"] > 0:  # nothing is more stable than no change
        return f"{BY[measure]} users moved opposite ways in the two halves of the {grain}"
    return None
