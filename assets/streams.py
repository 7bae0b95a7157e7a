"""One shard's streams as arrays, for the measures that draw or count sessions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from earspan.assets.shard_files import STREAM_COLUMNS, read_streams, streams_of
from earspan.measures.arrays import Integers, run_starts
from earspan.measures.equal_size import Streams


@dataclass(frozen=True)
class Shard:
    """Sorted by user, session and time. `streams.side` is the channel."""

    streams: Streams
    item: Integers
    month: Integers

    @classmethod
    def read(cls, file: Path) -> Self:
        rows = read_streams(file, *STREAM_COLUMNS, "item", "month")
        return cls(streams_of(rows), rows["item"], rows["month"])

    @property
    def users(self) -> Integers:
        return self.streams.user[run_starts(self.streams.user)[:-1]]

    def on(self, items: NDArray[np.bool_]) -> Self:
        if (kept := items[self.item]).all():
            return self
        return type(self)(self.streams.where(kept), self.item[kept], self.month[kept])

    def streams_at(self, rows: Integers) -> Streams:
        return Streams(**{name: column[rows] for name, column in vars(self.streams).items()})
