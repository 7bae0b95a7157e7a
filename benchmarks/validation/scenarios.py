"""The simulated worlds, and the estimates tried on each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from benchmarks.validation import trials
from benchmarks.validation.world import World
from earspan.measures.channel_gap import Measure


@dataclass(frozen=True)
class Scenario:
    name: str
    has_effect: bool
    dials: dict[str, float]
    trials: tuple[Callable[[World, Measure], Iterator[trials.Trial]], ...]


_SMALL = {"playlists": 0, "songs_per_style": 20, "skips": 0, "session_length": 6}
_CHANNELS = _SMALL | {"users": 100, "years": 1, "leaving": 0}
_YEARS = _SMALL | {"users": 250, "years": 2, "sessions_per_year": 16, "leaving": 0}
_OUTCOMES = _SMALL | {"users": 500, "years": 1, "sessions_per_year": 30, "session_length": 4}
_CONFOUNDED = _OUTCOMES | {
    "broad_loyalty": 0,
    "broad_conversion": 0,
    "active_loyalty": 0.8,
    "active_breadth": 0.6,
}

SCENARIOS = (
    Scenario("one taste", False, _CHANNELS | {"narrowing": 0}, (trials.channel_contrasts,)),
    Scenario(
        "one taste, channels alternate in one-style sessions",
        False,
        _CHANNELS | {"narrowing": 0, "one_style": 1, "mixed_sessions": 1, "programmed": 0.2},
        (trials.channel_shares,),
    ),
    Scenario(
        "algorithms narrow",
        True,
        _CHANNELS | {"narrowing": 0.4, "editorial_relief": 1},
        (trials.channel_contrasts,),
    ),
    Scenario(
        "new taste each year", False, _YEARS | {"drift": 1, "exploring": 0}, (trials.stability,)
    ),
    Scenario("fixed taste", False, _YEARS | {"drift": 0}, (trials.ceiling, trials.shifts)),
    Scenario(
        "drift, and broadening is organic",
        True,
        _YEARS | {"drift": 0.4},
        (trials.stability, trials.raw_stability, trials.shifts),
    ),
    Scenario(
        "confounder only",
        False,
        _CONFOUNDED | {"years": 3, "sessions_per_year": 40},
        (trials.outcomes,),
    ),
    # Few sessions measure activity poorly, which tries the correction hardest.
    Scenario("confounder only, short log", False, _CONFOUNDED, (trials.outcomes,)),
    Scenario(
        "confounder only, short log, four times the users",
        False,
        _CONFOUNDED | {"users": 2000},
        (trials.outcomes,),
    ),
    Scenario("breadth matters", True, _OUTCOMES, (trials.outcomes,)),
)
