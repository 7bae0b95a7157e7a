"""Size-fair and similarity-sensitive diversity of each user."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from earspan.assets.core.asset import GRAPH, LISTENING, asset, complete_months
from earspan.assets.core.build import Build
from earspan.measures.arrays import run_starts
from earspan.measures.breadth import Measure, as_score
from earspan.measures.levels import draws_for
from earspan.measures.listeners import by_user
from earspan.measures.log import Log, Windows
from earspan.measures.similarity import similarity_diversity
from earspan.measures.size_fair import pair_means, rarefied
from earspan.measures.walk import TagWalk
from earspan.sql.diversity.adjusted import FEWEST_SESSIONS, MEASURES, USER_ADJUSTED_DIVERSITY
from earspan.store.shards import Shard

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

    def __call__(self, shard: Shard) -> pd.DataFrame:
        log = self.windows.cut(shard.log())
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


@asset(
    USER_ADJUSTED_DIVERSITY,
    reads=GRAPH,
    settings=(*LISTENING, "diversity.sample_size"),
    covers=complete_months,
)
def user_adjusted_diversity(build: Build) -> None:
    listening, (by_vectors, by_tags) = build.listening(), build.measures
    draws = min(MOST_DRAWS, draws_for(len(listening.users)))
    size = build.settings.diversity.sample_size
    adjust = _Adjust(by_vectors, by_tags, build.walk, listening.windows, size, draws)
    with threadpool_limits(1):  # the shards already take every core
        users = pd.concat([pd.DataFrame(), *listening.map(adjust, "adjusting for size")])
    users = users.reindex(index=listening.users, columns=[column.name for column in MEASURES])
    build.append(USER_ADJUSTED_DIVERSITY, build.events.named(users))
