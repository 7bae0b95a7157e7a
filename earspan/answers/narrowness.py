"""Do listeners have tastes of their own, and does their breadth level off?"""

from collections.abc import Iterator
from typing import Any

from earspan.answers.verdict import (
    Answer,
    Evidence,
    Question,
    estimate_in,
    interval,
    more_or_less,
    poorly_covered,
    too_few,
)
from earspan.store.database import Connection, records

READS = ("dataset", "narrowness", "saturation")
TASTE = Question(
    "taste",
    no_effect=1,
    replies={
        "lower": "Listeners are narrower than they would be with one shared taste.",
        "higher": "Listeners are broader than they would be with one shared taste.",
        "no_clear_difference": "Listeners show no clear tastes of their own.",
        "cannot_tell": "These data cannot tell whether listeners have tastes of their own.",
    },
)
NO_PAIRS = (
    "it takes several users who play different tagged items on two days of one month or, without "
    "times, more likeness than the songs of one sitting could give"
)
FEW_VOLUMES = (
    "it takes 50 users of differing volume with two days in one month or, without times, no sign "
    "that the songs of one sitting bend the curve"
)
LEVELS_OFF = (
    "Tag diversity levels off or falls among heavier listeners, more than sampling explains"
)
NO_BEND = "Tag diversity does not clearly level off with volume"
SATURATION = {
    "knee": (
        "lower",
        LEVELS_OFF + ". It {course} beyond a volume of {knee:,.0f} (95% interval {knee_low:,.0f} "
        "to {knee_high:,.0f}; n = {users:,}).",
    ),
    "knee not located": ("lower", LEVELS_OFF + ". The data do not say from where (n = {users:,})."),
    "explained by sampling": (
        "no_clear_difference",
        NO_BEND + ", beyond the bend that small samples and replays give (n = {users:,}).",
    ),
    "no knee": ("no_clear_difference", NO_BEND + " (n = {users:,})."),
}


def answers(db: Connection) -> Iterator[Answer]:
    query = (
        "SELECT tag_coverage, getvariable('comparisons_min_group_size') AS fewest FROM dataset "
        "WHERE users > 1 AND tagged_items > 0"
    )
    for data in records(db, query):
        uncovered = poorly_covered("herfindahl", [data["tag_coverage"]])
        rows = records(db, "FROM narrowness WHERE cause = 'taste'")
        found = [_taste(row, uncovered or too_few(row["users"], data["fewest"])) for row in rows]
        yield TASTE.answer(found or [Evidence(doubt=NO_PAIRS)])
        (row,) = records(db, "FROM saturation WHERE measure = 'herfindahl'")
        yield _saturation(row, uncovered)


def _taste(row: dict[str, Any], doubt: str | None) -> Evidence:
    factor = estimate_in(row, "size_fair_factor")
    finding = f"each is {factor.value:.2f} times as broad by tags as all together " + interval(
        factor, ".2f", row["users"]
    )
    variety = more_or_less(factor.value - 1)
    size = f"One listener's music has {variety} variety than everyone's together."
    return Evidence("herfindahl", row["users"], factor, finding, doubt, size)


def _saturation(row: dict[str, Any], doubt: str | None) -> Answer:
    if doubt or row["verdict"] not in SATURATION:
        reason = doubt or FEW_VOLUMES
        sentence = f"These data cannot tell whether breadth levels off with volume: {reason}."
        return Answer("saturation", None, "cannot_tell", sentence)
    verdict, sentence = SATURATION[row["verdict"]]
    course = "falls" if (row["slope_after"] or 0) < 0 else "rises more slowly"
    sentence = sentence.format(**row, course=course)
    knee = estimate_in(row, "knee")
    return Answer("saturation", None, verdict, sentence, "herfindahl", *knee, row["users"])
