"""Rankers that Earspan does not ship, on the same split and under the same rules as its own."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix, vstack

from earspan.assets.rankers.holdout import Past
from earspan.measures.arrays import Floats, Integers, Matrix
from earspan.measures.rankers.evaluation import METRICS, Panel, judge, list_measures
from earspan.measures.rankers.inputs import Listeners, Ranker
from earspan.measures.rankers.simple import Popularity

# Factors, regularisation, and the confidence of an average link.
GRID = tuple(product((64, 128), (30.0, 100.0, 300.0), (3.0, 10.0, 30.0, 100.0)))


@dataclass(frozen=True)
class Als:
    model: AlternatingLeastSquares
    scale: float

    @classmethod
    def fit(cls, past: Past, factors: int, penalty: float, confidence: float) -> "Als":
        plays = vstack([listeners.plays for _, listeners in past.shards()], format="csr")
        model = AlternatingLeastSquares(factors, penalty, random_state=0, num_threads=1)
        ranker = cls(model, confidence / np.log1p(plays.data).mean())
        model.fit(ranker._confidence(plays), show_progress=False)
        return ranker

    def _confidence(self, plays: Matrix) -> csr_matrix:
        values = 1 + self.scale * np.log1p(plays.data)
        places = plays.indices.astype(np.int32), plays.indptr.astype(np.int32)
        return csr_matrix((values.astype(np.float32), *places), shape=plays.shape)

    def score(self, listeners: Listeners, items: Integers) -> Floats:
        rows = np.arange(len(listeners))
        users = self.model.recalculate_user(rows, self._confidence(listeners.plays))
        return users @ self.model.item_factors[items].T


def scores(past: Past, panel: Panel, ranker: Ranker) -> Floats:
    """Users by METRICS."""
    lineup = past.lineup
    blocks = lineup.blocks(len(panel.listeners))
    lists = [lineup.top(ranker, panel.listeners[rows], lineup.length)[0] for rows in blocks]
    judged = judge(np.vstack(lists), panel, list_measures(lineup.songs))
    return np.column_stack([judged[metric] for metric in METRICS])


def yardsticks(past: Past) -> dict[str, Floats]:
    """On the test part. ALS takes the point of GRID with the best NDCG on the validation part."""
    early = past.before_validation()
    lesson, panel, ndcg = early.panel(), past.panel(), METRICS.index("ndcg")
    tuned = max(GRID, key=lambda at: scores(early, lesson, Als.fit(early, *at))[:, ndcg].mean())
    songs = past.lineup.songs
    return {
        "most listeners": scores(past, panel, Popularity(replace(songs, streams=songs.listeners))),
        "ALS ({}, {:g}, {:g})".format(*tuned): scores(past, panel, Als.fit(past, *tuned)),
    }
