"""Ranges of days, in the project's time zone."""

from collections.abc import Collection, Iterable
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple, Self

# Stands for the day of undated events, wherever one is needed.
UNDATED_DAY = date.min
EPOCH, MICROSECONDS_PER_DAY = date(1970, 1, 1), 86_400_000_000
# That a log must hold of a period, for breadth in it to be set against that in the next.
FEWEST_DAYS = {"year": 32, "month": 14, "week": 4}


class Span(NamedTuple):
    """From `first` up to but without `end`. By default all events, the undated ones too."""

    first: date = UNDATED_DAY
    end: date = date.max

    @classmethod
    def of(cls, grain: str, day: date) -> Self:
        """The day, week, month or year that holds this day. Undated events are one of their own."""
        if day == UNDATED_DAY:
            return cls(day, EPOCH)
        if grain == "day":
            return cls(day, day + timedelta(1))
        if grain == "week":
            return cls(monday := day - timedelta(day.weekday()), monday + timedelta(7))
        if grain == "month":
            return cls(day.replace(day=1), (day.replace(day=28) + timedelta(4)).replace(day=1))
        return cls(date(day.year, 1, 1), date(day.year + 1, 1, 1))

    @classmethod
    def before(cls, day: date) -> Self:
        """Without undated events, which might be later."""
        return cls(EPOCH, day)

    def holds(self, day: date) -> bool:
        return self.first <= day < self.end

    @property
    def days(self) -> int:
        return (self.end - self.first).days

    def widened(self) -> Self:
        """By a day on each side, unless it is of the undated events."""
        day = timedelta(self.first != UNDATED_DAY)
        return type(self)(self.first - day, self.end + day)

    def within(self, other: Self) -> Self:
        return type(self)(max(self.first, other.first), min(self.end, other.end))


EVERYTHING = Span()


def periods(grain: str, days: Iterable[date]) -> list[Span]:
    return sorted({Span.of(grain, day) for day in days})


def by_month(days: Iterable[Span]) -> dict[Span, list[Span]]:
    grouped = groupby(sorted(days), lambda day: Span.of("month", day.first))
    return {month: [*own] for month, own in grouped}


def longest_grain(first: date, last: date) -> str | None:
    """Of which these days hold two in a row, each well beyond what a shorter period would give."""
    log = Span(first, last + timedelta(1))
    for grain, fewest_days in FEWEST_DAYS.items():
        # If any two periods will do, so will two of the first three.
        spans = [Span.of(grain, first)]
        spans += [second := Span.of(grain, spans[0].end), Span.of(grain, second.end)]
        if sum(own.within(log).days >= fewest_days for own in spans) > 1:
            return grain
    return None


def in_spans(day: str, spans: Collection[Span]) -> str:
    """A condition in SQL on the expression `day`, which lets DuckDB skip blocks of rows."""
    joined: list[Span] = []
    for span in sorted(spans):
        before = joined.pop() if joined and joined[-1].end >= span.first else span
        joined.append(Span(before.first, max(before.end, span.end)))
    if joined == [EVERYTHING]:
        return "true"
    undated = [f"{day} IS NULL" for span in joined if span.holds(UNDATED_DAY)]
    ranges = [f"{day} >= '{s.first}' AND {day} < '{s.end}'" for s in joined if s.end > EPOCH]
    return f"({_any_of([*undated, *ranges])})"


def _any_of(conditions: list[str]) -> str:
    """As a balanced tree, since a thousand days in a row of ORs would be too deep to parse."""
    if len(conditions) < 2:
        return conditions[0] if conditions else "false"
    half = len(conditions) // 2
    return f"({_any_of(conditions[:half])}) OR ({_any_of(conditions[half:])})"
