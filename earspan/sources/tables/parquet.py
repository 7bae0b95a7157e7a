"""Parquet, with columns as the cells that one set of rules judges in every format."""

from collections.abc import Iterator, Mapping, Sequence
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
        wanted = {n for own in columns.values() for n in ([own] if isinstance(own, str) else own)}
        rows_before = 0
        with self._open() as parquet:
            for batch in parquet.iter_batches(ROWS_PER_BATCH, columns=sorted(wanted)):
                chosen = {
                    name: _as_cells(self._zoned(batch, own), name)
                    if isinstance(own, str)
                    else as_lists([_as_cells(batch[part], name) for part in own])
                    for name, own in columns.items()
                }
                numbers = np.arange(1, len(batch) + 1) + rows_before
                problem = pa.nulls(len(batch), pa.string())
                yield pa.table({"row_number": numbers, "problem": problem, **chosen})
                rows_before += len(batch)

    def _zoned(self, batch: pa.RecordBatch, name: str) -> pa.Array:
        return pc.assume_timezone(batch[name], "UTC") if name in self._in_utc else batch[name]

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


def _as_cells(column: pa.Array, name: str) -> pa.Array:
    if name == "vector" and pa.types.is_nested(column.type):
        return unmistakable_texts(column)
    if name == "tag" and pa.types.is_nested(column.type):
        return pc.binary_join(column.cast(pa.list_(pa.string())), ",")
    if pa.types.is_duration(column.type):
        column = column.cast(pa.duration("ms"), safe=False)
    if isinstance(column.type, pa.UuidType):
        return pa.array([uuid and str(uuid) for uuid in column.to_pylist()], pa.string())
    if pa.types.is_floating(column.type):
        # pandas turns whole numbers with a gap into floats, which would print as 1.7e+12.
        whole = name.endswith("_id") or name == "played_at"
        column = pa.array(column.to_numpy(zero_copy_only=False), pa.float64(), from_pandas=True)
        column = column.cast(pa.int64(), safe=name != "played_at") if whole else column
    has_fractions = pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)
    if has_fractions and name in NUMBER_COLUMNS:
        return unmistakable_texts(column)
    kinds = (pa.types.is_integer, pa.types.is_boolean, pa.types.is_timestamp)
    stays_typed = name in MAY_BE_TYPED and any(is_kind(column.type) for is_kind in kinds)
    return column if stays_typed else column.cast(pa.string())
