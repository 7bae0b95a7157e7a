"""A shard on disk: some users' events as integers, sorted by user, time, item and context.

| Column | Holds |
| --- | --- |
| user, item, context | Places in the lists that come with the shards |
| user_seed | Seeds the user's random draws |
| session, day, month | The last two since 1970. UNDATED for an event with no time |
| time | Microseconds since 1970, or 0 |
| side | 0 for organic, 1 for programmed, -1 for unknown |
| plays, ms_played | The latter is -1 if unknown |
"""

from dataclasses import fields
from pathlib import Path
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from earspan.measures.arrays import Integers
from earspan.measures.log import UNDATED, Log
from earspan.measures.sessions import lexical_order, session_numbers

Rows = dict[str, Integers]

_ORDER = ("user", "time", "item", "context", "plays", "ms_played", "day")


def read_events(file: Path, *names: str) -> Rows:
    with pq.ParquetFile(file) as shard:
        return _arrays(shard.read(list(names), use_threads=False))


def read_streams(file: Path, *names: str) -> Rows:
    """Only the events that count as plays."""
    rows = read_events(file, *{*names, "plays"})
    counted = rows["plays"] > 0
    return where({name: rows[name] for name in names}, counted)


def read_log(file: Path) -> Log:
    return Log(**read_streams(file, *(field.name for field in fields(Log))))


def where(rows: Rows, kept: np.ndarray) -> Rows:
    return rows if kept.all() else {name: column[kept] for name, column in rows.items()}


def sort_shard(folder: Path, gap_minutes: float, unsorted: Path) -> Integers:
    """Write a shard from its unsorted pieces, and return its months. Running it twice is safe."""
    pieces = (pq.ParquetFile(file).read(use_threads=False) for file in unsorted.glob("*.parquet"))
    rows = _arrays(pa.concat_tables(pieces))
    order = lexical_order([rows[name] for name in _ORDER])
    rows = {name: column[order] for name, column in rows.items()}
    dated = rows["day"] != UNDATED
    rows["session"] = session_numbers(rows["user"], rows["time"], dated, 60e6 * gap_minutes)
    rows["month"] = np.full(len(order), UNDATED)
    rows["month"][dated] = rows["day"][dated].astype("M8[D]").astype("M8[M]").astype(np.int64)
    unfinished = unsorted / uuid4().hex
    pq.write_table(
        pa.table(rows),
        unfinished,
        use_dictionary=False,
        column_encoding="DELTA_BINARY_PACKED",
        compression="none",
        write_statistics=False,
    )
    number = int(unsorted.name.removeprefix("shard="))
    unfinished.replace(folder / f"shard{number:06}.parquet")
    return np.flatnonzero(np.bincount(rows["month"][dated]))


def _arrays(table: pa.Table) -> Rows:
    # Copied, since a read-only array would have every loop compiled a second time.
    return {name: table[name].to_numpy().astype(np.int64) for name in table.column_names}
