"""Half a year in which the radio brings new songs that stick, or only seems to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.validation import listening
from benchmarks.validation.trial import Probe, Simulated, World
from earspan.answers import adoption

DAYS, CATALOGUE = 181, listening.Catalogue(songs_per_style=60)


@dataclass(frozen=True)
class Finds:
    users: int = 300
    # The radio is taken up as the months go by, while less and less is new.
    late: bool = False
    # Generalists, to whom more is new, use more radio.
    self_selected: bool = False
    # Shares of the radio's streams that are any song of the style, and that are soon chosen.
    fresh: float = 0
    sticking: float = 0

    def __call__(self, rng: np.random.Generator) -> Simulated:
        heard = listening.streams(rng, listening.session_counts(rng, self.users, 50), 0, DAYS)
        taste, user = listening.tastes(rng, self.users), heard["user"].to_numpy()
        habit = rng.normal(-0.5, 1, self.users) - self.self_selected * np.log(
            5 * (taste**2).sum(axis=1)
        )
        month = pd.DatetimeIndex(listening.moment(heard["day"])).month.to_numpy()
        luck = rng.random(heard["session"].max() + 1)[heard["session"]]
        radio = luck < expit(habit[user] + self.late * (month - 3.5))
        style = listening.styles(rng, heard, taste)
        song = np.where(
            radio & (rng.random(len(heard)) < self.fresh),
            CATALOGUE.songs(rng, style, skew=0),
            CATALOGUE.songs(rng, style),
        )
        events = listening.events(heard, song, context=np.where(radio, "radio", "search"))
        again = events[radio & (rng.random(len(heard)) < self.sticking) & (heard["day"] < DAYS - 7)]
        again = again.assign(
            played_at=again["played_at"] + np.timedelta64(7, "D"), context="search"
        )
        settings = ['comparisons.cut_by=["listening_mix"]']
        return Simulated({"events": pd.concat([events, again])}, settings=settings)


def _world(name: str, planted: dict[str, str | None], **dials: float) -> World:
    shares = "SELECT COLUMNS('^adopted') FROM adoption WHERE source = 'radio' AND attribute = 'all'"
    probes = [Probe("adopted share", shares)]
    for measure in ("novelty", "adoption"):
        if (question := f"programmed_{measure}") in planted:
            gaps = f"SELECT COLUMNS('^gap') FROM discovery_gap WHERE measure = '{measure}'"
            probes.append(
                Probe(measure, f"{gaps} AND attribute = 'all'", None if planted[question] else 0)
            )
            if not planted[question]:
                probes.append(
                    Probe(f"{measure} by mix", f"{gaps} AND attribute = 'listening_mix'", 0)
                )
    return World(f"Adoption: {name}", Finds(**dials), adoption, planted, probes)


NEITHER = {"programmed_novelty": None, "programmed_adoption": None}
WORLDS = (
    _world("generalists use more radio", NEITHER, self_selected=True),
    _world("radio comes late", NEITHER, late=True),
    _world("radio plays rarer songs", {"programmed_novelty": "higher"}, fresh=0.3),
    _world("a tenth of the radio's songs stick", {"programmed_adoption": "higher"}, sticking=0.1),
)
