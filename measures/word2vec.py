"""Item vectors from sequences of items, the same for the same input and seed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Floats, Integers, run_starts

# gensim silently ignores whatever follows this many tokens of a sequence.
LONGEST_SEQUENCE = 10_000
# With gensim's five epochs a small corpus stays bunched in one direction. Train on about this
# many tokens in all.
TOKENS_TO_TRAIN_ON = 5_000_000
FEWEST_EPOCHS, MOST_EPOCHS = 5, 100


@dataclass(frozen=True)
class Corpus:
    """Sequences of item indices, end to end. `sequence` tells which one each belongs to."""

    sequence: Integers
    item: Integers

    def __iter__(self) -> Iterator[list[str]]:
        # Text tokens, because gensim reads an integer key as a position.
        items, places = np.unique(self.item, return_inverse=True)
        tokens = items.astype(str).astype(object)[places].tolist()
        for start, end in pairwise(run_starts(self.sequence).tolist()):
            for piece in range(start, end, LONGEST_SEQUENCE):
                yield tokens[piece : min(end, piece + LONGEST_SEQUENCE)]

    def of(self, items: NDArray[np.bool_]) -> "Corpus":
        """With these items only, and without sequences that teach nothing: a single item's."""
        sequence, item = self.sequence[items[self.item]], self.item[items[self.item]]
        starts = run_starts(sequence)
        varied = np.minimum.reduceat(item, starts[:-1]) < np.maximum.reduceat(item, starts[:-1])
        keep = varied.repeat(np.diff(starts))
        return Corpus(sequence[keep], item[keep])

    def learnable(self, min_count: int) -> "Corpus":
        """As `StreamedCorpus` leaves it."""
        streamed = StreamedCorpus(lambda: [self], self.item.max(initial=0) + 1, min_count)
        return self.of(streamed.counts > 0)


class StreamedCorpus:
    """What can be learned from `pieces`, which are read anew for each pass. Rare items cannot."""

    def __init__(self, pieces: Callable[[], Iterable[Corpus]], items: int, min_count: int) -> None:
        self._pieces = pieces
        frequent = np.ones(items, dtype=np.bool_)
        # Dropping items and sequences can make more of each other. Stopping early would leave an
        # item with no neighbour, whose vector is just its random start.
        while True:
            self.counts = np.zeros(items, dtype=np.int64)
            for piece in pieces():
                self.counts += np.bincount(piece.of(frequent).item, minlength=items)
            frequent = self.counts >= min_count
            if not self.counts[~frequent].any():
                break
        self.tokens = int(self.counts.sum())

    def __iter__(self) -> Iterator[list[str]]:
        return chain.from_iterable(piece.of(self.counts > 0) for piece in self._pieces())

    def scaled_epochs(self) -> int:
        return min(MOST_EPOCHS, max(FEWEST_EPOCHS, round(TOKENS_TO_TRAIN_ON / self.tokens)))


def train(
    corpus: Iterable[list[str]],
    *,
    dimensions: int,
    window: int,
    epochs: int,
    seed: int,
    workers: int = 1,
    progress: Callable[[str], None] = lambda _: None,
) -> tuple[Integers, Floats]:
    """The corpus's item indices and a vector for each. Several workers race, so runs differ."""
    from gensim.models import Word2Vec

    class Passes:
        done = 0

        def __iter__(self) -> Iterator[list[str]]:
            if self.done:  # the first pass only counts the items
                progress(f"training vectors: epoch {self.done} of {epochs}")
            self.done += 1
            return iter(corpus)

    model = Word2Vec(
        Passes(),
        vector_size=dimensions,
        window=window,
        epochs=epochs,
        seed=seed,
        min_count=1,
        workers=workers,
    )
    return np.array(model.wv.index_to_key, dtype=np.int64), model.wv.vectors.astype(np.float64)
