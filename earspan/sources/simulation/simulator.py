"""A seeded, made-up streaming service whose listeners' tastes are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from earspan.measures.arrays import Floats, Integers
from earspan.sources.simulation import steering
from earspan.sources.simulation.accounts import last_quarter, make_accounts
from earspan.sources.simulation.catalogue import STYLES, Catalogue, make_catalogue
from earspan.sources.simulation.experiment import run_experiment
from earspan.sources.simulation.listeners import Listeners, make_listeners
from earspan.sources.simulation.service import Service

ORGANIC_CONTEXTS = {
    "library": 0.35,
    "own_playlist": 0.3,
    "search": 0.15,
    "album": 0.12,
    "artist": 0.08,
}
PROGRAMMED_CONTEXTS = {
    "algorithmic_playlist": 0.3,
    "radio": 0.25,
    "autoplay": 0.2,
    "editorial_playlist": 0.18,
    "charts": 0.07,
}
EDITORIAL_CONTEXTS = ("editorial_playlist", "charts")
FAVOURITES_PER_STYLE = 5
SECONDS_PER_SLOT = 240


@dataclass(frozen=True)
class Simulation:
    events: pd.DataFrame
    catalogue: Catalogue
    true_users: pd.DataFrame
    users: pd.DataFrame
    subscriptions: pd.DataFrame
    assignments: pd.DataFrame | None
    artists: pd.DataFrame


def simulate(service: Service) -> Simulation:
    rng = np.random.default_rng(service.seed)
    catalogue = make_catalogue(rng, service.songs_per_style, service.playlists)
    listeners = make_listeners(rng, service)
    events = _listen(rng, service, catalogue, listeners)
    artists = steering.make_artists(service, catalogue)
    events = steering.steered(
        service, catalogue, artists, events, events["context"].isin(PROGRAMMED_CONTEXTS)
    )
    accounts = make_accounts(rng, service, listeners)
    leaves = accounts.truth["leaves"].to_numpy()[events["user_id"]]
    events = events[~(leaves & (events["played_at"] >= last_quarter(service)))]
    events = events.assign(user_id=listeners.ids[events["user_id"]]).reset_index(drop=True)
    truth = listeners.truth().join(accounts.truth)
    assignments = None
    if service.experiment:
        assignments, more = run_experiment(service, catalogue, listeners, accounts.users, events)
        is_organic = events["context"].isin(ORGANIC_CONTEXTS)
        events = steering.with_spillover(service, events, is_organic, more)
        events = pd.concat([events, more]).sort_values(["played_at", "user_id"], ignore_index=True)
    users, subscriptions = accounts.users, accounts.subscriptions
    return Simulation(events, catalogue, truth, users, subscriptions, assignments, artists)


def _draw_styles(rng: np.random.Generator, taste: Floats, rows: Integers) -> Integers:
    below = taste.cumsum(axis=1)[rows, :-1] < rng.random((len(rows), 1))
    styles: Integers = below.sum(axis=1)
    return styles


def _draw_contexts(rng: np.random.Generator, shares: dict[str, float], count: int) -> np.ndarray:
    return rng.choice(np.array(list(shares), dtype=object), count, p=list(shares.values()))


def _listen(
    rng: np.random.Generator, service: Service, catalogue: Catalogue, listeners: Listeners
) -> pd.DataFrame:
    years = service.days / 365 or service.years
    expected = service.sessions_per_year * years * np.exp(0.5 * listeners.activity)
    session_user = np.repeat(np.arange(service.users), rng.poisson(expected))
    sessions = len(session_user)
    lengths = 1 + rng.poisson(service.session_length - 1, sessions)
    session = np.repeat(np.arange(sessions), lengths)
    user, streams = session_user[session], len(session)

    start, end = (
        np.datetime64(str(service.first_year + years), "s") for years in (0, service.years)
    )
    end = start + np.timedelta64(service.days, "D") if service.days else end
    began = start + rng.integers((end - start).astype(int) - lengths * SECONDS_PER_SLOT)
    year = (began.astype("M8[Y]") - start.astype("M8[Y]")).astype(np.int64)
    if service.drift_days:
        year = (began - start) // np.timedelta64(service.drift_days, "D")
    user_year = session_user * service.tastes + year
    taste = listeners.taste.reshape(-1, len(STYLES))

    def chance(probability: float | Floats, count: int = streams) -> np.ndarray:
        return rng.random(count) < probability

    programmed_share = listeners.programmed.ravel()[user_year]
    programmed = np.where(
        chance(service.mixed_sessions, sessions)[session],
        chance(programmed_share[session]),
        chance(programmed_share, sessions)[session],
    )
    programmed_context = _draw_contexts(rng, PROGRAMMED_CONTEXTS, sessions)
    style = np.where(
        chance(service.one_style),
        _draw_styles(rng, taste, user_year)[session],
        _draw_styles(rng, taste, user_year[session]),
    )
    # The only place where the channel touches what is played.
    relief = service.editorial_relief * np.isin(programmed_context, EDITORIAL_CONTEXTS)
    narrowed = programmed & chance(service.narrowing * (1 - relief[session]))
    style = np.where(narrowed, taste.argmax(axis=1)[user_year[session]], style)

    every_style = np.indices((service.users, len(STYLES), FAVOURITES_PER_STYLE))[1]
    favourites = catalogue.draw_songs(rng, every_style)
    song = np.where(
        chance(service.repeats),
        favourites[user, style, rng.integers(FAVOURITES_PER_STYLE, size=streams)],
        catalogue.draw_songs(rng, style),
    )

    place = np.arange(streams) - (lengths.cumsum() - lengths)[session]
    skipped = chance(service.skips)
    events = pd.DataFrame(
        {
            "user_id": user,
            "item_id": catalogue.song_ids[song],
            "played_at": pd.to_datetime(began[session] + place * SECONDS_PER_SLOT, utc=True),
            "ms_played": np.where(
                skipped,
                rng.integers(1_000, 25_000, streams),
                rng.integers(120_000, 240_000, streams),
            ),
            "skipped": skipped,
            "context": np.where(
                programmed,
                programmed_context[session],
                _draw_contexts(rng, ORGANIC_CONTEXTS, sessions)[session],
            ),
        }
    )
    return events.sort_values(["played_at", "user_id"], ignore_index=True)
