"""Whole columns of text, and quick tests that spare most files the slow ones on each cell."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc


def as_texts(batch: pa.Table) -> pa.Table:
    """With its typed cells written out."""
    kept = ("row_number", "vector")
    return batch.cast(pa.schema(f if f.name in kept else (f.name, "string") for f in batch.schema))


def may_hold(column: pa.ChunkedArray, *texts: str) -> bool:
    """False only if no cell has any of these texts. Cells may be lists, or in a dictionary."""
    chunks = [getattr(chunk, "dictionary", chunk) for chunk in column.chunks]
    buffers = filter(None, (chunk.buffers()[-1] for chunk in chunks))
    return any(text.encode() in data for data in map(bytes, buffers) for text in texts)


def all_of(conditions: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    """The rows that meet every condition. Later ones are not evaluated once no row is left."""
    met = None
    for condition in conditions:
        met = condition if met is None else pc.and_(met, condition)
        if not pc.any(met).as_py():
            break
    return met
