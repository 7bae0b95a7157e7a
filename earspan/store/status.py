"""How fresh each table and partition is, and what made it."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from typing import Any, NamedTuple, Self

from earspan.sql.schema import Table
from earspan.sql.store.bookkeeping import CHECK_TABLES, TABLE_STATUS
from earspan.sql.store.tables import PARTITIONS
from earspan.store import writing
from earspan.store.database import Connection, identifier, literal, records, transaction
from earspan.store.spans import UNDATED_DAY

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


class Partition(NamedTuple):
    row_count: int = 0
    row_hashes: int = 0
    recipe: str = ""

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        counts = [part[:2] for part in parts]
        return cls(sum(rows for rows, _ in counts), sum(hashes for _, hashes in counts))

    @property
    def digest(self) -> str:
        """Identifies the rows, in whatever order they are stored."""
        return hashlib.md5(f"{self.row_count}:{self.row_hashes or ''}".encode()).hexdigest()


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
    names = ", ".join(literal(row.table_name) for row in rows)
    db.execute(f"DELETE FROM table_status WHERE table_name IN ({names})")
    writing.append_records(db, TABLE_STATUS, map(vars, rows))


def summed_up(db: Connection, rows: str, by: str = "NULL::DATE") -> dict[date, Partition]:
    """The rows of a query, by an expression that gives a day."""
    query = f"SELECT {by}, count(*), sum(hash(hash(*COLUMNS(*)))) FROM ({rows}) GROUP BY 1"
    return {day or UNDATED_DAY: Partition(*own) for day, *own in db.execute(query).fetchall()}


def read_partitions(db: Connection, table: Table) -> dict[date, Partition]:
    query = f"SELECT * EXCLUDE (table_name) FROM {PARTITIONS.name} WHERE table_name = ?"
    return {day: Partition(*own) for day, *own in db.execute(query, [table.name]).fetchall()}


def write_partitions(db: Connection, table: Table, partitions: Mapping[date, Partition]) -> None:
    db.execute(f"DELETE FROM {PARTITIONS.name} WHERE table_name = ?", [table.name])
    rows = (
        {"table_name": table.name, "first_day": day, **own._asdict()}
        for day, own in partitions.items()
    )
    writing.append_records(db, PARTITIONS, rows)


def remove_tables(db: Connection, names: Iterable[str]) -> None:
    """Those that no asset builds now, which would fall behind unseen."""
    for name in names:
        with transaction(db):
            db.execute(f"DROP TABLE IF EXISTS main.{identifier(name)}")
            for table in (TABLE_STATUS, PARTITIONS, *CHECK_TABLES):
                db.execute(f"DELETE FROM {table.name} WHERE table_name = ?", [name])
