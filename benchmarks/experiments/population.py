"""Simulated users, with what each would do under every treatment, as rows of experiment_users."""

import numpy as np
import pandas as pd

from benchmarks.validation.world import SETTINGS, World
from earspan.measures.arrays import Integers, matrix
from earspan.measures.assignment import arm_of
from earspan.measures.equal_size import Streams
from earspan.measures.experiment_breadth import Breadth, halves
from earspan.sources.simulation.catalogue import STYLES
from earspan.sources.simulation.service import Service

USERS = 1000
# Light listeners are the narrow ones, so that who listens at all matters to diversity.
DIALS = {"users": USERS, "years": 1, "playlists": 0, "sessions_per_year": 9, "active_breadth": 0.9}
# The year's last months are the experiment, and the rest comes before it.
MONTHS_BEFORE = 8
MORE_SESSIONS, MANY_MORE_SESSIONS, NARROWING = 0.3, 1.0, 0.3
# Of the logarithm of how often a user repeats each stream, in the scenarios with heavy tails.
HEAVY_SPREAD = 1.5


class Population:
    def __init__(self, seed: int) -> None:
        world = World(Service.model_validate(DIALS | {"seed": seed}))
        self.seed, self._log, self.rng = seed, world.log, world.rng
        self._ids = world.truth["user_id"]
        songs = np.arange(len(STYLES) * world.service.songs_per_style)
        style = songs // world.service.songs_per_style
        vectors = self.rng.normal(size=(len(STYLES), SETTINGS.embeddings.dimensions))[style]
        self._breadth = Breadth(
            matrix(songs, style, np.ones(len(songs)), (len(songs), len(STYLES))),
            vectors + 0.5 * self.rng.normal(size=vectors.shape),
        )
        self._skip_chance = self.rng.beta(2, 8, USERS)
        log = self._log
        during = log.month % 12 >= MONTHS_BEFORE
        before = self._measure(~during, log.item)
        enough = before["streams"] >= SETTINGS.comparisons.min_streams
        segment = halves(before["gs_score"].where(enough).to_numpy(), before["streams"].to_numpy())
        self._before = before.add_prefix("pre_").assign(segment=segment)

        # The simulated log is the most active case. The others drop sessions from it.
        draw = self.rng.random(log.session.max() + 1)[log.session] * (1 + MANY_MORE_SESSIONS)
        top_style = pd.Index(STYLES).get_indexer(world.truth["top_style"])[log.user]
        size = world.service.songs_per_style
        narrowed = self.rng.random(len(draw)) < NARROWING
        self.control = self._users(during & (draw < 1), log.item)
        self.more = self._users(during & (draw < 1 + MORE_SESSIONS), log.item)
        self.many_more = self._users(during, log.item)
        self.narrowed = self._users(
            during & (draw < 1), np.where(narrowed, top_style * size + log.item % size, log.item)
        )
        self._repeats = np.ceil(self.rng.lognormal(0, HEAVY_SPREAD, USERS))

    def treated(self, share: float) -> np.ndarray:
        weights = {"control": 1 - share, "treatment": share}
        arms = [arm_of(f"trial {self.seed}", user, weights) for user in self._ids]
        return np.array(arms) == "treatment"

    def heavy(self, users: pd.DataFrame) -> pd.DataFrame:
        return users.assign(
            **{name: users[name] * self._repeats for name in ("streams", "pre_streams")}
        )

    def _users(self, heard: np.ndarray, item: Integers) -> pd.DataFrame:
        return self._measure(heard, item).join(self._before)

    def _measure(self, heard: np.ndarray, item: Integers) -> pd.DataFrame:
        log = self._log.rows(heard)
        streams = Streams(log.user, 0 * log.user, log.session, log.time, log.plays, log.user_seed)
        users = self._breadth.users(streams, item[heard]).reindex(range(USERS))
        events = pd.Series(np.bincount(log.user, minlength=USERS))
        skips = self.rng.binomial(events, self._skip_chance)
        return users.fillna({"sessions": 0}).assign(
            streams=events, events=events, skips=skips, skip_rate=skips / events
        )
