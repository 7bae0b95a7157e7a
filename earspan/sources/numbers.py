"""Numbers that a file stores as numbers, on their way through the one parser of texts.

In text, 1.234 may be a thousand. With an exponent, as 1.234e0, it can be read only one way.
"""

import re

import pyarrow as pa
import pyarrow.compute as pc

from earspan.sources.inputs import INPUTS

NUMBER_COLUMNS = {name for input in INPUTS.values() for name in input.numbers}
FRACTION = re.compile(r"^(-?\d+\.\d+)$")


class StoredNumber(str):
    """Its digits. It stays text in case it is an id or a time."""

    def unmistakable(self) -> str:
        return FRACTION.sub(r"\1e0", self)


def unmistakable_texts(numbers: pa.Array) -> pa.Array:
    """From an array of numbers, or of lists of them."""
    if pa.types.is_nested(numbers.type):
        lists = numbers.cast(pa.list_(pa.float64()))
        return with_values(lists, unmistakable_texts(lists.flatten()))
    return pc.replace_substring_regex(numbers.cast(pa.string()), FRACTION.pattern, r"\1e0")


def with_values(lists: pa.Array, values: pa.Array) -> pa.Array:
    """Lists of the same lengths, filled from `values`."""
    lengths = pc.list_value_length(lists).fill_null(0)
    ends = pc.cumulative_sum(pa.concat_arrays([pa.array([0], lengths.type), lengths]))
    return pa.ListArray.from_arrays(ends, values, mask=lists.is_null())
