"""How estimates become a verdict, in the same way for every question."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy

from earspan.measures.comparisons import UNDEFINED, Z_95, Estimate

# A measure that covers less of the streams in question does not speak for them.
LEAST_COVERAGE = 0.5
BY = {"gs_score": "by vectors", "herfindahl": "by tags"}


class Answer(NamedTuple):
    """A row of the table answers."""

    question: str
    subject: str | None
    verdict: str
    sentence: str
    measure: str | None = None
    estimate: float = np.nan
    estimate_low: float = np.nan
    estimate_high: float = np.nan
    users: int | None = None
    size: str | None = None


@dataclass(frozen=True)
class Evidence:
    """What one measure found."""

    measure: str | None = None
    users: int = 0
    estimate: Estimate = UNDEFINED
    # The estimate in words, with its interval: a clause with no capital and no full stop.
    finding: str = ""
    # Why it supports no claim, as such a clause.
    doubt: str | None = None
    # How large it is, as a sentence with no term of art.
    size: str | None = None


@dataclass(frozen=True)
class Question:
    name: str
    # What the estimate is if there is no effect.
    no_effect: float
    # The opening sentence for each verdict.
    replies: Mapping[str, str]
    # How many subjects are asked at once, each of which is a chance of a false alarm.
    subjects: int = 1

    def answer(self, found: Sequence[Evidence], subject: str | None = None) -> Answer:
        """The row shows the estimate that is furthest from no effect, for its interval."""
        sound = [evidence for evidence in found if not _doubt(evidence)]
        verdict = self._verdict([self._strength(evidence) for evidence in sound])
        clauses = dict.fromkeys(_doubt(evidence) or evidence.finding for evidence in found)
        details = (f"{clause[0].upper()}{clause[1:]}." for clause in clauses)
        answer = Answer(self.name, subject, verdict, " ".join([self.replies[verdict], *details]))
        if not sound:
            return answer._replace(users=max(evidence.users for evidence in found) or None)
        shown = max(sound, key=lambda evidence: abs(self._strength(evidence)))
        return Answer(*answer[:4], shown.measure, *shown.estimate, shown.users, shown.size)

    def _strength(self, evidence: Evidence) -> float:
        """The distance from no effect in standard errors, with its sign."""
        value, low, high = evidence.estimate
        margin = value - low if value > self.no_effect else high - value
        return Z_95 * (value - self.no_effect) / max(margin, 1e-300)

    def _verdict(self, strengths: list[float]) -> str:
        if not strengths:
            return "cannot_tell"
        least, most = min(strengths), max(strengths)
        clear = -scipy.special.ndtri(0.025 / self.subjects)
        if least < -clear and most > clear:
            return "mixed"
        # Each measure is one more chance of a false alarm, so one alone must be clearer.
        alone = -scipy.special.ndtri(0.025 / len(strengths) / self.subjects)
        if least > clear or most > alone:
            return "higher"
        return "lower" if most < -clear or least < -alone else "no_clear_difference"


def _doubt(evidence: Evidence) -> str | None:
    if evidence.doubt or not np.isnan(evidence.estimate).any():
        return evidence.doubt
    return f"{BY.get(evidence.measure or '', '')} there is too little data for an interval".strip()


def estimate_in(row: Mapping[str, Any], column: str) -> Estimate:
    """From a table's column and its `_low` and `_high`."""
    values = (row[f"{column}{end}"] for end in ("", "_low", "_high"))
    return Estimate(*(np.nan if value is None else value for value in values))


def interval(estimate: Estimate, style: str, size: int | str) -> str:
    """What stands in brackets after a number."""
    users = size if isinstance(size, str) else f"{size:,}"
    return f"(95% interval {estimate.low:{style}} to {estimate.high:{style}}; n = {users})"


def more_or_less(change: float, more: str = "more", less: str = "less") -> str:
    """A relative change, said in its own direction."""
    return f"{abs(change):.{int(abs(change) < 0.095)}%} {more if change > 0 else less}"


def percents(*shares: float) -> list[str]:
    """With a decimal where whole numbers would hide how they differ."""
    return [f"{share:.{int(max(shares) - min(shares) < 0.1)}%}" for share in shares]


def in_points(gap: Estimate, size: int | str) -> str:
    """A difference of two shares, with its interval."""
    points = Estimate(*(100 * value for value in gap))
    return f"{points.value:+.1f} points {interval(points, '+.1f', size)}"


def too_few(users: int, fewest: int) -> str | None:
    if users >= fewest:
        return None
    return f"it takes {fewest} users (comparisons.min_group_size)"


def poorly_covered(measure: str, coverages: Iterable[float | None]) -> str | None:
    least = min(coverage or 0 for coverage in coverages)
    if least >= LEAST_COVERAGE:
        return None
    return f"{BY[measure].removeprefix('by ')} cover only {int(100 * least)}% of these streams"


def withheld(measure: str, cause: str | None, coverages: Mapping[str, float]) -> str | None:
    """A table's column of this name, in words."""
    shares = " but ".join(f"{share:.0%} of {name}" for name, share in coverages.items())
    reasons = {
        "coverage": f"{BY[measure].removeprefix('by ')} cover {shares}, which could make or hide "
        "a difference",
        "timing": "one side's days lie closer together, and moods that last could explain the "
        "difference",
        "selection": "one arm has more users with a breadth, and who listened could explain the "
        "difference",
        "space": "the channels play different songs, which vectors trained on their sessions "
        "cannot compare",
        "runs": "the streams have no times, and songs heard in one sitting could explain the "
        "difference",
    }
    return reasons[cause] if cause else None
