"""Quick tests on whole columns of text, which spare most files the slow ones on each cell."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc


def may_hold(column: pa.ChunkedArray, characters: bytes) -> bool:
    """False only if no cell has any of these ASCII characters."""
    texts = (chunk.buffers()[-1] for chunk in column.chunks)
    return not pa.types.is_string(column.type) or any(
        character in data for data in map(bytes, filter(None, texts)) for character in characters
    )


def all_of(conditions: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    """The rows that meet every condition. Later ones are not evaluated once no row is left."""
    met = None
    for condition in conditions:
        met = condition if met is None else pc.and_(met, condition)
        if not pc.any(met).as_py():
            break
    return met
