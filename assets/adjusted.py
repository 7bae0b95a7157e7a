"""Size-fair and similarity-sensitive diversity of each user."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from earspan.assets import graph, walks
from earspan.assets.shard_files import read_log
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.measures.arrays import run_starts
from earspan.measures.breadth import Measure, as_score, breadth_measures
from earspan.measures.levels import draws_for
from earspan.measures.listeners import by_user
from earspan.measures.log import Log, Windows
from earspan.measures.similarity import similarity_diversity
from earspan.measures.size_fair import pair_means, rarefied
from earspan.measures.walk import TagWalk
from earspan.sql.tables.adjusted import FEWEST_SESSIONS, MEASURES, USER_ADJUSTED_DIVERSITY

# Fewer than for artists, since each draw takes a walk.
MOST_DRAWS = 20


@dataclass(frozen=True)
class _Adjust:
    by_vectors: Measure
    by_tags: Measure
    walk: TagWalk
    windows: Windows
    sample_size: int
    draws: int

    def __call__(self, file: Path) -> pd.DataFrame:
        log = self.windows.cut(read_log(file))
        users = pd.DataFrame()
        for measure, columns in (
            (self.by_vectors, self._in_space),
            (self.by_tags, self._over_tags),
        ):
            if len((scorable := log.on(measure.scorable)).item):
                users = users.join(columns(scorable), how="outer")
        return users

    def _over_tags(self, log: Log) -> pd.DataFrame:
        users = pair_means(log, self.by_tags)
        meeting = np.where(users["sessions"] >= FEWEST_SESSIONS, users["across_sessions"], np.nan)
        columns = rarefied(log, self.walk, self.sample_size, self.draws)
        return _concentrations("tag", users).assign(
            herfindahl_size_fair=as_score(self.by_tags.name, meeting), **columns
        )

    def _in_space(self, log: Log) -> pd.DataFrame:
        users, unit = pair_means(log, self.by_vectors), np.asarray(self.by_vectors.vectors.rows)
        _, plays = by_user(log.user, log.item, log.plays, len(unit))
        columns = similarity_diversity(plays, unit, log.user_seed[run_starts(log.user)[:-1]])
        return _concentrations("vector", users).assign(
            cosine_size_fair=users["across_sessions"], **columns
        )


def _concentrations(of: str, users: pd.DataFrame) -> pd.DataFrame:
    names = {"across_days": f"{of}_concentration", "within_sessions": f"session_{of}_concentration"}
    return users[[*names]].rename(columns=names)


def _write(build: Build) -> None:
    shards = Shards(build)
    catalogue = walks.catalogue(shards)
    by_vectors, by_tags = breadth_measures(catalogue.weights, catalogue.space)
    draws = min(MOST_DRAWS, draws_for(len(shards.user_ids)))
    size = build.settings.diversity.sample_size
    adjust = _Adjust(by_vectors, by_tags, walks.whole_walk(shards), shards.windows, size, draws)
    with threadpool_limits(1):  # the shards already take every core
        users = pd.concat([pd.DataFrame(), *shards.map(adjust, "adjusting for size")])
    users = users.reindex(index=shards.user_ids.index, columns=[column.name for column in MEASURES])
    build.replace(USER_ADJUSTED_DIVERSITY, shards.named(users))


GROUPS = {"walks": (Step((USER_ADJUSTED_DIVERSITY,), _write, reads=graph.CHECKED_READS),)}
