"""Running one step: write, check and commit, or leave everything as it was."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import duckdb

from earspan.assets.step import Build, Step
from earspan.errors import EarspanError
from earspan.fingerprint import code_fingerprint, fingerprint
from earspan.quality import gate
from earspan.sources.staged_views import expose
from earspan.sql import writing
from earspan.sql.database import Connection, one_row, scalar, set_variables
from earspan.sql.schema import Table

NO_PART_OF_A_RECIPE: dict[str, Any] = {
    **dict.fromkeys(("sources", "memory_limit", "partitions", "cluster", "refresh"), True),
    "rankers": {"enabled"},
}


@dataclass(frozen=True)
class Outcome:
    results: list[gate.Result]
    rebuilt: bool

    @property
    def failures(self) -> list[gate.Result]:
        return [result for result in self.results if result.stops_run]


class _ChecksFailed(Exception):
    pass


def run_step(step: Step, build: Build, run_id: str) -> Outcome:
    db = build.db
    if missing := sorted(step.reads - build.digests(*step.reads).keys()):
        raise EarspanError(
            f"{step.name} needs {', '.join(missing)}, not built yet. Launch it with its upstream "
            "assets, or run everything once."
        )
    recipe = _recipe(step, build)
    if _was_built_from(step, db, recipe) and not (build.refit and step.in_fit):
        stored = [result for table in step.tables for result in gate.stored(db, table)]
        if stored and not any(result.stops_run for result in stored):
            return Outcome(stored, rebuilt=False)

    set_variables(db, window_first=build.window.first, window_last=build.window.last)
    if step.inputs:
        expose(db, build.staging, step.inputs)
    try:
        with _transaction(db):
            if not _optional_digests(step, build):
                for table in (table for other in step.may_read for table in other.tables):
                    writing.create(db, table, temporary=True)
            step.write(build)
            outcome = Outcome([r for t in step.tables for r in gate.check(db, t)], rebuilt=True)
            if outcome.failures:
                raise _ChecksFailed
            whole = step.is_whole is None or step.is_whole(build)
            for table in step.tables:
                writing.comment(db, table, build.settings.simulated)
                _record(db, table, recipe if whole else None, run_id)
            gate.store(db, outcome.results, run_id)
    except _ChecksFailed:
        gate.store(db, outcome.results, run_id)
    return outcome


def mark_tables_behind(steps: Iterable[Step], build: Build) -> set[str]:
    """Set `table_status.is_current`. `steps` come upstream first."""
    behind: set[str] = set()
    for step in steps:
        try:
            current = behind.isdisjoint(step.reads) and _was_built_from(
                step, build.db, _recipe(step, build)
            )
        except EarspanError:  # its files are gone or unreadable
            current = False
        if not current:
            behind |= {table.name for table in step.tables}
    build.db.execute(
        "UPDATE table_status SET is_current = NOT list_contains(?::VARCHAR[], table_name)",
        [sorted(behind)],
    )
    return behind


def _recipe(step: Step, build: Build) -> str:
    if step.triggers:
        shapes = [[(column.name, column.type) for column in table.columns] for table in step.tables]
        return fingerprint(shapes, build.settings.simulated, step.triggers(build))
    return fingerprint(
        code_fingerprint(),
        build.settings.model_dump(exclude=NO_PART_OF_A_RECIPE),
        any(source.borrow for source in build.settings.sources),
        build.staging.parts(step.inputs),
        build.digests(*step.reads) | _optional_digests(step, build),
    )


def _optional_digests(step: Step, build: Build) -> dict[str, str]:
    """Of the optional tables that the step may read. Empty if any is missing or behind."""
    if all(_was_built_from(other, build.db, _recipe(other, build)) for other in step.may_read):
        return build.digests(*(table.name for other in step.may_read for table in other.tables))
    return {}


def _was_built_from(step: Step, db: Connection, recipe: str) -> bool:
    names = [table.name for table in step.tables]
    query = "SELECT count(*) FROM table_status WHERE list_contains(?, table_name) AND recipe = ?"
    return bool(scalar(db, query, names, recipe) == len(names))


def _record(db: Connection, table: Table, recipe: str | None, run_id: str) -> None:
    rows, digest = one_row(db, f"SELECT count(*), {writing.digest_of(table)} FROM {table.name}")
    db.execute("DELETE FROM table_status WHERE table_name = ?", [table.name])
    db.execute(
        "INSERT INTO table_status (table_name, is_current, row_count, built_at, run_id, digest, "
        "recipe) VALUES (?, true, ?, ?, ?, ?, ?)",
        [table.name, rows, datetime.now(UTC), run_id, digest, recipe],
    )


@contextmanager
def _transaction(db: Connection) -> Iterator[None]:
    db.execute("BEGIN")
    try:
        yield
        for (name,) in db.execute(
            "SELECT table_name FROM duckdb_tables() WHERE temporary"
        ).fetchall():
            db.execute(f"DROP TABLE temp.{name}")
    except BaseException as error:
        db.execute("ROLLBACK")
        if isinstance(error, duckdb.OutOfMemoryException):
            raise EarspanError(
                "DuckDB ran out of memory. Raise the setting memory_limit."
            ) from None
        raise
    db.execute("COMMIT")
