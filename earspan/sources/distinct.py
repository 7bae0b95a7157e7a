"""Columns as their distinct values, so that work on a value is done once."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.dictionary(pa.int32(), pa.string())


class Distinct(NamedTuple):
    """Row i is `values[codes[i]]`. With no codes, it is `values[i]`."""

    values: pa.Table
    codes: pa.Array | None = None

    @classmethod
    def of(cls, name: str, column: pa.ChunkedArray) -> Self:
        """The values are text, whatever the column's type."""
        encoded = pc.dictionary_encode(column, null_encoding="encode").combine_chunks()
        return cls(pa.table({name: encoded.dictionary.cast(pa.string())}), encoded.indices)

    def beside(self, other: Self) -> "Distinct":
        """The distinct pairs."""
        width = len(other.values)
        pairs = pc.dictionary_encode(self._numbers() * width + other._numbers())
        left, right = np.divmod(pairs.dictionary.to_numpy(), width)
        columns = self.values.take(left).columns + other.values.take(right).columns
        names = self.values.column_names + other.values.column_names
        return Distinct(pa.table(columns, names), pairs.indices)

    def spread(self, results: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
        """From a result for each value to one for each row. Text comes as a dictionary."""
        if self.codes is None:
            return results
        if results.type != pa.string():
            return results.take(self.codes)
        if (
            not results.null_count
            and results.equals(self.values[0])
            and len(self.values.schema) == 1
        ):
            return pa.DictionaryArray.from_arrays(self.codes, results.combine_chunks(), safe=False)
        # Parquet takes no dictionary with a null or a repeat in it.
        return results.combine_chunks().dictionary_encode().take(self.codes)

    def _numbers(self) -> "np.typing.NDArray[np.int64]":
        return np.arange(len(self.values)) if self.codes is None else np.array(self.codes, np.int64)


def repeated(value: pa.Scalar, count: int) -> pa.Array:
    """Text comes as a dictionary."""
    if value.type != pa.string():
        return pa.repeat(value, count) if value.is_valid else pa.nulls(count, value.type)
    if not value.is_valid:
        return pa.nulls(count, TEXT)
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [value.as_py()], safe=False)


def map_texts(column: pa.ChunkedArray, function: Callable[[str], str]) -> pa.Array:
    """Calls the function once for each different text."""
    encoded = column.combine_chunks().dictionary_encode()
    results = pa.array(map(function, encoded.dictionary.to_pylist()), pa.string())
    return results.dictionary_encode().take(encoded.indices)
