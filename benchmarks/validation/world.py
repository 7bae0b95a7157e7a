"""A simulated service as the arrays that the measures take, with no project or database."""

import numpy as np
import pandas as pd

from earspan.measures.arrays import Floats, Integers, matrix
from earspan.measures.channel_gap import BREADTH_SIGN, Measure, breadth_measures
from earspan.measures.log import Log
from earspan.measures.space import Space
from earspan.settings import Settings
from earspan.sources.simulation.accounts import last_quarter
from earspan.sources.simulation.catalogue import STYLES, Catalogue
from earspan.sources.simulation.simulator import (
    ORGANIC_CONTEXTS,
    PROGRAMMED_CONTEXTS,
    Service,
    simulate,
)

SETTINGS = Settings()
SECONDS_PER_DAY = 86_400
CONTEXTS = pd.DataFrame(
    {
        "name": name,
        "channel": "organic" if name in SETTINGS.channels.organic else "programmed",
        "kind": next((kind for kind, names in SETTINGS.channels if name in names), None),
    }
    for name in (*ORGANIC_CONTEXTS, *PROGRAMMED_CONTEXTS)
)


class World:
    def __init__(self, service: Service) -> None:
        simulation = simulate(service)
        self.service, self.truth = service, simulation.true_users
        self.rng = np.random.default_rng([service.seed, 1])
        self.measures = _measures(self.rng, simulation.catalogue)
        events = simulation.events[~simulation.events["skipped"]]
        user = _places(events["user_id"], self.truth["user_id"])
        order = np.argsort(user, kind="stable")
        user, played_at = user[order], events["played_at"].to_numpy("M8[s]")[order]
        time = played_at.astype(np.int64)
        gap = 60 * SETTINGS.streams.session_gap_minutes
        self.log = Log(
            user=user,
            session=(np.abs(np.diff(time, prepend=0)) >= gap).cumsum(),
            time=time,
            item=_places(events["item_id"], simulation.catalogue.items["item_id"])[order],
            plays=np.ones_like(user),
            context=_places(events["context"], CONTEXTS["name"])[order],
            month=played_at.astype("M8[M]").astype(np.int64),
            user_seed=self.rng.integers(2**32, size=service.users)[user],
        )

    def breadth(self, measure: Measure, plays: Integers) -> Floats:
        """Per user, from these plays of each row. Higher is broader; NaN with too few streams."""
        shape = (self.service.users, len(measure.scorable))
        heard = matrix(self.log.user, self.log.item, plays, shape)
        enough = heard @ measure.scorable >= SETTINGS.comparisons.min_streams
        return np.where(enough, BREADTH_SIGN[measure.name] * measure.score(heard), np.nan)

    def lookback(self, measure: Measure) -> pd.DataFrame:
        """The truth about each user who can be scored before the last quarter, and their data."""
        log, users = self.log, self.service.users
        day = (log.time - int(last_quarter(self.service).timestamp())) // SECONDS_PER_DAY
        earlier = day < -SETTINGS.outcomes.lookback_days
        recent = (day < 0) & ~earlier
        new_day = (np.diff(day, prepend=0) != 0) | (np.diff(log.user, prepend=-1) != 0)
        return self.truth.assign(
            breadth=self.breadth(measure, log.plays * recent),
            plays=np.bincount(log.user, recent, users),
            active_days=np.bincount(log.user, recent & new_day, users),
            earlier_active_days=np.bincount(log.user, earlier & new_day, users),
            earlier_odd_days=np.bincount(log.user, earlier & new_day & (day % 2 == 1), users),
            tenure_days=self.rng.integers(1, 1500, users),
        ).dropna(subset="breadth")


def _places(values: pd.Series, among: pd.Series) -> Integers:
    codes, different = pd.factorize(values)
    return pd.Index(among).get_indexer(different)[codes].astype(np.int64)


def _measures(rng: np.random.Generator, catalogue: Catalogue) -> list[Measure]:
    """Vectors scatter around their style's, in place of training, which would take hours."""
    songs = len(catalogue.song_ids)
    centres = rng.normal(size=(len(STYLES), SETTINGS.embeddings.dimensions))
    vectors = centres[np.arange(songs) // catalogue.songs_per_style]
    vectors += 0.5 * rng.normal(size=vectors.shape)
    tags = catalogue.item_tags
    tag, names = pd.factorize(tags["tag"].str.lower())
    item = _places(tags["item_id"], catalogue.items["item_id"])
    return breadth_measures(
        matrix(item, tag, tags["strength"], (songs, len(names))), Space(vectors)
    )
