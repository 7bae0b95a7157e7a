"""Sequences of items that vectors are learned from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Integers, run_starts

# Counts to this power are word2vec's measure of how common an item is.
SMOOTHING = 0.75


@dataclass(frozen=True)
class Corpus:
    """Sequences end to end. Each entry has its sequence, its item and its listener or playlist."""

    sequence: Integers
    item: Integers
    listener: Integers

    def __len__(self) -> int:
        return len(self.item)

    def __getitem__(self, rows: Integers | NDArray[np.bool_] | slice) -> Self:
        return type(self)(self.sequence[rows], self.item[rows], self.listener[rows])

    def shuffled(self, seed: int) -> Self:
        """Whole sequences in random order, or the last listeners would weigh most."""
        starts = run_starts(self.sequence)
        order = np.argsort(np.random.default_rng(seed).permutation(len(starts) - 1))
        lengths = np.diff(starts)[order]
        moved_by = starts[order + 1] - lengths.cumsum()
        return self[np.arange(len(self)) + moved_by.repeat(lengths)]

    def learnable(self, min_count: int, min_listeners: int) -> Self:
        """Without rare items, repeats in a row, and sequences of one item, which teach nothing."""
        items = self.item.max(initial=0) + 1
        links, link = np.unique(self.listener * items + self.item, return_inverse=True)
        corpus = self
        # Each kind of dropping can make more of the others. Stopping early would leave an item
        # with no neighbour, whose vector is just its random start.
        while True:
            heard = links[np.bincount(link, minlength=len(links)) > 0] % items
            common = np.bincount(corpus.item, minlength=items) >= min_count
            common &= np.bincount(heard, minlength=items) >= min_listeners
            kept = np.flatnonzero(common[corpus.item])
            kept = kept[run_starts(corpus.sequence[kept], corpus.item[kept])[:-1]]
            lengths = np.diff(run_starts(corpus.sequence[kept]))
            kept = kept[(lengths > 1).repeat(lengths)]
            if len(kept) == len(corpus):
                return corpus
            corpus, link = corpus[kept], link[kept]

    def neighbours(self, window: int) -> Iterator[tuple[Integers, Integers]]:
        """The two items of each pair that is 1 apart in a sequence, then 2, up to `window`."""
        for apart in range(1, window + 1):
            together = self.sequence[apart:] == self.sequence[:-apart]
            if not together.any():
                return
            yield self.item[:-apart][together], self.item[apart:][together]
