"""The two rankers of Anderson et al. that learn nothing."""

from dataclasses import dataclass

import numpy as np

from earspan.measures.arrays import Floats, Integers
from earspan.measures.rankers.inputs import Listeners, Songs, unit_rows


@dataclass(frozen=True)
class Popularity:
    """Streams by everyone, as log(1 + streams). The same for every user."""

    songs: Songs

    def score(self, listeners: Listeners, items: Integers) -> Floats:
        return np.tile(np.log1p(self.songs.streams[items]), (len(listeners), 1))


@dataclass(frozen=True)
class Relevance:
    """The cosine between a song and the play-weighted centre of the user's songs.

    Songs with no vector come last. For a user with no centre, all songs tie.
    """

    songs: Songs

    def score(self, listeners: Listeners, items: Integers) -> Floats:
        centres = unit_rows(np.asarray(listeners.plays @ self.songs.vectors))
        unit = self.songs.unit[items]
        scores: Floats = centres @ unit.T
        scores[np.ix_(centres.any(axis=1), ~unit.any(axis=1))] = -1
        return scores
