"""What programming does to the simulated listening, beyond narrowing it.

Each has a generator of its own, which leaves the rest of the service as it is without its dial.
"""

import numpy as np
import pandas as pd

from earspan.sources.simulation.catalogue import SONGS_PER_ARTIST, Catalogue
from earspan.sources.simulation.service import Service

COUNTRIES = {"US": 0.35, "GB": 0.2, "BR": 0.15, "SE": 0.1, "JP": 0.1, "": 0.1}
GENDERS = {"male": 0.5, "female": 0.3, "mixed": 0.1, "": 0.1}
FAVOURED, TRIES = "US", 10
MOST_DAYS_TO_STICK = 14


def make_artists(service: Service, catalogue: Catalogue) -> pd.DataFrame:
    rng, names = np.random.default_rng([service.seed, 3]), catalogue.items["artist"].unique()
    drawn = {
        attribute: rng.choice([*shares], len(names), p=[*shares.values()])
        for attribute, shares in (("country", COUNTRIES), ("gender", GENDERS))
    }
    return pd.DataFrame({"artist": names, **drawn})


def steered(
    service: Service,
    catalogue: Catalogue,
    artists: pd.DataFrame,
    events: pd.DataFrame,
    programmed: "pd.Series[bool]",
) -> pd.DataFrame:
    """By the dials novelty, favouring and sticking. No song changes its style."""
    rng, size = np.random.default_rng([service.seed, 4]), catalogue.songs_per_style

    def some(chance: float) -> np.ndarray:
        return np.flatnonzero(programmed & (rng.random(len(events)) < chance))

    song = pd.Index(catalogue.song_ids).get_indexer(pd.Index(events["item_id"]))
    fresh = some(service.novelty)
    song[fresh] += rng.integers(size, size=len(fresh)) - song[fresh] % size
    is_favoured = (artists["country"] == FAVOURED).to_numpy().repeat(SONGS_PER_ARTIST)
    swapped = some(service.favouring)
    for _ in range(TRIES):
        swapped = swapped[~is_favoured[song[swapped]]]
        song[swapped] = catalogue.draw_songs(rng, song[swapped] // size)
    events = events.assign(item_id=catalogue.song_ids[song])
    again = events.iloc[some(service.sticking)]
    later = pd.to_timedelta(rng.integers(1, MOST_DAYS_TO_STICK + 1, len(again)), "D")
    again = again.assign(played_at=again["played_at"] + later.to_numpy(), context="library")
    both = pd.concat([events, again[again["played_at"] <= events["played_at"].max()]])
    return both.sort_values(["played_at", "user_id"], ignore_index=True, kind="stable")


def with_spillover(
    service: Service, events: pd.DataFrame, organic: "pd.Series[bool]", offered: pd.DataFrame
) -> pd.DataFrame:
    """Some organic streams during the experiment become songs that the user heard in it."""
    rng, times = np.random.default_rng([service.seed, 5]), offered["played_at"]
    during = organic & events["played_at"].between(times.min(), times.max())
    songs = offered.groupby("user_id")["item_id"].agg(list)
    chosen = (
        during & events["user_id"].isin(songs.index) & (rng.random(len(events)) < service.spillover)
    )
    events = events.copy()
    events.loc[chosen, "item_id"] = [
        str(rng.choice(songs[user])) for user in events["user_id"][chosen]
    ]
    return events
