"""Whether churn, conversion and inactivity go with breadth, at like activity."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from earspan.answers.verdict import (
    BY,
    Answer,
    Evidence,
    Question,
    estimate_in,
    in_points,
    poorly_covered,
)
from earspan.measures.comparisons import Z_95, Estimate
from earspan.measures.outcomes import FEWEST_CASES
from earspan.store.database import Connection, records

READS = ("user_outcomes", "outcome_window", "outcome_effects")

_COHORTS = """
    SELECT outcome, count(*) AS at_risk, count(happened) AS known, as_of,
        horizon_end - as_of AS days,
        count(happened) FILTER (coalesce(vector_concentration, tag_concentration) IS NOT NULL)
            AS measured
    FROM user_outcomes, outcome_window GROUP BY ALL ORDER BY outcome
"""

HAPPENED = {
    "churn": "of subscribers cancelled",
    "conversion": "of free listeners subscribed",
    "inactivity": "of listeners played nothing",
}

Row = Mapping[str, Any]


def answers(db: Connection) -> Iterator[Answer]:
    effects = records(db, "FROM outcome_effects ORDER BY measure")
    for cohort in records(db, _COHORTS):
        question = _question(cohort["outcome"])
        rows = [row for row in effects if row["outcome"] == question.name]
        found = [_evidence(row, cohort) for row in rows] or [_lack(cohort)]
        answer = question.answer(found)
        sound = (row for row, evidence in zip(rows, found, strict=False) if not evidence.doubt)
        confounded = next(filter(_rests_on_correction, sound), None)
        if confounded and answer.verdict == "no_clear_difference":
            # The measures share their activity, so they share this doubt.
            doubt = _leftover_confounding(confounded, cohort)
            answer = question.answer([replace(e, doubt=e.doubt or doubt) for e in found])
        yield answer


def _question(outcome: str) -> Question:
    differs = (
        f"{outcome.capitalize()} is {{}} common among broad listeners than among narrow ones of "
        "like activity. This is an association, and need not be an effect of breadth."
    )
    replies = {
        "lower": differs.format("less"),
        "higher": differs.format("more"),
        "no_clear_difference": f"At like activity, {outcome} is not clearly tied to breadth.",
        "mixed": f"Vectors and tags disagree on the association of {outcome} with breadth.",
        "cannot_tell": f"These data cannot tell whether {outcome} goes with breadth.",
    }
    return Question(outcome, 0, replies)


def _evidence(row: Row, cohort: Row) -> Evidence:
    effect = estimate_in(row, "effect")
    size = f"{row['users']:,} of {cohort['at_risk']:,} at risk"
    finding = (
        f"{BY[row['measure']]}, broad minus narrow is {in_points(effect, size)}, "
        f"{_base_rate(row, cohort)}"
    )
    doubt = poorly_covered(row["measure"], [row["coverage"]])
    plainly = (
        f"In {cohort['days']} days, {row['cases'] / row['users']:.0%} {HAPPENED[row['outcome']]}. "
        f"Of 100 broad listeners, {abs(100 * effect.value):.{int(abs(effect.value) < 0.03)}f} "
        f"{'more' if effect.value > 0 else 'fewer'} did than of 100 narrow ones who listen as much."
    )
    return Evidence(row["measure"], row["users"], effect, finding, doubt, plainly)


def _base_rate(row: Row, cohort: Row) -> str:
    return f"on a rate of {row['cases'] / row['users']:.1%} in {cohort['days']} days"


def _lack(cohort: Row) -> Evidence:
    if cohort["known"]:
        doubt = (
            f"breadth and the outcome are known for {cohort['measured']:,} of "
            f"{cohort['at_risk']:,} users at risk, which is too little: it takes enough users of "
            f"differing breadth, {FEWEST_CASES} with the outcome and {FEWEST_CASES} without"
        )
    else:
        doubt = f"the data do not cover the horizon of {cohort['days']} days from {cohort['as_of']}"
    return Evidence(None, cohort["measured"], doubt=doubt)


def _rests_on_correction(row: Row) -> bool:
    """With the correction or without it there would be a finding, but the bound leaves none."""
    furthest = max(abs(row["effect"]), abs(row["effect"] - row["correction"]))
    return bool(row["effect_low"] <= 0 <= row["effect_high"] and furthest > Z_95 * row["error"])


def _leftover_confounding(row: Row, cohort: Row) -> str:
    points = Estimate(*(100 * value for value in estimate_in(row, "effect")))
    return (
        "leftover confounding could explain the difference, since the log measures activity with "
        f"noise: allowing for that, broad minus narrow {BY[row['measure']]} lies between "
        f"{points.low:+.1f} and {points.high:+.1f} points, {_base_rate(row, cohort)}"
    )
