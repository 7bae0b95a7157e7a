"""What a reader is: it recognises files, and turns them into batches of plain input."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.compute as pc

from earspan.settings import Settings, Source
from earspan.sources.distinct import repeated
from earspan.sources.numbers import NUMBER_COLUMNS, StoredNumber

# Each batch has `row_number`, `problem` and some of its input's columns, as text (`vector`: a list
# of texts), or typed if in MAY_BE_TYPED. Parsing and judging the cells is staging's job.
#
# `problem` is null, or the reason that the reader drops the row. One that starts with bad_,
# missing_, ragged_ or implausible_ counts as malformed; any other, such as podcast, never stops a
# load. A part that spans several files adds a `file` column with each row's path.
Batches = Iterator[pa.Table]

ROWS_PER_BATCH = 100_000
# These may hold integers, booleans or timestamps, which mean what their text would.
MAY_BE_TYPED = {"user_id", "item_id", "played_at", "plays", "ms_played", "skipped"}
# A value is parsed and stored once in each group of rows, so groups are as large as memory allows.
ROWS_PER_GROUP, BYTES_PER_GROUP = 1_000_000, 96 << 20


@dataclass(frozen=True)
class Part:
    """What one file, or several that must be read together, give to one input."""

    input: str
    file: Path
    source: Source
    batches: Callable[[], Batches]
    # Other files that the batches depend on.
    needs: tuple[Path, ...] = ()
    # False if another part already accounts for these rows.
    in_ledger: bool = True
    # Its listener has no name in the settings, and was given a number.
    is_unnamed: bool = False
    # Once `batches` are read: the files whose times the reader itself took to be in a local zone.
    local_files: Mapping[Path, Source] = field(default_factory=dict)
    # The source has its own rule for what counts as a stream, so `plays` is final.
    own_stream_rule: bool = False
    # Topic to a sentence that readers of the results must know. It goes to `source_notes`.
    notes: Mapping[str, str] = field(default_factory=dict)
    # Settings that `init` writes unless told otherwise, as KEY=VALUE.
    suggests: tuple[str, ...] = ()
    # For `init` to show: plain column to the file's own, and the file's unused columns.
    columns: Mapping[str, str] = field(default_factory=dict)
    unused: Sequence[str] = ()
    semicolons: bool = False


class Reader(Protocol):
    """Each module in `readers/` is one. Archives are already unpacked."""

    def recognise(self, files: Sequence[Path], settings: Settings) -> list[Source]:
        """A source for each of these files that is in this format. Other files raise nothing."""

    def parts(self, files: Mapping[Path, Source], settings: Settings) -> list[Part]:
        """Given all of a project's files in this format. It should be quick: read in `batches`."""


def batched(rows: Iterable[Mapping[str, Any]], columns: Iterable[str]) -> Batches:
    """Batches from rows that have `row_number`, perhaps `problem`, and any of these columns."""
    remaining, names = iter(rows), ["problem", *columns]
    while batch := list(islice(remaining, ROWS_PER_BATCH)):
        cells = {name: _column(name, [row.get(name) for row in batch]) for name in names}
        yield pa.table({"row_number": [row["row_number"] for row in batch], **cells})


def with_column(batch: pa.Table, name: str, cells: pa.Array) -> pa.Table:
    others = batch.drop_columns(name) if name in batch.column_names else batch
    return others.append_column(name, cells)


def from_file(batches: Batches, file: Path) -> Batches:
    """For a part that spans several files."""
    return (with_column(b, "file", repeated(pa.scalar(str(file)), len(b))) for b in batches)


def grouped(batches: Batches) -> Batches:
    """Joins batches that follow each other and have the same columns."""
    group: list[pa.Table] = []
    rows = size = 0
    for batch in batches:
        is_full = rows >= ROWS_PER_GROUP or size >= BYTES_PER_GROUP
        if group and (is_full or batch.schema != group[0].schema):
            yield pa.concat_tables(group)
            group, rows, size = [], 0, 0
        group.append(batch)
        # Each number of a vector is as much work as a row.
        rows += len(pc.list_flatten(batch["vector"]) if "vector" in batch.column_names else batch)
        size += batch.nbytes
    if group:
        yield pa.concat_tables(group)


def _column(name: str, values: list[Any]) -> pa.Array:
    text = _number_text if name in NUMBER_COLUMNS else _text
    if name != "vector":
        return pa.array(map(text, values), pa.string())
    lists = [[*map(text, value)] if isinstance(value, list) else None for value in values]
    return pa.array(lists, pa.list_(pa.string()))


def _number_text(value: object) -> str | None:
    return value.unmistakable() if isinstance(value, StoredNumber) else _text(value)


def _text(value: object) -> str | None:
    if not isinstance(value, str):
        return None if value is None else _text(json.dumps(value, ensure_ascii=False))
    # JSON can escape half of a surrogate pair, which no UTF-8 text can hold.
    return value if value.isascii() else value.encode(errors="backslashreplace").decode()
