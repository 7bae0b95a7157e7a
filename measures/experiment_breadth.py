"""Breadth before an experiment, for its segments, and during it, as an outcome."""

import numpy as np
import pandas as pd

from earspan.measures.arrays import Floats, Integers, Matrix, ratio
from earspan.measures.equal_size import Streams
from earspan.measures.listeners import by_user
from earspan.measures.ranks import diversity_percentile
from earspan.measures.size_fair import cosine_size_fair, herfindahl_size_fair
from earspan.measures.space import Space
from earspan.measures.walk import ItemTotals, TagWalk


class Breadth:
    def __init__(self, weights: Matrix, vectors: Floats) -> None:
        self._walk = TagWalk(weights, ItemTotals(*np.ones((3, weights.shape[0]))))
        self._tagged = np.diff(weights.indptr) > 0
        self._space = Space(vectors)
        self._unit = ratio(vectors, np.linalg.norm(vectors, axis=1, keepdims=True), 0)

    def users(self, streams: Streams, item: Integers) -> pd.DataFrame:
        """By user. The diversities are means over pairs of streams from different sessions.

        Such a mean expects the same value from two sessions as from fifty, which neither the
        GS-score nor the inverse that Herfindahl takes does.
        """
        users, plays = by_user(streams.user, item, streams.plays, len(self._tagged))
        found = pd.DataFrame(self._space.users(plays), index=users)
        found = found.assign(sessions=_sessions(streams), diversity=np.nan, tag_diversity=np.nan)
        if (known := self._space.has_vector[item]).any():
            own = streams.where(known)
            cosine = cosine_size_fair(own, item[known], self._unit)
            found["diversity"] = pd.Series(1 - cosine, np.unique(own.user))
        if (known := self._tagged[item]).any():
            own = streams.where(known)
            # Sessions that share no tag have no Herfindahl diversity, and are the most diverse.
            overlap = np.nan_to_num(1 / herfindahl_size_fair(own, item[known], self._walk))
            sessions = _sessions(own)
            found["tag_diversity"] = pd.Series(1 - overlap, sessions.index).where(sessions > 1)
        return found


def _sessions(streams: Streams) -> "pd.Series[int]":
    return pd.Series(streams.session).groupby(streams.user).nunique()


def halves(gs_score: Floats, plays: Floats) -> np.ndarray:
    """The upper and lower half of diversity_percentile; None for a user who has none."""
    percentile = diversity_percentile(gs_score, plays)
    names = np.where(percentile >= 50, "generalists", "specialists").astype(object)
    names[np.isnan(percentile)] = None
    return names
