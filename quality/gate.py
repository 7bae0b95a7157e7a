"""Checking a table, and keeping the results where users can query them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from earspan.quality.expectations import validate
from earspan.quality.profile import offenders, profile
from earspan.quality.rules import is_blocking
from earspan.sql import writing
from earspan.sql.database import Connection, records
from earspan.sql.schema import Table
from earspan.sql.tables.bookkeeping import CHECK_FAILURES, CHECK_RESULTS, CHECK_TABLES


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


def check(db: Connection, table: Table) -> list[Result]:
    observations = profile(db, table)
    return [
        Result(
            table.name,
            seen.rule.check,
            seen.rule.name,
            passed,
            is_blocking(seen.rule),
            seen.value,
            f"{seen.in_words()}." + (f" {seen.note}" if seen.note and not passed else ""),
            () if passed else offenders(db, table, seen.rule),
        )
        for seen, passed in zip(observations, validate(table.name, observations), strict=True)
    ]


def store(db: Connection, results: Sequence[Result], run_id: str) -> None:
    """In place of the earlier results for the same tables."""
    checked = sorted({result.table_name for result in results})
    for table in CHECK_TABLES:
        db.execute(f"DELETE FROM {table.name} WHERE list_contains(?, table_name)", [checked])
    rows = pd.DataFrame(map(vars, results)).assign(run_id=run_id, checked_at=datetime.now(UTC))
    writing.append(db, CHECK_RESULTS, rows.drop(columns="offenders"))
    if any(result.offenders for result in results):
        kept = rows.explode("offenders").dropna(subset="offenders")
        writing.append(db, CHECK_FAILURES, kept.rename(columns={"offenders": "offender"}))


def stored(db: Connection, *tables: Table) -> list[Result]:
    query = """
        SELECT * EXCLUDE (checked_at, run_id) FROM check_results
        WHERE list_contains(?, table_name)"""
    return [Result(**row) for row in records(db, query, [table.name for table in tables])]
