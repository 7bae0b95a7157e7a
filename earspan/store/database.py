"""DuckDB sessions that behave the same on every machine and never go online."""

import glob
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

Connection = duckdb.DuckDBPyConnection

# Files in DuckDB 2.0's own format open in no 1.x client.
STORAGE_VERSION = "v1.4.0"


def new_session(timezone: str = "UTC") -> Connection:
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute(f"SET GLOBAL TimeZone = {literal(timezone)}")
    db.execute("SET GLOBAL Calendar = 'gregorian'")
    db.execute("SET enable_progress_bar = false")
    return db


def attach(db: Connection, file: Path, name: str, *, read_only: bool = False) -> None:
    """A file that exists keeps its format, which a user may have raised."""
    writing = "READ_WRITE" if file.exists() else f"STORAGE_VERSION {literal(STORAGE_VERSION)}"
    options = "READ_ONLY" if read_only else writing
    db.execute(f"ATTACH {literal(str(file))} AS {identifier(name)} ({options})")


def literal(text: str) -> str:
    """For the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def read_parquet(files: Iterable[Path]) -> str:
    paths = ", ".join(literal(glob.escape(str(file))) for file in files)
    return f"read_parquet([{paths}], hive_partitioning = false)"


def set_variables(db: Connection, **values: object) -> None:
    """Queries read these with getvariable()."""
    for name, value in values.items():
        db.execute(f"SET VARIABLE {identifier(name)} = ?", [value])


def one_row(db: Connection, query: str, *parameters: object) -> tuple[Any, ...]:
    (row,) = db.execute(query, parameters).fetchall()
    return row


def scalar(db: Connection, query: str, *parameters: object) -> Any:
    (value,) = one_row(db, query, *parameters)
    return value


def records(db: Connection, query: str, *parameters: object) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = db.sql(query, params=parameters).to_arrow_table().to_pylist()
    return rows


def arrays(db: Connection, query: str, *parameters: object) -> list[Any]:
    """A NumPy array for each column."""
    return [*db.execute(query, parameters).fetchnumpy().values()]


@contextmanager
def transaction(db: Connection) -> Iterator[None]:
    db.execute("BEGIN")
    try:
        yield
    except BaseException:
        with suppress(duckdb.Error):  # a full disk takes the database down, transaction and all
            db.execute("ROLLBACK")
        raise
    db.execute("COMMIT")
