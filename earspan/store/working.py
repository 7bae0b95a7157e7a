"""The private database that runs write to. Open it only while holding the project's lock.

So that a project's tables are on disk once, it is removed when the warehouse holds all of it, and
made again from the warehouse.
"""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from earspan.files import replacing
from earspan.project import Project
from earspan.settings import Settings
from earspan.sql import files
from earspan.sql.schema import Table
from earspan.sql.store.bookkeeping import BOOKKEEPING, CHECK_TABLES
from earspan.sql.store.tables import EVENTS, SCHEMA, STORED
from earspan.store import format_1, publish, status, writing
from earspan.store.database import Connection, attach, identifier, new_session, scalar
from earspan.store.erasure import finish_erasure
from earspan.store.format_version import DATABASE_FORMAT, refuse_newer, why_unopened
from earspan.store.memory import limit_memory
from earspan.store.status import Partition


def make_ready(project: Project) -> None:
    """What must come before anything is read or written. Call it under the project's lock."""
    refuse_newer(project)
    project.upgrade_settings()
    finish_erasure(project)


@contextmanager
def open_working_database(project: Project, tables: Iterable[Table] = ()) -> Iterator[Connection]:
    """`tables` are the declared ones, for their comments."""
    make_ready(project)
    if project.dropping.exists() and project.settings.refresh.missing_files != "drop":
        # A run that was stopped may have unloaded rows whose only copy is the warehouse.
        for file in project.state.glob(f"{project.working_database.name}*"):
            file.unlink()
        project.dropping.unlink()
    if project.warehouse.exists() and not project.working_database.exists():
        with replacing(project.working_database, by_way_of=project.scratch) as new:
            _restore(project, new, tables)
    with _opened(project, project.working_database) as db:
        yield db


def remove_if_published(project: Project) -> None:
    """Call it after a run whose last act was to publish, with the database closed."""
    if publish.is_untouched(project):
        project.working_database.unlink()


def prepare(db: Connection) -> None:
    """Make the database in use ready for assets."""
    db.execute(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}")
    for table in (*BOOKKEEPING, *STORED):
        writing.ensure(db, table)
    if scalar(db, "SELECT max(format_version) FROM earspan_format") != DATABASE_FORMAT:
        own = scalar(db, "SELECT current_database()")
        format_1.take_over(db, identifier(own), publish.objects(db, own))
        db.execute("DROP TABLE IF EXISTS interactions")
        _mark_lost(db, "interactions")
        db.execute(
            f"DELETE FROM earspan_format; INSERT INTO earspan_format VALUES ({DATABASE_FORMAT})"
        )
    db.execute(files.macros("names") + files.macros("listening"))


def variables(settings: Settings) -> dict[str, object]:
    """Each setting by its dotted key. With `_` for the dot, it is a variable in SQL."""
    found: dict[str, object] = {"borrows": any(source.borrow for source in settings.sources)}
    for name, value in settings.model_dump(mode="json", exclude={"sources", "columns"}).items():
        inner = value if isinstance(value, dict) else None
        found |= {f"{name}.{key}": own for key, own in inner.items()} if inner else {name: value}
    return found


def expose_settings(db: Connection, settings: Settings) -> None:
    """All of them, and the rules that use them, for a session that runs no asset."""
    set_settings(db, variables(settings))
    db.execute(files.macros("names") + files.macros("listening"))


def set_settings(db: Connection, values: Mapping[str, object]) -> None:
    for key, value in values.items():
        db.execute(f"SET VARIABLE {key.replace('.', '_')} = ?", [value])


@contextmanager
def _opened(project: Project, file: Path) -> Iterator[Connection]:
    with new_session(project.settings.timezone) as db:
        limit_memory(db, project)
        attach(db, file, "working")
        db.execute("USE working; BEGIN")
        prepare(db)
        db.execute("COMMIT")
        yield db


def _restore(project: Project, new: Path, tables: Iterable[Table]) -> None:
    if publish.is_untouched(project):
        shutil.copyfile(project.warehouse, new)
        if publish.is_untouched(project):
            return
        new.unlink()
    copy = project.scratch / "published.duckdb"  # a client may have the warehouse itself locked
    publish.copy_database(project.warehouse, copy)
    with _opened(project, new) as db:
        try:
            attach(db, copy, "published")
        except duckdb.Error as error:
            raise why_unopened(project.warehouse, error) from None
        _copy_our_tables(db)
        for table in tables:
            with suppress(duckdb.CatalogException, duckdb.BinderException):  # an earlier release's
                writing.comment(db, table, project.settings.simulated)


def _copy_our_tables(db: Connection) -> None:
    """From a warehouse that someone may have changed. A table that is not as built is left out."""
    present = publish.objects(db, "published")
    for name in ("table_status", *(table.name for table in (*CHECK_TABLES, *STORED))):
        if name in present:
            db.execute(f"INSERT INTO {name} BY NAME FROM published.{name}")
    if EVENTS.name not in present:
        format_1.take_over(db, "published", present)
    for name, row in status.read(db).items():
        table = identifier(name)
        if name == "interactions":
            db.execute(f"CREATE VIEW {table} AS {files.query('ingest/interactions')}")
        elif name in present:
            db.execute(f"CREATE TABLE {table} AS FROM published.main.{table}")
        found = status.summed_up(db, f"FROM {table}").values() if name in present else None
        if found is None or Partition.total(found).digest != row.digest:
            _mark_lost(db, name)


def _mark_lost(db: Connection, name: str) -> None:
    """It counts as not built. Its row stays, so that the published table is known as ours."""
    lost = "digest = '', recipe = NULL, settings = NULL"
    db.execute(f"UPDATE table_status SET {lost} WHERE table_name = ?", [name])
    if name != "interactions":  # whose days say what to replace, and whose files may be gone
        db.execute(f"DELETE FROM {SCHEMA}.partitions WHERE table_name = ?", [name])
