"""The format of the warehouse and the working database. A file that states none is in format 1."""

from contextlib import suppress
from pathlib import Path

import duckdb

from earspan.errors import EarspanError
from earspan.project import Project
from earspan.store.database import Connection, attach, new_session, scalar

DATABASE_FORMAT = 2


def attach_known(db: Connection, file: Path, name: str) -> None:
    """Attach a database read-only, unless a newer Earspan wrote it."""
    attach(db, file, name, read_only=True)
    with suppress(duckdb.CatalogException):
        version = scalar(db, f"SELECT max(format_version) FROM {name}.main.earspan_format") or 1
        if version > DATABASE_FORMAT:
            db.close()
            raise EarspanError(
                f"{file} is from a newer Earspan (format {version}), and was left as it is. "
                "Upgrade Earspan."
            )


def is_held_by_a_writer(error: duckdb.Error) -> bool:
    return "Could not set lock" in str(error) or "file handle conflict" in str(error)


def why_unopened(file: Path, error: duckdb.Error) -> EarspanError:
    if is_held_by_a_writer(error):
        return EarspanError(
            f"Another program has {file} open for writing. Close it, or have it open the file "
            "read-only."
        )
    return EarspanError(
        f"{file} cannot be opened ({error}). Move it away, and run again to get a new one."
    )


def refuse_newer(project: Project) -> None:
    """Before anything is written. Call it under the project's lock."""
    for file in filter(Path.exists, (project.warehouse, project.working_database)):
        # Whoever opens a busy or damaged file in earnest says so, and asks its format again.
        with suppress(duckdb.Error), new_session() as db:
            attach_known(db, file, "stored")
