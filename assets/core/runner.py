"""Running one asset: write, check and commit, or leave everything as it was."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cache
from importlib import metadata

from earspan.assets.core import freshness, kept_rows
from earspan.assets.core.asset import Asset, declared
from earspan.assets.core.build import Build
from earspan.assets.core.lineage import one_space, with_lineage
from earspan.errors import EarspanError
from earspan.quality import gate, results, sql_rules
from earspan.quality.results import Result
from earspan.sources.staged_views import expose
from earspan.sql.schema import Table
from earspan.store import status, writing
from earspan.store.database import Connection, transaction
from earspan.store.memory import give_back_freed_memory
from earspan.store.spans import EVERYTHING, UNDATED_DAY, Span, in_spans
from earspan.store.status import Partition, Status


@dataclass(frozen=True)
class Outcome:
    results: list[Result]
    rebuilt: bool

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if result.stops_run]

    def why_failed(self, asset: Asset) -> str:
        broken = (f"- {r.table_name}, rule '{r.rule}': {r.message}" for r in self.failures)
        return "\n".join([f"{asset.name} failed its checks, and was left as it was.", *broken])


class _ChecksFailed(Exception):
    pass


def run_asset(asset: Asset, build: Build, run_id: str) -> Outcome:
    db = build.db
    if missing := freshness.unbuilt(asset.reads, build):
        raise EarspanError(
            f"{asset.name} needs {', '.join(missing)}, not built yet. Launch it with its upstream "
            "assets, or run everything once."
        )
    one_space(asset, build)
    before = results.stored(db, asset.tables)
    is_fresh = freshness.is_fresh(asset, build) and not (build.refit and asset.in_fit)
    if is_fresh and (standing := _rules_that_stand(before, build)):
        found = [*standing, *_suites(asset, build, before, wrote=False)]
        if len(found) != len(before) or not all(result.run_id for result in found):
            with transaction(db):
                results.store(db, asset.tables, found, run_id)
        _confirm(asset, build)
        return Outcome(found, rebuilt=False)
    give_back_freed_memory(db, build.project)
    try:
        with transaction(db):
            recipes = freshness.recipes(asset, build)
            kept_rows.set_aside(asset, build)
            handed = _ready_to_write(asset, build, recipes)
            asset.write(handed)
            found = _checked_with_kept_rows(asset, handed)
            outcome = Outcome([*found, *_suites(asset, handed, before, wrote=True)], rebuilt=True)
            if outcome.failures:
                raise _ChecksFailed
            rows = [_as_written(table, handed, recipes, run_id) for table in asset.tables]
            status.write(db, rows := with_lineage(rows, asset, build))
            results.store(db, asset.tables, outcome.results, run_id)
            _drop_temporary_tables(db)
        build.status.update((row.table_name, row) for row in rows)
    except _ChecksFailed:
        with transaction(db):
            results.store(db, asset.tables, outcome.results, run_id)
    return outcome


def _rules_that_stand(before: Sequence[Result], build: Build) -> list[Result]:
    """The results of SQL rules, unless they are of rows that were then rolled back."""
    rules = [result for result in before if not result.suite_digest]
    if not any(result.stops_run for result in before):
        return rules
    are_of_these_rows = all(own.run_id == build.status[own.table_name].run_id for own in rules)
    return rules if are_of_these_rows and not any(own.stops_run for own in rules) else []


def _suites(asset: Asset, build: Build, before: Sequence[Result], wrote: bool) -> Iterator[Result]:
    for table in asset.tables:
        written = _rows_of(table, build.spans) if wrote else None
        yield from gate.run_suites(build.db, build.project, table, written, before)


def _ready_to_write(asset: Asset, build: Build, recipes: Mapping[date, str]) -> Build:
    if asset.may_read and not freshness.is_fresh(asset.may_read, build):
        writing.create(build.db, *asset.may_read.tables, temporary=True)
    changed = freshness.changed_tables(asset, build)
    build = replace(build.handed_to(asset), changed=changed)
    if asset.inputs:
        expose(build.db, build.staging, asset.inputs)
    if not asset.grain:
        if not asset.keeps_rows:
            writing.create(build.db, *asset.tables)
        return replace(build, spans=[asset.covers(build)])
    if not asset.applies(build):
        for table in asset.tables:
            status.write_partitions(build.db, table, {})
    stored = {day: p.recipe for day, p in status.read_partitions(build.db, asset.tables[0]).items()}
    if freshness.unbuilt(asset.names, build):
        stored = dict.fromkeys(stored, "")
    days = sorted(day for day in {*recipes, *stored} if recipes.get(day) != stored.get(day))
    if asset.grain == "day":
        window = _window(asset, build)
        spans = [Span.of("day", d) for d in days if d == UNDATED_DAY or window.holds(d)]
        return replace(build, spans=spans, window=window)
    spans = [Span.of(asset.grain, day) for day in days]
    for table in asset.tables:
        if stored.keys() <= {*days}:  # also for a table whose columns have changed
            writing.create(build.db, table)
        build.db.execute(f"DELETE {_rows_of(table, spans)}")
    return replace(build, spans=spans)


def _window(asset: Asset, build: Build) -> Span:
    """Days that were loaded under other settings, or were lost, cannot stay beside new ones."""
    row, now = build.status.get(asset.name), declared(asset.settings, build.values)
    are_alike = row is None or now.items() <= (row.settings or {}).items()
    return build.window if are_alike and build.staging.allows_a_range else EVERYTHING


def _rows_of(table: Table, spans: Sequence[Span]) -> str:
    condition = in_spans(table.partitioned_by[1], spans) if table.partitioned_by else "true"
    return f"FROM main.{table.name} WHERE {condition}"


def _checked_with_kept_rows(asset: Asset, build: Build) -> list[Result]:
    """Only the rows that were just read can add up to what their files hold."""
    of_new_rows = _checked(asset, build)
    if not kept_rows.carry_over(asset, build):
        return of_new_rows
    both = zip(of_new_rows, _checked(asset, build), strict=True)
    return [new if new.check_name == "conservation" else whole for new, whole in both]


def _checked(asset: Asset, build: Build) -> list[Result]:
    """Of a partitioned table, rules see the rows that were just written."""
    rows = {"events": f"FROM earspan_store.events WHERE {in_spans('played_on', build.spans)}"}
    if asset.grain:
        rows |= {table.name: _rows_of(table, build.spans) for table in asset.tables}
    return [result for table in asset.tables for result in sql_rules.check(build.db, table, rows)]


def _as_written(table: Table, build: Build, recipes: Mapping[date, str], run_id: str) -> Status:
    db, rows, last_day = build.db, _rows_of(table, build.spans), None
    writing.comment(db, table, build.settings.simulated)
    if table.partitioned_by:
        parts = status.read_partitions(db, table)
        written = status.summed_up(db, rows, table.partitioned_by[1])
        for day, _ in build.spans:
            parts.pop(day, None)
            if day in recipes:
                parts[day] = written.get(day, Partition())._replace(recipe=recipes[day])
        status.write_partitions(db, table, parts)
        recipes = {day: part.recipe for day, part in parts.items()}
        last_day = max((d for d in parts if d != UNDATED_DAY and parts[d].row_count), default=None)
    else:
        parts = status.summed_up(db, rows)
    total, recipe = Partition.total(parts.values()), freshness.whole(recipes)
    made = (total.row_count, datetime.now(UTC), run_id, total.digest, recipe)
    return Status(table.name, True, *made, last_event_on=last_day, version=_release())


def _confirm(asset: Asset, build: Build) -> None:
    """A skipped asset's tables are what it would write now, so they take today's lineage."""
    rows = [build.status[name] for name in asset.names]
    keeps_that_of_the_fit = asset.in_fit and asset.triggers and rows[0].tables_read
    if not keeps_that_of_the_fit and (confirmed := with_lineage(rows, asset, build)) != rows:
        with transaction(build.db):
            status.write(build.db, confirmed)
        build.status.update((row.table_name, row) for row in confirmed)


def _drop_temporary_tables(db: Connection) -> None:
    for (name,) in db.execute("SELECT table_name FROM duckdb_tables() WHERE temporary").fetchall():
        db.execute(f"DROP TABLE temp.{name}")


@cache
def _release() -> str:
    return metadata.version("earspan")
