"""Opening a table of any plain kind: delimited text, JSON, Parquet or a workbook."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from earspan.errors import EarspanError
from earspan.sources.archives import ZIP_MAGIC, is_workbook
from earspan.sources.paths import table_of
from earspan.sources.reader import Batches
from earspan.sources.streams import first_bytes, head
from earspan.sources.tables.databases import DeltaTable, DuckDBQuery, is_duckdb
from earspan.sources.tables.delimited import DelimitedFile
from earspan.sources.tables.json_records import JsonRecordsFile
from earspan.sources.tables.parquet import ParquetFile
from earspan.sources.tables.workbook import WorkbookFile


class TabularFile(Protocol):
    @property
    def names(self) -> list[str]: ...

    def batches(self, columns: Mapping[str, str | Sequence[str]]) -> Batches:
        """`columns` maps each wanted column to one of `names`, or to several, to get a list."""


def open_table(
    file: Path,
    encoding: str,
    is_header: Callable[[list[str]], bool] | None,
    query: str | None = None,
) -> TabularFile:
    """By content. `is_header` picks the header out from any title rows above it.

    Without it, delimited text has no header, and its columns are named 1, 2 and so on.
    """
    if (folder := table_of(file)) != file:
        return DeltaTable(folder)
    magic = first_bytes(file, 4)
    if magic == b"PAR1":
        return ParquetFile(file)
    if is_duckdb(file):
        return DuckDBQuery(file, query)
    if magic == ZIP_MAGIC and is_workbook(file):
        return WorkbookFile(file, is_header or bool)
    start = head(file, encoding).lstrip()
    if not start:
        raise EarspanError(f"{file} is empty: 0 rows. Remove it, or export it again.")
    if re.match(r"\{|\[\s*[\[\]{]", start):
        return JsonRecordsFile(file, encoding, is_array=start.startswith("["))
    if is_header is None:
        first = DelimitedFile.with_header(file, encoding, bool)
        places = [str(place) for place in range(1, len(first.names) + 1)]
        return DelimitedFile(file, encoding, first.delimiter, places)
    return DelimitedFile.with_header(file, encoding, is_header)
