"""One person's history, in which breadth changes or only seems to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.validation import listening
from benchmarks.validation.trial import Probe, Simulated, World
from earspan.answers import listener

ARTISTS = 60


@dataclass(frozen=True)
class History:
    days: int = 3 * 365 + 40
    # From half time on: so many times the sessions, each keeping to one artist; and taste flattens.
    busier: float = 1
    broadening: float = 0
    # For so many days at a time, one artist takes a share of the plays that differs between phases.
    phase_days: int = 0

    def __call__(self, rng: np.random.Generator) -> Simulated:
        half = self.days // 2
        sessions = np.array([half, half * self.busier], np.int64)
        heard = listening.streams(rng, sessions, np.array([0, half]), np.array([half, self.days]))
        taste = np.arange(1, ARTISTS + 1) ** -np.array([[1], [1 - self.broadening]], np.float64)
        switch = np.where(heard["user"] * (self.busier > 1), 0, 0.5)
        artist = listening.styles(rng, heard, taste / taste.sum(axis=1, keepdims=True), switch)
        if self.phase_days:
            phase = (heard["day"].to_numpy() + rng.integers(self.phase_days)) // self.phase_days
            hold, favourite = rng.uniform(0, 0.3, self.days), rng.integers(ARTISTS, size=self.days)
            artist = np.where(rng.random(len(heard)) < hold[phase], favourite[phase], artist)
        song = 10 * artist + rng.integers(10, size=len(heard))
        items = pd.DataFrame({"item_id": np.arange(10 * ARTISTS)}).eval("artist = item_id // 10")
        return Simulated({"events": listening.events(heard.assign(user=0), song), "items": items})


def _world(name: str, history: History) -> World:
    planted = {"own_breadth": "higher" if history.broadening else None}
    query = "SELECT COLUMNS('^estimate') FROM answers WHERE question = 'own_breadth'"
    probe = Probe("ratio", query, None if history.broadening else 1)
    return World(f"One listener: {name}", history, listener, planted, [probe], ["answers"])


WORLDS = (
    _world("twice the listening, in albums", History(busier=2)),
    _world("phases of two months", History(phase_days=60)),
    _world("ten months, phases of a month", History(days=305, phase_days=30)),
    _world("taste broadens", History(broadening=0.4, phase_days=14)),
)
