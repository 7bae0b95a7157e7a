"""Churn, conversion and inactivity. Unless it is planted, breadth has no bearing on them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.validation import listening
from benchmarks.validation.listening import Catalogue
from benchmarks.validation.trial import Probe, Simulated, World
from earspan.answers import outcomes

LOOKBACK = HORIZON = 90
MONTH = 30
CATALOGUE = Catalogue(songs_per_style=20)
# Log odds for a typical user, and the way in which loyalty moves them.
ODDS = {"churn": (-1.1, -1), "conversion": (-1.1, 1), "inactivity": (-1.7, -1)}


def service(
    rng: np.random.Generator,
    users: int = 2000,
    earlier_days: int = 0,
    *,
    bursts: float = 0,
    drift: float = 0,
    joiners: float = 0,
    fading: bool = False,
    by_session_length: bool = False,
    identical: bool = False,
    planted: float = 0,
) -> Simulated:
    """A hidden trait makes users active, broad and loyal. `planted` lets breadth itself matter.

    `bursts` is the spread of log activity between a user's months. `drift` is the share of the
    trait's variance that is new each month. With `by_session_length`, the trait makes sessions
    longer and not more frequent.
    """
    as_of = earlier_days + LOOKBACK
    trait = np.zeros(users) if identical else rng.normal(size=users)
    generalist = rng.random(users) < 0.5
    if planted:
        taste = listening.tastes(rng, users, np.where(generalist, 2, 0.02))
    elif identical:
        taste = listening.tastes(rng, 1, np.array([0.5])).repeat(users, axis=0)
    else:
        taste = listening.tastes(rng, users, np.exp(rng.normal(0.6 * trait - 1.3, 0.8)))
    is_new = rng.random(users) < joiners
    joined = np.where(is_new, rng.integers(earlier_days, as_of - 3, users), -400)

    def chance(outcome: str, broad: np.ndarray | bool = generalist) -> np.ndarray:
        loyalty = (0.5 if planted else 0.9) * trait - 1.5 * is_new + planted * (broad - 0.5)
        return expit(ODDS[outcome][0] + ODDS[outcome][1] * loyalty)

    premium = rng.random(users) < 0.55
    switches = rng.random(users) < np.where(premium, chance("churn"), chance("conversion"))
    silent = rng.random(users) < chance("inactivity")

    habit = rng.normal(size=users) if by_session_length else trait
    length = 12 if by_session_length else 5
    months = []
    for start in reversed(range(0, as_of, MONTH)):
        rate = 3 * np.exp(0.7 * habit + rng.normal(-(bursts**2) / 2, bursts, users))
        habit = rng.normal(np.sqrt(1 - drift) * habit, np.sqrt(drift))
        if fading:
            left = min(1, (as_of - start) / LOOKBACK)
            rate *= np.where(silent | (premium & switches), left, 1)
        month = listening.streams(rng, rng.poisson(rate), start, start + MONTH, length)
        months.append(month.assign(session=month["session"] * as_of + start))
    heard = pd.concat(months, ignore_index=True)
    if by_session_length:
        opens = ~heard["session"].duplicated()
        heard = heard[opens | (rng.random(len(heard)) < expit(trait - 0.7)[heard["user"]])]
    heard = heard[heard["day"] >= joined[heard["user"]]]
    style = listening.styles(rng, heard, taste)
    # Those who stay come back on three days in a row, and between them complete the horizon.
    back = np.flatnonzero(~silent).repeat(3)
    day = as_of + np.arange(len(back)) % (HORIZON + 1)
    later = pd.DataFrame({"user_id": back, "item_id": 0, "played_at": listening.moment(day)})
    files = {
        "events": pd.concat([listening.events(heard, CATALOGUE.songs(rng, style)), later]),
        "item_tags": CATALOGUE.tags(rng),
        "item_vectors": CATALOGUE.vectors(rng),
        "subscriptions": _plans(joined, premium, switches, as_of + rng.integers(2, 88, users)),
    }
    if not planted:
        return Simulated(files, dict.fromkeys(ODDS, 0))
    gap = _generalists_gap(heard.assign(style=style), generalist)
    return Simulated(files, {o: gap * (chance(o, True) - chance(o, False)).mean() for o in ODDS})


def _plans(
    joined: np.ndarray, premium: np.ndarray, switches: np.ndarray, day: np.ndarray
) -> pd.DataFrame:
    first = pd.DataFrame(
        {
            "user_id": np.arange(len(joined)),
            "plan": np.where(premium, "premium", "free"),
            "started_at": listening.moment(joined),
            "ended_at": pd.Series(listening.moment(day)).where(switches),
        }
    )
    second = first.assign(plan=np.where(premium, "free", "premium"), started_at=first["ended_at"])
    return pd.concat([first, second[switches].drop(columns="ended_at")])


def _generalists_gap(heard: pd.DataFrame, generalist: np.ndarray) -> float:
    """Their share of the fifth that sounded broadest, minus that of the narrowest fifth."""
    by_day = heard.value_counts(["user", "day", "style"]).unstack(fill_value=0)

    def pairs(counts: pd.DataFrame) -> pd.Series:
        return (counts.groupby("user").sum() ** 2 - (counts**2).groupby("user").sum()).sum(axis=1)

    sizes = by_day.sum(axis=1).to_frame()
    alike = (pairs(by_day) / pairs(sizes))[sizes[0].groupby("user").sum() >= 10].dropna()
    rank, broad = alike.rank(pct=True), generalist[alike.index]
    return broad[rank <= 0.2].mean() - broad[rank > 0.8].mean()


def _world(name: str, simulate: Callable[..., Simulated], *, found: bool = False) -> World:
    query = "SELECT effect, effect_low, effect_high FROM outcome_effects WHERE outcome = '{}'"
    planted = {
        outcome: ("higher" if way > 0 else "lower") if found else None
        for outcome, (_, way) in ODDS.items()
    }
    probes = [Probe(outcome, query.format(outcome)) for outcome in ODDS]
    return World(f"Outcomes: {name}", simulate, outcomes, planted, probes)


WORLDS = (
    _world("activity alone, short log", service),
    _world("activity alone, long log", partial(service, users=1000, earlier_days=180)),
    _world("activity alone, in bursts", partial(service, bursts=0.5)),
    _world("activity alone, new joiners", partial(service, earlier_days=30, joiners=0.3)),
    _world("activity alone, many users", partial(service, users=8000)),
    _world("activity alone, drifting", partial(service, earlier_days=90, drift=0.15)),
    _world("activity fades before users leave", partial(service, fading=True)),
    _world("session length alone", partial(service, by_session_length=True)),
    _world("identical users, by a coin", partial(service, users=600, identical=True)),
    _world("breadth matters", partial(service, users=1000, planted=1.5), found=True),
)
