"""Anderson et al.'s experiment, simulated: seven playlists, three rankers, one week."""

import numpy as np
import pandas as pd
from scipy.special import expit

from earspan.measures.arrays import Floats, Integers
from earspan.measures.assignment import arm_of
from earspan.measures.rankers.inputs import best
from earspan.sources.simulation.arms import ARMS, train_arms
from earspan.sources.simulation.catalogue import Catalogue
from earspan.sources.simulation.listeners import Listeners
from earspan.sources.simulation.service import Service

NAME = "decade_playlists"
# In no channel by default, so that the experiment stays out of the comparison of channels.
CONTEXT = "decade_playlist"
PLAYLISTS, DAYS = 7, 7
VISITS_PER_DAY, MOST_SONGS_PER_VISIT, SECONDS_PER_SONG = 2, 10, 240
# The chance of hearing a song out, in a style that one never plays and in one's top style.
LEAST_PATIENCE, MOST_PATIENCE = 0.55, 0.9
LEAVES_AFTER_A_SKIP = 0.15


def first_moment(service: Service) -> pd.Timestamp:
    """Long before the days that churn is predicted from and rankers are tested on."""
    return pd.Timestamp(service.first_year, 6, 1, tz="UTC")


def run_experiment(
    service: Service,
    catalogue: Catalogue,
    listeners: Listeners,
    users: pd.DataFrame,
    events: pd.DataFrame,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The assignments, and the events on the seven playlists."""
    start = first_moment(service)
    arm = np.array([arm_of(NAME, user, dict.fromkeys(ARMS, 1)) for user in listeners.ids])
    assignments = pd.DataFrame({"experiment": NAME, "user_id": listeners.ids, "arm": arm}).assign(
        started_at=start, ended_at=start + pd.Timedelta(days=DAYS)
    )
    rankers, known = train_arms(events[events["played_at"] < start], users, catalogue, service.seed)

    # Like a decade, each playlist has songs of every style.
    songs = np.arange(len(catalogue.song_ids))
    playlists = [songs[first::PLAYLISTS] for first in range(PLAYLISTS)]
    top_k = min(service.top_k, *map(len, playlists))
    offered = np.zeros((service.users, PLAYLISTS, top_k), dtype=np.int64)
    for name, ranker in rankers.items():
        members = np.flatnonzero(arm == name)
        for number, playlist in enumerate(playlists):
            offered[members, number] = playlist[best(ranker.score(known[members], playlist), top_k)]
    # A generator of its own leaves the rest of the service as it is without the experiment.
    rng = np.random.default_rng([service.seed, 1])
    return assignments, respond(rng, offered, listeners, catalogue, start)


def respond(
    rng: np.random.Generator,
    offered: Integers,
    listeners: Listeners,
    catalogue: Catalogue,
    start: pd.Timestamp,
) -> pd.DataFrame:
    """A week of listening to the songs on offer, which are by listener, playlist and place."""
    chance_to_visit = expit(1 + 0.3 * listeners.activity)[:, None]
    user, slot = np.nonzero(rng.random((len(offered), DAYS * VISITS_PER_DAY)) < chance_to_visit)
    shape = (len(user), MOST_SONGS_PER_VISIT)
    playlist = rng.integers(PLAYLISTS, size=len(user))
    song = offered[user[:, None], playlist[:, None], rng.integers(offered.shape[2], size=shape)]
    patience = _patience(listeners)[user[:, None], song // catalogue.songs_per_style]
    skipped = rng.random(shape) >= patience
    leaves = skipped & (rng.random(shape) < LEAVES_AFTER_A_SKIP)
    visit, place = np.nonzero(leaves.cumsum(axis=1) == leaves)

    slot_seconds = 86_400 // VISITS_PER_DAY
    latest = slot_seconds - MOST_SONGS_PER_VISIT * SECONDS_PER_SONG
    began = slot * slot_seconds + rng.integers(latest, size=len(user))
    seconds = began[visit] + place * SECONDS_PER_SONG
    ms_played = np.where(
        skipped, rng.integers(1_000, 25_000, shape), rng.integers(120_000, 240_000, shape)
    )
    return pd.DataFrame(
        {
            "user_id": listeners.ids[user[visit]],
            "item_id": catalogue.song_ids[song[visit, place]],
            "played_at": (start + pd.to_timedelta(seconds, "s")).as_unit("s"),
            "ms_played": ms_played[visit, place],
            "skipped": skipped[visit, place],
            "context": CONTEXT,
        }
    )


def _patience(listeners: Listeners) -> Floats:
    """By listener and style."""
    taste = listeners.taste[:, 0]
    liking: Floats = taste / taste.max(axis=1, keepdims=True)
    return LEAST_PATIENCE + (MOST_PATIENCE - LEAST_PATIENCE) * liking
