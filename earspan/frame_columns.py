"""A caller's data frame as an Arrow table in the plain input columns."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from earspan.errors import EarspanError
from earspan.settings import Settings
from earspan.sources.tables.columns import NONE, match_columns, missing_columns
from earspan.sources.tables.unused_columns import doubt
from earspan.warning import warn


def plain_table(frame: pd.DataFrame, name: str, settings: Settings, dated: bool) -> pa.Table:
    """The columns of the input `name`, under their plain names. A named index counts as one.

    `dated` says whether the result depends on the times.
    """
    if not isinstance(frame, pd.DataFrame):
        raise EarspanError(f"{name} must be a pandas data frame, not {type(frame).__name__}.")
    levels = [level for level in frame.index.names if level and level not in frame.columns]
    frame = (frame.reset_index(levels) if levels else frame).rename(columns=str)
    names = list(frame.columns)
    chosen = next((own for key, own in settings.columns.items() if key == name), {})
    found = match_columns(name, names, chosen)
    if missing := missing_columns(name, found, chosen):
        raise EarspanError(
            f"{name} has no column for {' or '.join(missing)}. Rename one of its columns: "
            f"{', '.join(names)[:300]}."
        )
    if frame.empty:
        raise EarspanError(f"{name} has no rows.")
    own_names = {column: own for column, own in found.items() if isinstance(own, str)}
    unused = [own for own in names if own not in found.values()]
    if unsure := doubt(name, own_names, chosen if dated else {"played_at": NONE, **chosen}, unused):
        if dated:
            raise EarspanError(f"{name}: {unsure}")
        warn(f"{name}: {unsure}")
    if not isinstance(dimensions := found.get("vector", ()), str):
        own_names |= {f"v{axis}": own for axis, own in enumerate(dimensions)}
    if twice := [own for own in own_names.values() if names.count(own) > 1]:
        raise EarspanError(f"{name} has two columns named {twice[0]}. Rename or remove one.")
    return pa.table({column: _cells(frame[own], column, name) for column, own in own_names.items()})


def _cells(values: "pd.Series[Any]", column: str, name: str) -> pa.Array:
    try:
        cells = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):  # such as 1 beside "a"
        cells = pa.array(map(_text, values), pa.string())
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_nested(cells.type) and column != "vector":
        raise EarspanError(
            f"{name}.{values.name} holds lists. Give each value a row, with DataFrame.explode."
        )
    if column.endswith("_id") and pa.types.is_floating(cells.type):
        # pandas turns whole numbers with a gap into floats, which rounds the large ones together.
        ids = cells.drop_null().to_numpy()
        if ((abs(ids) >= 2 ** (np.finfo(ids.dtype).nmant + 1)) | (ids != np.floor(ids))).any():
            raise EarspanError(
                f"{name}.{values.name} holds floats that are fractions, or too large to be exact. "
                "Load the ids as text or as Int64."
            )
        return cells.cast(pa.int64())
    return cells


def _text(value: object) -> str | None:
    if value is None or value is pd.NA or value is pd.NaT or value != value:
        return None
    text = str(value).encode(errors="backslashreplace").decode()
    return text.removesuffix(".0") if isinstance(value, Real) else text
