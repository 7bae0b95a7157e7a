"""Replacing `warehouse.duckdb` in one step, keeping whatever users made in it."""

import os
import shutil
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

import duckdb

from earspan.errors import EarspanError
from earspan.project import Project
from earspan.sql import files
from earspan.sql.store.bookkeeping import BOOKKEEPING, CHECK_TABLES
from earspan.sql.store.tables import SCHEMA, STORED
from earspan.store import status, writing
from earspan.store.copying import copy_objects
from earspan.store.database import Connection, attach, identifier, new_session, records, scalar
from earspan.store.format_version import attach_known, is_held_by_a_writer, why_unopened
from earspan.store.memory import limit_memory
from earspan.store.published_macros import create_macros, our_macros

SECONDS_TO_WAIT_FOR_WRITER = 10
# The size and time of a database, and of its log if it has one.
Version = list[tuple[int, int]]


def publish_tables(project: Project, working: Connection, declared: Collection[str]) -> None:
    """`declared` names the tables that a full run builds."""

    theirs: set[str] = set()

    def assemble(new: Path) -> None:
        nonlocal theirs
        ours, theirs = _published_objects(project)
        built = {name for name, row in status.read(working).items() if row.digest}
        if ours.intersection(declared) - built:
            raise EarspanError(
                f"{project.warehouse} has tables that {project.state} has lost, so it was not "
                "replaced. Run everything once."
            )
        working.execute("CHECKPOINT working")
        shutil.copyfile(project.working_database, new)
        with new_session() as db:
            attach(db, new, "warehouse")
            db.execute("USE warehouse")
            create_macros(db, built)
        if theirs:
            _carry_users_objects(project, new, ours, theirs)

    version = _replace_warehouse(project, assemble)
    project.keep(_stamp(project), b"" if theirs else repr(version).encode())
    project.dropping.unlink(missing_ok=True)


def is_untouched(project: Project) -> bool:
    """Whether the warehouse is as it was published, with nothing of its users' in it."""
    stamp = _stamp(project)
    return stamp.exists() and stamp.read_text("utf-8") == repr(_version(project.warehouse))


def _stamp(project: Project) -> Path:
    return project.state / "published"


def publish_check_results(project: Project, working: Connection) -> None:
    """After a failed run: the old tables as they were, with the new check results."""

    def assemble(new: Path) -> None:
        if project.warehouse.exists():
            copy_database(project.warehouse, new)
        with new_session() as db:
            attach(db, new, "warehouse")
            db.execute("USE warehouse")
            for table in CHECK_TABLES:
                writing.create(db, table)
                writing.comment(db, table)
                writing.append(db, table, working.execute(f"FROM {table.name}").fetchdf())

    _replace_warehouse(project, assemble)


def rewrite_warehouse(project: Project, change: Callable[[Connection, set[str]], None]) -> None:
    """Change Earspan's tables, whose names `change` is given, and copy all rows to a new file.

    In a file that is changed in place, deleted rows stay in the free blocks.
    """

    def assemble(new: Path) -> None:
        ours, _ = _published_objects(project)
        copy = project.scratch / "changed.duckdb"
        copy_database(project.warehouse, copy)
        with new_session() as db:
            limit_memory(db, project)
            attach(db, copy, "changed")
            attach(db, new, "warehouse")
            db.execute("USE changed")
            change(db, ours & objects(db, "changed"))
            copy_objects(db, "changed", "warehouse")
        _remove(copy)

    _replace_warehouse(project, assemble)


def _replace_warehouse(project: Project, assemble: Callable[[Path], None]) -> Version:
    deadline = time.monotonic() + SECONDS_TO_WAIT_FOR_WRITER
    while not (version := _try_to_replace(project, assemble)):
        if time.monotonic() > deadline:
            raise EarspanError(
                f"Another program has {project.warehouse} open for writing. Close it, or open the "
                "file read-only, and run again. The results are kept, so that run will be quick."
            )
        time.sleep(0.25)
    return version


def _try_to_replace(project: Project, assemble: Callable[[Path], None]) -> Version:
    """The new file's version, or none if a client was in the way."""
    old, new = project.warehouse, project.scratch / "new.duckdb"
    try:
        _remove(new)
        with new_session() as probe:
            if not _hold_for_reading(probe, old):
                return []
        _take_in_log(old)
        before = _version(old)
        assemble(new)
        with new.open("rb+") as file:
            os.fsync(file.fileno())
        with new_session() as guard:
            # Holding the old file keeps a writer from slipping in between this test and the swap.
            if not _hold_for_reading(guard, old) or _version(old) != before:
                return []
            if old.exists():
                shutil.copymode(old, new)
            else:
                project.protect(new)
            # Its contents are in the new file, which would refuse to open beside it.
            _log_of(old).unlink(missing_ok=True)
            version = _version(new)
            new.replace(old)
        return version
    finally:
        _remove(new)


def _hold_for_reading(db: Connection, file: Path) -> bool:
    """False if a client has the file open for writing."""
    try:
        if file.exists():
            attach_known(db, file, "published")
    except duckdb.Error as error:
        if is_held_by_a_writer(error):
            return False
        raise why_unopened(file, error) from None
    return True


def _take_in_log(database: Path) -> None:
    """Move a crashed client's last changes into the file, where a kill at the swap spares them."""
    if not (log := _log_of(database)).exists():
        return
    if not database.exists():
        raise EarspanError(
            f"{log} is there without its database, and may hold changes that you made. Move it "
            "to where the database went, or delete it, and run again."
        )
    # An open reader prevents this, and must not hold up the run. The new file gets them anyway.
    with suppress(duckdb.Error), new_session() as db:
        attach(db, database, "published")
        db.execute("CHECKPOINT published")


def _published_objects(project: Project) -> tuple[set[str], set[str]]:
    """Earspan's tables in the warehouse, and whatever users made there."""
    if not project.warehouse.exists():
        return set(), set()
    with new_session() as db:
        attach(db, project.warehouse, "published", read_only=True)
        present = objects(db, "published")
        ours = {table.name for table in (*BOOKKEEPING, *STORED)}
        if "table_status" in present:
            built = db.execute("SELECT table_name FROM published.table_status").fetchall()
            ours |= {name for (name,) in built}
        macros = {f"macro {name}" for name in our_macros(db, "published")}
    return ours, present - ours - macros - {f"schema {SCHEMA}"}


def _carry_users_objects(project: Project, new: Path, ours: set[str], theirs: set[str]) -> None:
    copy = project.scratch / "theirs.duckdb"
    # DuckDB copies only whole databases, but then with their keys, macros, types and comments.
    try:
        copy_database(project.warehouse, copy)
        with new_session() as db:
            limit_memory(db, project)
            attach(db, copy, "theirs")
            attach(db, new, "warehouse")
            if clashes := theirs & objects(db, "warehouse"):
                raise EarspanError(
                    f"Your {', '.join(sorted(clashes))} in {project.warehouse} has the name of one "
                    "of Earspan's own. Rename it and run again; nothing was replaced."
                )
            views = "SELECT view_name FROM duckdb_views() WHERE database_name = 'theirs'"
            for name in ours - {table.name for table in STORED}:
                kind = (
                    "VIEW"
                    if scalar(db, f"SELECT ? IN ({views} AND schema_name = 'main')", name)
                    else "TABLE"
                )
                db.execute(f"DROP {kind} IF EXISTS theirs.main.{identifier(name)}")
            for table in STORED:
                db.execute(f"DROP TABLE IF EXISTS theirs.{table.name}")
            db.execute(f"DROP SCHEMA IF EXISTS theirs.{SCHEMA}")
            for name in our_macros(db, "theirs"):
                db.execute(f"DROP MACRO TABLE theirs.main.{identifier(name)}")
            db.execute("USE warehouse")  # where their macros will find our tables and macros
            copy_objects(db, "theirs", "warehouse")
    finally:
        _remove(copy)


def objects(db: Connection, database: str) -> set[str]:
    return {row["name"] for row in records(db, files.query("store/catalog_objects"), database)}


def _log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")


def _version(database: Path) -> Version:
    stats = [file.stat() for file in (database, _log_of(database)) if file.exists()]
    return [(stat.st_size, stat.st_mtime_ns) for stat in stats]


def copy_database(source: Path, target: Path) -> None:
    _remove(target)
    shutil.copyfile(source, target)
    if _log_of(source).exists():
        shutil.copyfile(_log_of(source), _log_of(target))


def _remove(database: Path) -> None:
    database.unlink(missing_ok=True)
    _log_of(database).unlink(missing_ok=True)
