"""Columns as their distinct values, so that work on a value is done once."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

TEXT = pa.dictionary(pa.int32(), pa.string())


class Distinct(NamedTuple):
    """Row i is `values[codes[i]]`. With no codes, it is `values[i]`."""

    values: pa.Table
    codes: pa.Array | None = None

    @classmethod
    def of(cls, name: str, cells: pa.DictionaryArray) -> Self:
        return cls(pa.table({name: cells.dictionary}), cells.indices)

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
        texts = results.combine_chunks()
        if not texts.null_count and [results] == self.values.columns:
            return pa.DictionaryArray.from_arrays(self.codes, texts, safe=False)
        # Parquet takes no dictionary with a null or a repeat in it.
        return texts.dictionary_encode().take(self.codes)

    def _numbers(self) -> NDArray[np.int64]:
        return np.arange(len(self.values)) if self.codes is None else np.array(self.codes, np.int64)


def encoded(column: pa.ChunkedArray) -> pa.DictionaryArray:
    """A dictionary of text, whatever the column's type, in which null is a value like any other."""
    cells = pc.dictionary_encode(column, null_encoding="encode").combine_chunks()
    texts = cells.dictionary.cast(pa.string())
    return pa.DictionaryArray.from_arrays(cells.indices, texts, safe=False)


def repeated(value: pa.Scalar, count: int) -> pa.Array:
    """Text comes as a dictionary."""
    if value.type != pa.string():
        return pa.repeat(value, count) if value.is_valid else pa.nulls(count, value.type)
    if not value.is_valid:
        return pa.nulls(count, TEXT)
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [value.as_py()], safe=False)


def map_texts(column: pa.ChunkedArray, function: Callable[[str], str]) -> pa.Array:
    """Calls the function once for each different text."""
    cells = encoded(column)
    results = pa.array([text and function(text) for text in cells.dictionary.to_pylist()], "string")
    return encoded(pa.chunked_array([results])).take(cells.indices)
