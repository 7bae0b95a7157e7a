"""The result of each check, kept where users can query it."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any

from earspan.sql.schema import Table
from earspan.sql.store.bookkeeping import CHECK_FAILURES, CHECK_RESULTS
from earspan.store import writing
from earspan.store.database import Connection, literal

OFFENDERS_KEPT = 20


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
    suite_digest: str | None = None
    # Of a result that was stored.
    run_id: str | None = None
    offenders: Sequence[str] = ()

    @property
    def stops_run(self) -> bool:
        return self.blocking and not self.passed


def offending(count: int) -> str:
    return f"{count:,} offending row{'' if count == 1 else 's'}"


def store(
    db: Connection,
    tables: Iterable[Table],
    results: Iterable[Result],
    run_id: str,
) -> None:
    """These become all the results of these tables. Those that were stored stay as they are."""
    results = [*results]
    kept = [f"{own.table_name} {own.rule}" for own in results if own.run_id]
    others = f"table_name IN {_list(t.name for t in tables)} AND table_name || ' ' || rule"
    for table in (CHECK_RESULTS, CHECK_FAILURES):
        db.execute(f"DELETE FROM {table.name} WHERE {others} NOT IN {_list(kept)}")
    of_run = {"run_id": run_id, "checked_at": datetime.now(UTC)}
    rows: list[dict[str, Any]] = [vars(own) | of_run for own in results if not own.run_id]
    writing.append_records(db, CHECK_RESULTS, rows)
    if found := [row | {"offender": json.loads(own)} for row in rows for own in row["offenders"]]:
        writing.append_records(db, CHECK_FAILURES, found)


def stored(db: Connection, tables: Collection[Table]) -> list[Result]:
    columns = ", ".join(field.name for field in fields(Result)[:-1])
    query = f"SELECT {columns} FROM check_results WHERE table_name IN"
    return [
        Result(*row) for row in db.execute(f"{query} {_list(t.name for t in tables)}").fetchall()
    ]


def _list(texts: Iterable[str]) -> str:
    return f"({', '.join(map(literal, ['', *texts]))})"
