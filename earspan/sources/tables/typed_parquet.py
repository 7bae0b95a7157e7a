"""Parquet as typed columns, for readers that compute or filter before staging gets text."""

from collections.abc import Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from earspan.errors import EarspanError
from earspan.sources.tables.parquet import ParquetFile


class TypedParquetFile(ParquetFile):
    def is_list(self, name: str) -> bool:
        with self._open() as parquet:
            return bool(pa.types.is_nested(parquet.schema_arrow.field(name).type))

    def tables(self, types: Mapping[str, pa.DataType], size: int) -> Iterator[pa.Table]:
        """Up to `size` rows at a time. Where a single value is wanted, lists are unnested."""
        with self._open() as parquet:
            # By row group, or Arrow may keep all that it has read of a file of many gigabytes.
            for group in range(parquet.num_row_groups):
                for batch in parquet.iter_batches(size, [group], list(types)):
                    columns = self._unnested({name: batch[name] for name in types}, types)
                    yield pa.table({name: columns[name].cast(types[name]) for name in types})

    def _unnested(
        self, columns: dict[str, pa.Array], types: Mapping[str, pa.DataType]
    ) -> dict[str, pa.Array]:
        lists = {
            name: column
            for name, column in columns.items()
            if pa.types.is_nested(column.type) and not pa.types.is_nested(types[name])
        }
        if not lists:
            return columns
        parents, *others = map(pc.list_parent_indices, lists.values())
        if not all(parents.equals(other) for other in others):
            raise EarspanError(
                f"{self.file} has a row whose lists differ in length, so its events cannot be "
                "put together. Download it again."
            )
        return {
            name: column.flatten() if name in lists else column.take(parents)
            for name, column in columns.items()
        }
