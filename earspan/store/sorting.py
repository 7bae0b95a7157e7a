"""Sorting more events than memory holds, faster than DuckDB does and in less memory.

Each batch is filed by month and range of users. Each stretch of those ranges is then sorted alone.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from earspan.measures.arrays import Integers, run_starts, sorting_order
from earspan.store.workers import Workers

ROWS_AT_A_TIME = 500_000
RANGES_OF_USERS = 1024
# It is by the ids and not by their numbers, which depend on when each arrived.
IN_A_MONTH = ("user_index", "played_at", "item_index", "context_index", "plays", "ms_played")


class Filed(NamedTuple):
    """A batch whose rows are in the order of their cells: a month and a range of users."""

    file: Path
    cells: Integers
    # Each cell's first row, and the end.
    starts: Integers


def filed(batches: Iterable[pa.RecordBatch], users: int, folder: Path) -> Iterator[Filed]:
    for batch in filter(len, batches):
        month, user = _integers(batch["month"]), _integers(batch["user_index"])
        cell = RANGES_OF_USERS * month + RANGES_OF_USERS * user // users
        order = sorting_order(cell)
        starts = run_starts(cell := cell[order])
        file = folder / uuid4().hex
        # Arrow stores nothing for a column whose type is null.
        columns = [c if c.null_count < len(c) else pa.nulls(len(c)) for c in batch.columns]
        rows = pa.table(columns, batch.column_names).take(order)
        with pa.ipc.new_file(file, rows.schema) as writer:
            writer.write(rows)
        yield Filed(file, cell[starts[:-1]], starts)


def in_order(batches: Sequence[Filed], workers: Workers) -> Iterator[pa.Table]:
    """All their rows, without the columns that serve only to sort them."""
    if not batches:
        return
    cells, place = np.unique(np.concatenate([own.cells for own in batches]), return_inverse=True)
    sizes = np.bincount(place, np.concatenate([np.diff(own.starts) for own in batches]))
    firsts = run_starts((sizes.cumsum() - sizes) // ROWS_AT_A_TIME)
    bounds = np.append(cells, cells[-1] + 1)[firsts]
    rows = [pairwise(own.starts[np.searchsorted(own.cells, bounds)].tolist()) for own in batches]
    work = partial(_sorted, [own.file for own in batches])
    yield from workers.map((work, own) for own in zip(*rows, strict=True))


def _sorted(files: list[Path], rows: Sequence[tuple[int, int]]) -> pa.Table:
    parts = (_read(file)[a:b] for file, (a, b) in zip(files, rows, strict=True) if a < b)
    events = pa.concat_tables(parts, promote_options="default").combine_chunks()
    known = (events[n] for n in ("month", *IN_A_MONTH) if events[n].null_count < len(events))
    order = sorting_order(*map(_integers, known))
    return events.drop_columns(["month", "user_index", "item_index", "context_index"]).take(order)


def _integers(column: pa.Array | pa.ChunkedArray) -> Integers:
    """None is negative, so nulls come first."""
    return np.asarray(pc.fill_null(column.cast(pa.int64()), -1))


def _read(file: Path) -> pa.Table:
    with pa.memory_map(str(file)) as mapped:
        return pa.ipc.open_file(mapped).read_all()
