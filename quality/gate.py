"""Checking a table, and keeping the results where users can query them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from earspan.quality.expectations import validate
from earspan.quality.profile import offenders, profile
from earspan.quality.rules import is_blocking
from earspan.sql.schema import Table
from earspan.sql.store.bookkeeping import CHECK_FAILURES, CHECK_RESULTS, CHECK_TABLES
from earspan.store import writing
from earspan.store.database import Connection, literal


@dataclass(frozen=True)
class Result:
    """Only `offenders` holds listening data; the rest may go to Dagster."""

    table_name: str
    check_name: str
    rule: str
    passed: bool
    blocking: bool
    observed: int | None
    message: str
    offenders: Sequence[str] = ()

    @property
    def stops_run(self) -> bool:
        return self.blocking and not self.passed


def check(db: Connection, table: Table, rows: Mapping[str, str]) -> list[Result]:
    observations = profile(db, table, rows)
    return [
        Result(
            table.name,
            seen.rule.check,
            seen.rule.name,
            passed,
            is_blocking(seen.rule),
            seen.value,
            f"{seen.in_words()}." + (f" {seen.note}" if seen.note and not passed else ""),
            () if passed else offenders(db, table, seen.rule, rows),
        )
        for seen, passed in zip(observations, validate(table.name, observations), strict=True)
    ]


def store(db: Connection, results: Sequence[Result], run_id: str) -> None:
    """In place of the earlier results for the same tables."""
    checked = _names({result.table_name for result in results})
    for table in CHECK_TABLES:
        db.execute(f"DELETE FROM {table.name} WHERE table_name IN {checked}")
    of_run = {"run_id": run_id, "checked_at": datetime.now(UTC)}
    rows = [vars(result) | of_run for result in results]
    writing.append_records(db, CHECK_RESULTS, rows)
    kept = [
        row | {"offender": json.loads(offender)}
        for row, result in zip(rows, results, strict=True)
        for offender in result.offenders
    ]
    if kept:
        writing.append_records(db, CHECK_FAILURES, kept)


def stored(db: Connection, *tables: Table) -> list[Result]:
    query = "SELECT * EXCLUDE (checked_at, run_id) FROM check_results WHERE table_name IN"
    rows = db.execute(f"{query} {_names(table.name for table in tables)}").fetchall()
    return [Result(*row) for row in rows]


def _names(names: Iterable[str]) -> str:
    return f"({', '.join([*map(literal, names), 'NULL'])})"
