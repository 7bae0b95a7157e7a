"""Whether a day or month of a log is out of line with the ones before it.

A change must be large, unlike the log's earlier changes, and more than chance. Empty periods are
never the yardstick, so a gap neither hides what follows nor makes it look like a jump.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby, pairwise
from math import log, sqrt
from statistics import median

# Each share, and the direction in which it gets worse.
SHARES = {"tag_coverage": -1, "vector_coverage": -1, "unknown_contexts": 1}
LEAST_FACTOR = {"day": 2.0, "month": 1.5}
LEAST_SHARE = 0.1
FEWEST_EVENTS, FEWEST_LISTENERS, MANY_LISTENERS = 10, 3, 15
# A visit is one listener on one day.
FEWEST_VISITS = 10
STANDARD_ERRORS = 5
DAYS_REMEMBERED, MONTHS_REMEMBERED = 56, 12


@dataclass(frozen=True)
class Period:
    first_day: date
    # Those that the log covers in full. None has ended yet if it is 0.
    days: int
    events: int
    events_per_day: float
    # Summed over its days, as is the square of each listener's events.
    listeners: int
    squares: float
    plays: int
    # The plays that count towards each of SHARES.
    parts: tuple[int, ...]


@dataclass(frozen=True)
class Verdict:
    grain: str
    first_day: date
    measure: str
    observed: float
    expected: float
    drifted: bool


def verdicts(days: Sequence[Period]) -> Iterator[Verdict]:
    """For every day from the log's first to its last, and their months, where one can be given."""
    earlier: list[Period] = []
    for day in days:
        if len(earlier) >= 7:
            yield from _judge_day(day, earlier[-DAYS_REMEMBERED:])
        earlier += [day] if day.events else []
    earlier = []
    for first_day, together in groupby(days, lambda day: day.first_day.replace(day=1)):
        month = _summed(first_day, [*together])
        if earlier:
            yield from _judge_month(month, earlier[-MONTHS_REMEMBERED:])
        earlier += [month] if month.events and month.days >= 7 else []


def _summed(first_day: date, days: list[Period]) -> Period:
    whole = [day.events for day in days if day.days]
    return Period(
        first_day,
        len(whole),
        sum(day.events for day in days),
        sum(whole) / max(len(whole), 1),
        sum(day.listeners for day in days),
        sum(day.squares for day in days),
        sum(day.plays for day in days),
        tuple(map(sum, zip(*(day.parts for day in days), strict=True))),
    )


def _judge_day(day: Period, earlier: list[Period]) -> Iterator[Verdict]:
    """Against earlier days of the same weekday."""
    weekdays = [[one for one in earlier if one.first_day.weekday() == n] for n in range(7)]
    if not (alike := weekdays[day.first_day.weekday()]):
        return
    steps = [pair for series in weekdays for pair in pairwise(series)]
    usual = median(one.listeners for one in alike[-3:])
    # A few people may all take a day off, unless they have always come like clockwork.
    wobbles = [abs(b.listeners - a.listeners) for a, b in steps]
    fewest = min(one.listeners for one in earlier)
    is_regular = len(wobbles) >= 5 and fewest >= FEWEST_LISTENERS and usual >= 4 * max(wobbles)
    if is_regular or usual >= MANY_LISTENERS:
        yield Verdict("day", day.first_day, "listeners", day.listeners, usual, not day.events)
    if day.events:
        yield from _volume("day", day, alike, steps)
        yield from _shares("day", day, alike, steps)


def _judge_month(month: Period, earlier: list[Period]) -> Iterator[Verdict]:
    # A month of a few visits may have none by chance, unless they have always come like clockwork.
    counts = [one.events for one in earlier]
    is_telling = median(counts) >= FEWEST_EVENTS and (
        median(one.listeners for one in earlier[-3:]) >= FEWEST_VISITS
        or (len(counts) > 1 and max(counts) <= LEAST_FACTOR["month"] * min(counts))
    )
    if is_telling:
        usual = median(one.listeners / one.days for one in earlier[-3:])
        seen = month.listeners / max(month.days, 1)
        yield Verdict("month", month.first_day, "listeners", seen, usual, not month.events)
    # Less than a week has its own mix of weekdays.
    if month.events and month.days >= 7 and len(earlier) > 1:
        steps = [*pairwise(earlier)]
        yield from _volume("month", month, earlier, steps) if is_telling else ()
        yield from _shares("month", month, earlier, steps)


def _volume(
    grain: str, now: Period, alike: list[Period], steps: list[tuple[Period, Period]]
) -> Iterator[Verdict]:
    rates = [one.events_per_day for one in alike[-4:]]
    level, seen = median(rates[-3:]), now.events_per_day
    days = max(now.days, 1)
    if level * days < FEWEST_EVENTS:
        return
    growth = median([b / a for a, b in pairwise(rates)] or [1])
    # It may stay level, keep to its trend, or stay where it has just moved to.
    plausible = (level, rates[-1], rates[-1] * growth)
    nearest = min(max(seen, min(plausible)), max(plausible))
    # Events come in bursts, so chance moves a count further than its square root.
    burst = median(one.squares / one.events for one in alike)
    chance = sqrt(burst / (min(level, max(seen, level / 2)) * days))
    changes = [log(b.events_per_day / a.events_per_day) for a, b in steps]
    centre = median(changes or [0])
    usual = _usual_change([change - centre for change in changes], chance)
    # A log that has moved far less than chance would have it is not ruled by chance.
    allowed = max(log(LEAST_FACTOR[grain]), usual, min(STANDARD_ERRORS * chance, 4 * usual))
    is_out = abs(log(max(seen, 0.5 / days) / nearest)) > allowed
    # A day that has not ended can only be too large.
    if now.days or seen > nearest:
        yield Verdict(grain, now.first_day, "events_per_day", seen, nearest, is_out)


def _shares(
    grain: str, now: Period, alike: list[Period], steps: list[tuple[Period, Period]]
) -> Iterator[Verdict]:
    alike = [one for one in alike if one.plays]
    if not alike or now.plays < FEWEST_EVENTS:
        return
    # A listener's day counts as one draw.
    draws = min(now.events**2 / now.squares, sum(one.events**2 / one.squares for one in alike))
    for n, (measure, worse) in enumerate(SHARES.items()):
        seen, usual = now.parts[n] / now.plays, median(one.parts[n] / one.plays for one in alike)
        is_out = (change := worse * (seen - usual)) > LEAST_SHARE
        if is_out:
            pooled = (seen + 3 * usual) / 4
            chance = sqrt(pooled * (1 - pooled) / draws)
            changes = [
                b.parts[n] / b.plays - a.parts[n] / a.plays for a, b in steps if a.plays and b.plays
            ]
            is_out = change > max(STANDARD_ERRORS * chance, _usual_change(changes, chance))
        yield Verdict(grain, now.first_day, measure, seen, usual, is_out)


def _usual_change(changes: Sequence[float], chance: float) -> float:
    """The most that the log's own past allows. A few earlier faults do not widen it."""
    sizes = sorted(map(abs, changes))
    if len(sizes) >= 20:
        return 3 * sizes[len(sizes) * 4 // 5]
    # After so short a past, the yardstick is as uncertain as the period itself.
    return max(1.2 * STANDARD_ERRORS * chance, 5 * median(sizes) if len(sizes) >= 4 else 0)
