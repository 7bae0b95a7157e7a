"""Removing from a project's files all that may hold a listener whom its settings list as erased.

The hash in earspan.toml is written first and all of this follows from it, so any run can finish
an erasure that was cut short.
"""

import shutil
from pathlib import Path

from earspan.errors import EarspanError
from earspan.fingerprint import fingerprint
from earspan.project import Project
from earspan.sql import files
from earspan.sql.store.tables import DICTIONARIES, EVENTS, SET_ASIDE
from earspan.store.database import (
    Connection,
    identifier,
    records,
    scalar,
    set_variables,
)
from earspan.store.publish import rewrite_warehouse

# All else in .earspan goes, so that no cache can be overlooked.
WITHOUT_LISTENERS = ("dagster", "running", "scratch", "*.lock", "vega-*", "days.json")
# Free text that may quote an id. The next run writes it again.
QUOTING = {"rejected_rows": "content", "table_status": "settings"}
EMPTIED = ("check_failures", "exclusions", "report", "fit")
BOOKKEEPING_KEPT = ("table_status", "earspan_format")


def finish_erasure(project: Project) -> None:
    """Call it under the project's lock, with the working database closed."""
    erased = project.settings.erased
    if Project.open(project.root).settings.erased != erased:
        raise EarspanError("A listener was erased while this run waited its turn. Run again.")
    if not is_erasure_pending(project):
        return
    for path in project.state.iterdir():
        if not any(map(path.match, WITHOUT_LISTENERS)):
            _remove(path)
    for page in project.report.parent.glob(f"*{project.report.name}*"):
        page.unlink()
    if project.warehouse.exists():
        rewrite_warehouse(project, lambda db, ours: _strike_out(project, db, ours))
    project.keep(project.state / "erased", fingerprint(erased).encode())


def is_erasure_pending(project: Project) -> bool:
    erased, done = project.settings.erased, project.state / "erased"
    return bool(erased.users) and not (done.exists() and done.read_text() == fingerprint(erased))


def tables_with_users(db: Connection, among: set[str]) -> list[str]:
    """In the database in use."""
    query = """
        SELECT table_name FROM duckdb_columns()
        WHERE database_name = current_database() AND schema_name = 'main'
            AND column_name = 'user_id'"""
    return [row["table_name"] for row in records(db, query) if row["table_name"] in among]


def _strike_out(project: Project, db: Connection, ours: set[str]) -> None:
    """So that the id is gone even if the run that follows fails."""
    erased = project.settings.erased
    set_variables(db, erased_salt=erased.salt, erased_users=list(erased.users))
    db.execute(files.macros("erasure"))
    had_events = "interactions" in ours
    if EVENTS.name in ours:
        theirs = f"FROM {DICTIONARIES['user'].name} WHERE is_erased(user_id)"
        db.execute(f"DELETE FROM {EVENTS.name} WHERE user_number IN (SELECT user_number {theirs})")
        db.execute(f"DELETE {theirs}")
        ours = ours - {"interactions"}  # a view of those
    if SET_ASIDE.name in ours:
        db.execute(f"DELETE FROM {SET_ASIDE.name} WHERE is_erased(user_id)")
    for table in tables_with_users(db, ours):
        db.execute(f"DELETE FROM {identifier(table)} WHERE is_erased(user_id)")
    # With nobody left, every total and item name was theirs alone.
    was_last = had_events and not scalar(db, "SELECT count(*) FROM interactions")
    for table in ours.difference(BOOKKEEPING_KEPT) if was_last else ours.intersection(EMPTIED):
        db.execute(f"DELETE FROM {'.'.join(map(identifier, table.split('.')))}")
    for table, column in QUOTING.items():
        if table in ours and column in db.table(table).columns:
            db.execute(f"UPDATE {table} SET {column} = NULL")
    if "table_status" in ours:
        db.execute("UPDATE table_status SET is_current = false, recipe = NULL")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
