"""Running one step: write, check and commit, or leave everything as it was."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from importlib import metadata

import duckdb

from earspan.assets import status
from earspan.assets.lineage import one_space, with_lineage
from earspan.assets.recipes import Recipes
from earspan.assets.status import Status
from earspan.assets.step import Build, Step
from earspan.assets.watching import Uses, watch
from earspan.errors import EarspanError
from earspan.fingerprint import fingerprint
from earspan.quality import gate
from earspan.sources.staged_views import expose
from earspan.sql import writing
from earspan.sql.database import Connection, one_row, set_variables
from earspan.sql.schema import Table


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
    db, recipes = build.db, Recipes(build)
    if missing := sorted(step.reads - recipes.built.keys()):
        raise EarspanError(
            f"{step.name} needs {', '.join(missing)}, not built yet. Launch it with its upstream "
            "assets, or run everything once."
        )
    one_space(step, recipes)
    build.staging.parts(step.inputs)  # before the watch: staged rows have recipes of their own
    if recipes.still_holds(step) and not (build.refit and step.in_fit):
        stored = gate.stored(db, *step.tables)
        if stored and not any(result.stops_run for result in stored):
            _confirm(step, build, recipes)
            return Outcome(stored, rebuilt=False)

    set_variables(db, window_first=build.window.first, window_last=build.window.last)
    try:
        with _transaction(db):
            if not recipes.sees_optional(step):
                for table in (table for other in step.may_read for table in other.tables):
                    writing.create(db, table, temporary=True)
            with watch(build) as (watched, uses):
                if step.inputs:
                    expose(db, build.staging, step.inputs)
                step.write(watched)
                outcome = Outcome([r for t in step.tables for r in gate.check(db, t)], rebuilt=True)
                if outcome.failures:
                    raise _ChecksFailed
                whole = step.is_whole is None or step.is_whole(watched)
            uses = _triggering(step, build) or uses
            recipe = recipes.of(step, uses) if whole else None
            rows = [_as_written(build, table, recipe, run_id) for table in step.tables]
            status.write(db, with_lineage(rows, step, build, recipes, uses))
            gate.store(db, outcome.results, run_id)
    except _ChecksFailed:
        with _transaction(db):
            gate.store(db, outcome.results, run_id)
    return outcome


def mark_tables_behind(steps: Iterable[Step], build: Build) -> set[str]:
    """Set `table_status.is_current` and `why_behind`. `steps` come upstream first."""
    recipes, changed = Recipes(build), []
    behind: set[str] = set()
    for step in steps:
        rows = [recipes.built[table.name] for table in step.tables if table.name in recipes.built]
        reason = _why_behind(step, rows[0], recipes, behind) if rows else None
        if reason or not (rows or step.optional):
            behind |= {table.name for table in step.tables}
        marked = (replace(row, is_current=not reason, why_behind=reason) for row in rows)
        changed += [row for row in marked if row not in rows]
    if changed:
        with _transaction(build.db):
            status.write(build.db, changed)
    return behind


def _why_behind(step: Step, row: Status, recipes: Recipes, behind: set[str]) -> str | None:
    try:
        if not recipes.still_holds(step):
            return recipes.what_changed(step, row)
    except EarspanError:
        return "Its files are gone, unreadable or still being written."
    waiting = sorted(behind.intersection(recipes.tables_read_by(step)))
    return f"Behind: {', '.join(waiting)}." if waiting else None


def _confirm(step: Step, build: Build, recipes: Recipes) -> None:
    """A skipped step's tables are what it would write now, so they take today's lineage."""
    rows = [recipes.built[table.name] for table in step.tables]
    # Not so a step with triggers, unless an earlier release recorded none.
    if step.triggers and rows[0].depends_on:
        return
    confirmed = with_lineage(rows, step, build, recipes, _triggering(step, build) or rows[0].uses)
    if step.triggers:
        confirmed = [replace(row, last_event_on=None, tables_read=None) for row in confirmed]
    if confirmed != rows:
        with _transaction(build.db):
            status.write(build.db, confirmed)


def _triggering(step: Step, build: Build) -> Uses | None:
    """What a step's triggers use, if it has any."""
    if step.triggers is None:
        return None
    with watch(build) as (watched, uses):
        fingerprint(step.triggers(watched))
    return uses


def _as_written(build: Build, table: Table, recipe: str | None, run_id: str) -> Status:
    db = build.db
    writing.comment(db, table, build.settings.simulated)
    rows, digest = one_row(db, f"SELECT count(*), {writing.digest_of(table)} FROM {table.name}")
    return Status(
        table.name, True, rows, datetime.now(UTC), run_id, digest, recipe, version=_release()
    )


@cache
def _release() -> str:
    return metadata.version("earspan")


@contextmanager
def _transaction(db: Connection) -> Iterator[None]:
    db.execute("BEGIN")
    try:
        yield
        for (name,) in db.execute(
            "SELECT table_name FROM duckdb_tables() WHERE temporary"
        ).fetchall():
            db.execute(f"DROP TABLE temp.{name}")
    except BaseException:
        with suppress(duckdb.Error):  # a full disk takes the database down, transaction and all
            db.execute("ROLLBACK")
        raise
    db.execute("COMMIT")
