"""Anderson et al.'s learned ranker: a neural model of whether a user goes on to play a song."""

import warnings
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from earspan.measures.arrays import Floats, Integers, Matrix, compiled, ratio
from earspan.measures.rankers.features import Features
from earspan.measures.rankers.inputs import Listeners, Songs, rows_of

HIDDEN_UNITS = 32
EPOCHS = 8
BATCH = 512
PENALTY = 0.002
UNPLAYED_PER_PLAYED = 8
FEWEST_PLAYED, MOST_PLAYED = 20, 25_000
PAIRS_AT_ONCE = 10_000


class TooFewExamplesError(ValueError):
    """There is next to nothing to learn from."""


@dataclass(frozen=True)
class Learned:
    """Scores are log odds, up to a constant."""

    features: Features
    first_layer: Floats  # user, then song, then interaction features, by hidden units
    bias: Floats
    last_layer: Floats

    @classmethod
    def fit(
        cls, songs: Songs, listeners: Listeners, later: Matrix, *, seed: int, repeats: bool
    ) -> Self:
        """Learn to foresee the plays in `later` from those in `listeners`.

        With `repeats`, songs that a user already knows are examples too.
        """
        random = np.random.default_rng(seed)
        features = Features.choose(songs, listeners)
        users, items, played = _examples(songs, listeners.plays, later, repeats, random)
        table = np.vstack(
            [
                _table(features, listeners, users[part], items[part])
                for part in np.array_split(np.arange(len(users)), len(users) // PAIRS_AT_ONCE + 1)
            ]
        )
        return cls(features, *_train(table, played, random))

    def on(self, songs: Songs) -> Self:
        """The same network with newer play counts. The vectors and tags must be the same."""
        return replace(self, features=replace(self.features, songs=songs))

    def score(self, listeners: Listeners, items: Integers) -> Floats:
        tastes, of_songs = self.features.of_users(listeners), self.features.of_songs(items)
        edges = np.cumsum([tastes.features.shape[1], of_songs.shape[1]])
        for_users, for_songs, for_pairs = np.split(self.first_layer, edges)
        odds = _forward(
            tastes.features @ for_users + self.bias,
            np.ascontiguousarray((of_songs @ for_songs).T),
            self.features.of_grid(tastes, items),
            for_pairs,
            self.last_layer,
        )
        # The network told played songs from drawn ones, so it learned odds against the draw.
        odds += np.log(_draw_weights(self.features.songs)[items])
        return odds


def _draw_weights(songs: Songs) -> Floats:
    """Popular songs are drawn more often, since they are the ones that compete for the top."""
    return songs.listeners + 0.5


def _examples(
    songs: Songs, known: Matrix, later: Matrix, repeats: bool, random: np.random.Generator
) -> tuple[Integers, Integers, Integers]:
    """Users in order, items, and 1 for a song played later or 0 for one drawn at random."""
    size = later.shape[1]
    excluded = np.zeros(0, np.int64) if repeats else rows_of(known) * size + known.indices
    played = np.setdiff1d(rows_of(later) * size + later.indices, excluded)
    # A song that nobody has played yet may be in the catalogue only because it is played later.
    heard = songs.listeners > 0
    played = played[heard[played % size]]
    if len(played) < FEWEST_PLAYED:
        raise TooFewExamplesError
    if len(played) > MOST_PLAYED:
        played = random.choice(played, MOST_PLAYED, replace=False)
    weights = _draw_weights(songs) * heard
    users = np.repeat(played // size, UNPLAYED_PER_PLAYED)
    drawn = users * size + random.choice(size, len(users), p=weights / weights.sum())
    drawn = drawn[~np.isin(drawn, excluded)]
    if len(drawn) < FEWEST_PLAYED:
        raise TooFewExamplesError
    pairs = np.concatenate([played, drawn])
    order = np.argsort(pairs, kind="stable")
    return pairs[order] // size, pairs[order] % size, (order < len(played)).astype(np.int64)


def _table(features: Features, listeners: Listeners, users: Integers, items: Integers) -> Floats:
    distinct, rows = np.unique(users, return_inverse=True)
    tastes = features.of_users(listeners[distinct])
    parts = tastes.features[rows], features.of_songs(items), features.of_pairs(tastes, rows, items)
    return np.hstack(parts, dtype=np.float32)


def _train(
    table: Floats, played: Integers, random: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    mean, scale = table.mean(axis=0), ratio(1, table.std(axis=0), 0)
    # The many descriptive features start quiet, or the network would learn users by heart.
    scale[:-3] *= 0.3
    table -= mean
    table *= scale
    batch = min(BATCH, len(table) // 32 + 1)
    network = MLPClassifier(
        (HIDDEN_UNITS,),
        alpha=PENALTY * batch,  # scikit-learn divides it by the batch size
        batch_size=batch,
        learning_rate_init=0.003,
        max_iter=EPOCHS,
        random_state=int(random.integers(2**32)),
    )
    # One thread, so that sums are made in one order on every run.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        network.fit(table, played)
    first = scale[:, None] * network.coefs_[0]
    return first, network.intercepts_[0] - mean @ first, network.coefs_[1][:, 0].astype(np.float64)


@compiled
def _forward(users: Floats, songs: Floats, pairs: Floats, weights: Floats, last: Floats) -> Floats:
    """The first layer is a sum of three parts, so no row of features is made for any pair."""
    odds = np.zeros((len(users), songs.shape[1]))
    for user in range(len(users)):
        row, a, b, c = odds[user], pairs[0, user], pairs[1, user], pairs[2, user]
        for unit in range(len(last)):
            own, song, out = users[user, unit], songs[unit], last[unit]
            x, y, z = weights[0, unit], weights[1, unit], weights[2, unit]
            for item in range(len(row)):
                total = own + song[item] + x * a[item] + y * b[item] + z * c[item]
                row[item] += out * max(total, 0.0)
    return odds
