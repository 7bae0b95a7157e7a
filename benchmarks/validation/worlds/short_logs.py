"""Four weeks or four months of listening, in which breadth changes or only seems to."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from benchmarks.validation import listening
from benchmarks.validation.trial import Probe, Simulated, World
from earspan.answers import stability

CATALOGUE = listening.Catalogue(songs_per_style=30)
# The days on which the periods begin, and the end. The third day is a Monday.
EDGES = {"week": (9, 16, 23, 30, 37), "month": (0, 31, 59, 90, 120)}


@dataclass(frozen=True)
class ShortLog:
    grain: str
    users: int = 400
    sessions_per_period: float = 12
    # How far a user's number of sessions moves between periods, in its logarithm.
    spurts: float = 0
    # For each period, the share of users whose taste is drawn anew.
    redrawn: float = 0

    def __call__(self, rng: np.random.Generator) -> Simulated:
        edges, users = np.array(EDGES[self.grain]), self.users
        periods = len(edges) - 1
        taste = listening.tastes(rng, periods * users).reshape(periods, users, -1)
        for period in range(1, periods):
            stays = rng.random(users) >= self.redrawn
            taste[period, stays] = taste[period - 1, stays]
        activity = 0.5 * rng.normal(size=users) + self.spurts * rng.normal(size=(periods, users))
        sessions = rng.poisson(self.sessions_per_period * np.exp(activity)).ravel()
        heard = listening.streams(rng, sessions, edges[:-1].repeat(users), edges[1:].repeat(users))
        style = listening.styles(rng, heard, taste.reshape(periods * users, -1))
        heard["user"] %= users
        luck = rng.random(heard["session"].max() + 1)[heard["session"]]
        context = np.where(luck < expit(rng.normal(size=users))[heard["user"]], "radio", "search")
        files = {
            "events": listening.events(heard, CATALOGUE.songs(rng, style), context=context),
            "item_tags": CATALOGUE.tags(rng),
            "item_vectors": CATALOGUE.vectors(rng),
        }
        return Simulated(files)


def _world(name: str, log: ShortLog) -> World:
    def by_lag(column: str, rows: str) -> str:
        chosen = f"FROM stability_by_lag WHERE grain = '{log.grain}' AND {rows}"
        return f"SELECT {column}, {column}_low, {column}_high {chosen}"

    shifts = "SELECT COLUMNS('^log_odds') FROM context_shifts WHERE source = 'organic'"
    of_lag = "measure = 'herfindahl' AND lag = "
    probes = [
        Probe("lag 1", by_lag("spearman", f"{of_lag}1")),
        Probe("lag 3", by_lag("spearman", f"{of_lag}3")),
        Probe(
            "gap",
            by_lag("gap", f"{of_lag}1" if log.redrawn else "true"),
            None if log.redrawn else 0,
        ),
        Probe("shift", shifts, 0),
    ]
    planted = {"taste_change": "lower" if log.redrawn else None}
    return World(f"Short logs: {name}", log, stability, planted, probes)


WORLDS = (
    _world("weeks, fixed tastes", ShortLog("week")),
    _world("weeks, activity in spurts", ShortLog("week", spurts=0.5)),
    _world("months, activity in spurts", ShortLog("month", spurts=0.5)),
    _world("weeks, tastes drift", ShortLog("week", redrawn=0.4)),
    _world("months, tastes drift", ShortLog("month", redrawn=0.3)),
)
