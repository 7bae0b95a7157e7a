"""Is programmed listening narrower than organic?"""

from collections.abc import Iterator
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
    too_few,
    withheld,
)
from earspan.store.database import Connection, one_row, records, scalar

READS = ("channel_gap", "contexts", "dataset")
QUESTION = Question(
    "programmed_breadth",
    no_effect=1,
    replies={
        "lower": "Programmed listening is narrower than the same users' organic listening.",
        "higher": "Programmed listening is broader than the same users' organic listening.",
        "no_clear_difference": "Programmed and organic listening do not clearly differ in breadth.",
        "mixed": "Tags and vectors disagree on whether programmed listening is narrower.",
        "cannot_tell": "These data cannot tell whether programmed listening is narrower.",
    },
)
NOBODY = (
    "no user has enough scorable streams in both channels, each on two days of one month (a week "
    "apart, where a channel comes in bursts)"
)


def answers(db: Connection) -> Iterator[Answer]:
    known = "SELECT count(DISTINCT channel) FROM contexts WHERE channel <> 'unknown' AND plays > 0"
    scorable, fewest = one_row(
        db,
        "SELECT tagged_items + embedded_items, getvariable('comparisons_min_group_size') "
        "FROM dataset",
    )
    if scalar(db, known) == 2 and scorable:
        rows = records(db, "FROM channel_gap ORDER BY measure DESC")
        yield QUESTION.answer([_evidence(row, fewest) for row in rows] or [Evidence(doubt=NOBODY)])


def _evidence(row: dict[str, Any], fewest: int) -> Evidence:
    measure, users, ratio = row["measure"], row["users"], estimate_in(row, "breadth_ratio")
    coverages = {channel: row[f"{channel}_coverage"] for channel in ("organic", "programmed")}
    doubt = too_few(users, fewest) or poorly_covered(measure, coverages.values())
    if doubt := doubt or withheld(measure, row["withheld"], coverages):
        return Evidence(measure, users, doubt=doubt)
    share = row["share_organic_broader"]
    broader = "organic" if share >= 0.5 else "programmed"
    size = f"{users:,}, and {row['users_left_out']:,} left out"
    finding = (
        f"{BY[measure]}, programmed is {ratio.value:.2f} times as broad "
        f"{interval(ratio, '.2f', size)}, and {broader} is the broader for "
        f"{max(share, 1 - share):.0%} of users"
    )
    plainly = (
        f"It has {more_or_less(ratio.value - 1)} variety, and is the "
        f"{'narrower' if share >= 0.5 else 'broader'} for {max(share, 1 - share):.0%} of listeners."
    )
    return Evidence(measure, users, ratio, finding, size=plainly)
