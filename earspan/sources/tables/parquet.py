"""Parquet, with columns as the cells that one set of rules judges in every format."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from earspan.errors import EarspanError
from earspan.sources.numbers import NUMBER_COLUMNS, unmistakable_texts
from earspan.sources.reader import MAY_BE_TYPED, Batches
from earspan.sources.tables.columns import as_lists

ROWS_PER_BATCH = 250_000


class ParquetFile:
    def __init__(self, file: Path) -> None:
        self.file = file
        with self._open() as parquet:
            self.names: list[str] = parquet.schema_arrow.names
            # Spark's timestamps are instants, although the file does not say so.
            self._in_utc = {c.name for c in parquet.schema if c.physical_type == "INT96"}

    def batches(self, columns: Mapping[str, str | Sequence[str]]) -> Batches:
        with self._open() as parquet:
            batches = parquet.iter_batches(ROWS_PER_BATCH, columns=wanted(columns))
            yield from as_cells(batches, columns, self._in_utc)

    @contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        try:
            with pq.ParquetFile(self.file) as parquet:
                yield parquet
        except (pa.ArrowException, OSError) as error:
            raise EarspanError(
                f"{self.file} cannot be read: it is damaged or cut short, or a column has a type "
                "that does not suit it. Write it again, with ids as text.",
                private=str(error),
            ) from None


def wanted(columns: Mapping[str, str | Sequence[str]]) -> list[str]:
    return sorted({n for own in columns.values() for n in ([own] if isinstance(own, str) else own)})


def as_cells(
    batches: Iterable[pa.RecordBatch],
    columns: Mapping[str, str | Sequence[str]],
    in_utc: Collection[str] = (),
) -> Batches:
    rows_before = 0
    for batch in batches:
        zoned = {
            own: pc.assume_timezone(batch[own], "UTC")
            for own in in_utc
            if own in batch.schema.names
        }
        chosen = {
            name: _as_cells(zoned.get(own, batch[own]), name)
            if isinstance(own, str)
            else as_lists([_as_cells(batch[part], name) for part in own])
            for name, own in columns.items()
        }
        numbers = np.arange(1, len(batch) + 1) + rows_before
        yield pa.table(
            {"row_number": numbers, "problem": pa.nulls(len(batch), pa.string()), **chosen}
        )
        rows_before += len(batch)


def _as_cells(column: pa.Array, name: str) -> pa.Array:
    if name == "vector" and pa.types.is_nested(column.type):
        return unmistakable_texts(column)
    if name == "tag" and pa.types.is_nested(column.type):
        return pc.binary_join(column.cast(pa.list_(pa.string())), ",")
    if name.isdigit() and not _is_plain(column.type):  # an attribute
        is_list = hasattr(column.type, "value_type") and _is_plain(column.type.value_type)
        texts = column.cast(pa.list_(pa.string())) if is_list else None
        return pc.binary_join(texts, "|") if texts else pa.nulls(len(column), pa.string())
    if pa.types.is_duration(column.type):
        column = column.cast(pa.duration("ms"), safe=False)
    if isinstance(column.type, pa.UuidType):
        return pa.array([uuid and str(uuid) for uuid in column.to_pylist()], pa.string())
    if pa.types.is_floating(column.type):
        # pandas turns whole numbers with a gap into floats, which would print as 1.7e+12.
        numbers = column.to_numpy(zero_copy_only=False)
        exact_up_to = 2 ** (np.finfo(numbers.dtype).nmant + 1)
        column = pa.array(numbers, pa.float64(), from_pandas=True)
        if name.endswith("_id"):
            if (abs(numbers) > exact_up_to).any():
                raise pa.ArrowInvalid(f"{name} holds floats that are too large to be exact.")
            column = column.cast(pa.int64())
        elif name.endswith("_at") and (numbers > 1e8).any():  # smaller ones count days
            column = column.cast(pa.int64(), safe=False)
    has_fractions = pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)
    if has_fractions and name in NUMBER_COLUMNS:
        return unmistakable_texts(column)
    kinds = (pa.types.is_integer, pa.types.is_boolean, pa.types.is_timestamp)
    stays_typed = name in MAY_BE_TYPED and any(is_kind(column.type) for is_kind in kinds)
    return column if stays_typed else column.cast(pa.string())


def _is_plain(kind: pa.DataType) -> bool:
    return not (pa.types.is_nested(kind) or "binary" in str(kind))
