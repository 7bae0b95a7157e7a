from dataclasses import replace

import numpy as np

from earspan.measures.arrays import matrix
from earspan.measures.rankers.inputs import Songs
from earspan.measures.rankers.learned import Learned


def learned_on(songs, listeners, seed=0):
    """Taught to foresee a random fifth of each user's songs from the others."""
    plays = listeners.plays.tocoo()
    aside = np.random.default_rng(seed).random(plays.nnz) < 0.2
    earlier, later = (
        matrix(plays.row, plays.col, plays.data * own, plays.shape) for own in (~aside, aside)
    )
    then = Songs.of(earlier, songs.vectors, songs.tags)
    ranker = Learned.fit(then, replace(listeners, plays=earlier), later, seed=seed, repeats=False)
    return ranker.on(songs)
