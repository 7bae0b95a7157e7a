"""The rows of `table_status`: how fresh each table is, and what made it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from datetime import date, datetime
from typing import Any

from earspan.assets.watching import Uses
from earspan.sql.database import Connection, records

_JSON = ("tables_read", "settings", "depends_on")


@dataclass(frozen=True)
class Status:
    """One row. TABLE_STATUS says what each field means."""

    table_name: str
    is_current: bool
    row_count: int
    built_at: datetime
    run_id: str
    digest: str
    recipe: str | None
    why_behind: str | None = None
    last_event_on: date | None = None
    inputs: list[str] | None = None
    tables_read: dict[str, str] | None = None
    settings: dict[str, Any] | None = None
    seed: int | None = None
    version: str | None = None
    embedding_space: str | None = None
    depends_on: dict[str, list[str]] | None = None

    @property
    def uses(self) -> Uses:
        return Uses(**self.depends_on or {})


def read(db: Connection) -> dict[str, Status]:
    rows = records(
        db, f"SELECT {', '.join(field.name for field in fields(Status))} FROM table_status"
    )
    return {
        row["table_name"]: Status(**row | {name: json.loads(row[name] or "null") for name in _JSON})
        for row in rows
    }


def write(db: Connection, rows: Sequence[Status]) -> None:
    """In place of the earlier rows of the same tables."""
    names = [row.table_name for row in rows]
    db.execute("DELETE FROM table_status WHERE list_contains(?::VARCHAR[], table_name)", [names])
    for row in map(asdict, rows):
        row |= {name: json.dumps(row[name]) for name in _JSON if row[name] is not None}
        db.execute(
            f"INSERT INTO table_status ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
            [*row.values()],
        )
