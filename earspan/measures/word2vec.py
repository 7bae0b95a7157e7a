"""Item vectors by skip-gram word2vec, the same for the same input and seed."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from earspan.measures.arrays import Floats, run_starts
from earspan.measures.corpus import Corpus

# gensim silently ignores whatever follows this many tokens of a sequence.
LONGEST_SEQUENCE = 10_000
# With fewer passes, a small corpus gives a space that follows popularity.
TOKENS_TO_TRAIN_ON = 4_000_000
MOST_EPOCHS = 25
# Few passes take longer steps. At gensim's rate, one pass leaves rare items bunched together.
RATE_TIMES_EPOCHS, LOWEST_RATE, HIGHEST_RATE = 0.25, 0.025, 0.1


def scaled_epochs(tokens: int) -> int:
    return min(MOST_EPOCHS, max(1, round(TOKENS_TO_TRAIN_ON / tokens)))


def train(
    corpus: Corpus,
    items: int,
    *,
    dimensions: int,
    window: int,
    epochs: int,
    seed: int,
    workers: int = 1,
    progress: Callable[[str], None] = lambda _: None,
) -> Floats:
    """Each item's input vector plus its output vector. Several workers race, so runs differ."""
    from gensim.models import Word2Vec

    # Text tokens, because gensim reads an integer key as a position.
    tokens = np.arange(items).astype(str).astype(object)[corpus.item].tolist()
    starts = run_starts(corpus.sequence).tolist()

    class Passes:
        done = 0

        def __iter__(self) -> Iterator[list[str]]:
            if self.done:  # the first pass only counts the items
                progress(f"training vectors: epoch {self.done} of {epochs}")
            self.done += 1
            return (
                tokens[piece : min(end, piece + LONGEST_SEQUENCE)]
                for start, end in pairwise(starts)
                for piece in range(start, end, LONGEST_SEQUENCE)
            )

    model = Word2Vec(
        Passes(),
        sg=1,
        vector_size=dimensions,
        window=window,
        epochs=epochs,
        alpha=min(HIGHEST_RATE, max(LOWEST_RATE, RATE_TIMES_EPOCHS / epochs)),
        seed=seed,
        min_count=1,
        workers=workers,
    )
    vectors = np.zeros((items, dimensions))
    vectors[np.array(model.wv.index_to_key, dtype=np.int64)] = model.wv.vectors + model.syn1neg
    return vectors
