"""Tables that their own library reads: a query in a DuckDB file, and a Delta table."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from earspan.errors import EarspanError
from earspan.sources.reader import Batches
from earspan.sources.streams import first_bytes
from earspan.sources.tables.parquet import ROWS_PER_BATCH, as_cells, wanted
from earspan.store.database import attach, identifier, new_session


def is_duckdb(file: Path) -> bool:
    return first_bytes(file, 12)[8:] == b"DUCK"


class DuckDBQuery:
    def __init__(self, file: Path, query: str | None) -> None:
        if query is None:
            raise EarspanError(
                f"{file} is a DuckDB file. Name its table, as in --events {file.name}/TABLE, or "
                "give its source a query."
            )
        self._file, self._query = file, query.strip().removesuffix(";")
        with self._rows() as rows:
            self.names: list[str] = rows.columns

    def batches(self, columns: Mapping[str, str | Sequence[str]]) -> Batches:
        with self._rows() as rows:
            chosen = rows.project(", ".join(map(identifier, wanted(columns) or self.names[:1])))
            yield from as_cells(chosen.to_arrow_reader(ROWS_PER_BATCH), columns)

    @contextmanager
    def _rows(self) -> Iterator[duckdb.DuckDBPyRelation]:
        try:
            with new_session() as db:
                attach(db, self._file, "source", read_only=True)
                # A run notices changes only in this file, so the query may read no other.
                db.execute("USE source; SET enable_external_access = false")
                yield db.sql(f"FROM (\n{self._query}\n)")
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            raise EarspanError(
                f"{self._file} cannot be read with its query. Correct the query, or close the "
                "program that has the file open for writing.",
                private=str(error),
            ) from None


class DeltaTable:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with self._rows(None) as rows:
            self.names: list[str] = rows.schema.names

    def batches(self, columns: Mapping[str, str | Sequence[str]]) -> Batches:
        with self._rows(wanted(columns) or self.names[:1]) as rows:
            yield from as_cells(rows, columns)

    @contextmanager
    def _rows(self, columns: list[str] | None) -> Iterator[pa.RecordBatchReader]:
        try:
            import deltalake
        except ImportError:
            raise EarspanError(
                f"{self._folder} is a Delta table. Install its library with `pip install "
                "'earspan[delta]'`, or export the table to Parquet."
            ) from None
        try:
            yield pa.RecordBatchReader.from_stream(deltalake.DeltaTable(self._folder).scan(columns))
        except (deltalake.exceptions.DeltaError, pa.ArrowException, OSError) as error:
            raise EarspanError(
                f"The Delta table {self._folder} cannot be read. Export it to Parquet.",
                private=str(error),
            ) from None
