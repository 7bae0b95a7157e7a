"""Finding an input's columns among a file's own."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from earspan.sources.inputs import INPUTS
from earspan.sources.names import name_key

ColumnMap = dict[str, str | Sequence[str]]

ARTISTS = {"artist", "artistname", "artistid"}
TITLES = {"track", "song", "trackname", "songname", "tracktitle", "songtitle", "title"}
# In place of a column's name: the file has no such column.
NONE = "none"


def match_columns(
    input_name: str, names: Sequence[str], chosen: Mapping[str, str | int]
) -> ColumnMap:
    """Plain column to the file's name for it. `chosen` holds the user's own choices."""
    by_key = {name_key(name): name for name in reversed(names)}
    has_both_names = bool(ARTISTS & by_key.keys() and TITLES & by_key.keys())
    found: ColumnMap = {}
    for column, synonyms in INPUTS[input_name].columns.items():
        if column in chosen:
            matches = [name for name in names if name_key(name) == name_key(str(chosen[column]))]
        else:
            keys = [key for key in map(name_key, synonyms.split()) if key in by_key]
            if column == "item_id" and has_both_names:
                # Neither identifies the item alone: different artists' songs share titles.
                keys = [key for key in keys if key not in ARTISTS | TITLES]
            taken = [*map(str, chosen.values()), *found.values()]
            matches = [by_key[key] for key in keys if by_key[key] not in taken]
        if matches:
            found[column] = matches[0]
    has_items = "item_id" in INPUTS[input_name].columns
    if has_items and "artist" in found and not {"item_id", "title"} & found.keys():
        found["item_id"] = found["artist"]  # a table of artists
    if input_name == "item_vectors" and "vector" not in found:
        found["vector"] = _dimensions([name for name in names if name != found.get("item_id")])
    return found


def missing_columns(
    input_name: str, found: ColumnMap, chosen: Mapping[str, str | int]
) -> list[str]:
    chosen = {column: own for column, own in chosen.items() if own != NONE}
    needed = [*INPUTS[input_name].required, *chosen]
    needed += ["vector"] if input_name == "item_vectors" else []
    if {"artist", "title"} <= found.keys() and input_name != "items" and "item_id" not in chosen:
        needed.remove("item_id")
    return [column for column in dict.fromkeys(needed) if not found.get(column)]


def _dimensions(names: list[str]) -> list[str]:
    """Numbered columns, such as v0 and v1, in their order; failing those, all named ones."""
    numbered = {
        name: int(match[1])
        for name in names
        if (match := re.fullmatch(r"(?!unnamed|indexlevel)[a-z]*(\d+)", name_key(name)))
    }
    named = [name for name in names if not re.fullmatch(r"|index.*|unnamed\d+", name_key(name))]
    return sorted(numbered, key=numbered.__getitem__) or named


def as_lists(columns: Sequence[pa.Array]) -> pa.Array:
    """One list per row, from one array per position."""
    rows = len(columns[0])
    by_row = np.arange(rows * len(columns)).reshape(len(columns), rows).T.ravel()
    starts = np.arange(rows + 1, dtype=np.int32) * len(columns)
    return pa.ListArray.from_arrays(starts, pa.concat_arrays(columns).take(by_row))
