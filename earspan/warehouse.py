"""Reading a project's published tables."""

from pathlib import Path

import duckdb

from earspan.errors import EarspanError
from earspan.project import Project
from earspan.store.database import new_session
from earspan.store.format_version import attach_known, why_unopened


def connect(folder: str | Path) -> duckdb.DuckDBPyConnection:
    """Open a project's warehouse read-only, in the project's time zone.

    The connection never blocks a run, and keeps seeing the tables as they were when it opened.
    """
    project = Project.open(folder)
    if not project.warehouse.exists():
        raise EarspanError(f"{folder} has no results yet. Run `earspan run {folder}` first.")
    db = new_session(project.settings.timezone)
    # Attached, since duckdb.connect(path) would hand back this process's older snapshot.
    try:
        attach_known(db, project.warehouse, "warehouse")
    except duckdb.Error as error:
        raise why_unopened(project.warehouse, error) from None
    db.execute("USE warehouse")
    return db
