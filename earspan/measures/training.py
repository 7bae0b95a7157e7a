"""From a corpus to a centred space, and whether that space has learned anything."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from earspan.measures import ppmi, word2vec
from earspan.measures.arrays import Floats, ratio
from earspan.measures.corpus import SMOOTHING, Corpus
from earspan.measures.space import Space

HELD_OUT_SHARE, FEWEST_HELD_OUT, MOST_HELD_OUT = 0.05, 200, 20_000
STRANGERS_PER_PAIR = 10
LEAST_ACCURACY = 0.53


@dataclass(frozen=True)
class Trained:
    """A unit vector for each item of the corpus, and zeros for the others."""

    vectors: Floats
    epochs: int | None
    neighbour_accuracy: float
    has_learned: bool


def train(
    corpus: Corpus,
    items: int,
    method: str,
    *,
    dimensions: int,
    window: int,
    seed: int,
    epochs: int | None = None,
    workers: int = 1,
    progress: Callable[[str], None] = lambda _: None,
) -> Trained:
    """On a learnable corpus, but for a few sequences that the space is then tested on."""
    held_out = np.clip(int(HELD_OUT_SHARE * len(corpus)), FEWEST_HELD_OUT, MOST_HELD_OUT)
    corpus, held_out = corpus.shuffled(seed), min(held_out, len(corpus) // 2)
    taught, unseen = corpus[:-held_out], corpus[-held_out:]
    # The number of threads would change the last digits.
    with threadpool_limits(1):
        if method == "svd":
            progress("training vectors: counting neighbours")
            epochs = None
            raw = ppmi.train(taught, items, dimensions=dimensions, window=window, seed=seed)
        else:
            epochs = epochs or word2vec.scaled_epochs(len(corpus))
            raw = word2vec.train(
                taught,
                items,
                dimensions=dimensions,
                window=window,
                epochs=epochs,
                seed=seed,
                workers=workers,
                progress=progress,
            )
        vectors = centred(raw, np.power(np.bincount(taught.item, minlength=items), SMOOTHING))
    accuracy, pairs = neighbour_accuracy(vectors, unseen, seed)
    # By luck it strays from a half by about a third of this margin.
    needed = max(LEAST_ACCURACY, 0.5 + max(pairs, 1) ** -0.5)
    return Trained(vectors, epochs, accuracy, accuracy >= needed)


def centred(vectors: Floats, weights: Floats) -> Floats:
    """Unit vectors without the direction that all items share. Zero rows stay zero."""
    space = Space(vectors)
    centre = ratio(weights @ space.unit, weights @ space.has_vector, 0)
    return Space(space.unit - np.outer(space.has_vector, centre)).unit


def neighbour_accuracy(vectors: Floats, corpus: Corpus, seed: int) -> tuple[float, int]:
    """How often an item is nearer to the next than to another pair's, and the number of pairs."""
    known = np.count_nonzero(vectors[corpus.item], axis=1) > 0
    pairs = np.flatnonzero((np.diff(corpus.sequence) == 0) & known[:-1] & known[1:])
    first, second = corpus.item[pairs], corpus.item[pairs + 1]
    own = (vectors[first] * vectors[second]).sum(axis=1)
    rng, lead, contests = np.random.default_rng(seed), 0.0, 0
    for _ in range(STRANGERS_PER_PAIR):
        stranger = rng.permutation(second)
        fair = stranger != first  # the next item never is the same one
        lead += np.sign(own - (vectors[first] * vectors[stranger]).sum(axis=1))[fair].sum()
        contests += int(fair.sum())
    return float(ratio(contests + lead, 2 * contests)), len(pairs)
