"""Giving numbers to the ids of arriving events, and filing the events to be sorted."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from earspan.sql import files
from earspan.sql.store.tables import DICTIONARIES, EVENTS, SCHEMA
from earspan.store import sorting, writing
from earspan.store.database import Connection, literal, read_parquet, scalar
from earspan.store.sorting import Filed
from earspan.store.spans import Span
from earspan.store.workers import Workers

# Opens a session of its own, in which the arriving events are only those of these days. It raises
# UnseenError on a worker that cannot see them.
Session = Callable[[list[Span]], AbstractContextManager[Connection]]


class UnseenError(Exception):
    pass


def here(db: Connection, arriving: str, folder: Path) -> list[Filed]:
    for name in DICTIONARIES:
        _add_new(db, name, arriving)
    return filed(db, _numbered(arriving), folder)


@dataclass(frozen=True)
class OnWorkers:
    """They list each month's ids, and then number its events by copies of the dictionaries."""

    session: Session
    arriving: str
    folder: Path

    def run(self, db: Connection, months: Collection[list[Span]], workers: Workers) -> list[Filed]:
        listed = [*workers.map((self._list_ids, days) for days in months)]
        if not all(listed):
            return here(db, self.arriving, self.folder)
        for name, table in DICTIONARIES.items():
            _add_new(db, name, f"FROM {read_parquet(own[name] for own in listed)}")
            _save(db, f"FROM {table.name}", self.folder / name)
        found = zip(months, workers.map((self._number_if_seen, d) for d in months), strict=True)
        return [batch for days, own in found for batch in own or self._number(days)]

    def _list_ids(self, days: list[Span]) -> dict[str, Path]:
        listed = {}
        with suppress(UnseenError), self.session(days) as db:
            for name, table in DICTIONARIES.items():
                listed[name] = self.folder / f"{name}-{days[0].first}"
                ids = f"SELECT DISTINCT {', '.join(table.key)} FROM ({self.arriving})"
                _save(db, ids, listed[name])
        return listed

    def _number_if_seen(self, days: list[Span]) -> list[Filed]:
        with suppress(UnseenError):
            return self._number(days)
        return []

    def _number(self, days: list[Span]) -> list[Filed]:
        with self.session(days) as db:
            db.execute(f"CREATE SCHEMA {SCHEMA}")
            for name, table in DICTIONARIES.items():
                db.execute(f"CREATE VIEW {table.name} AS FROM {read_parquet([self.folder / name])}")
            return filed(db, _numbered(self.arriving), self.folder)


def _save(db: Connection, rows: str, file: Path) -> None:
    db.execute(f"COPY ({rows}) TO {literal(str(file))} (FORMAT parquet)")


def _numbered(arriving: str) -> str:
    in_files = f"SELECT new.*, file_number FROM ({arriving}) new JOIN {SCHEMA}.files USING (file)"
    return files.query("store/numbered", chosen=in_files)


def filed(db: Connection, numbered: str, folder: Path) -> list[Filed]:
    users = scalar(db, f"SELECT count(*) FROM {DICTIONARIES['user'].name}")
    rows = db.sql(files.query("store/to_sort", numbered=numbered))
    return [*sorting.filed(rows.to_arrow_reader(sorting.ROWS_AT_A_TIME), users, folder)]


def _add_new(db: Connection, name: str, arriving: str) -> None:
    table, key = DICTIONARIES[name].name, ", ".join(DICTIONARIES[name].key)
    _rewrite(
        db,
        name,
        f"""SELECT {name}_number, {key}, events, plays FROM {table}
        UNION ALL
        SELECT (SELECT coalesce(max({name}_number), 0) FROM {table}) + row_number() OVER
            (ORDER BY {key}), {key}, 0, 0
        FROM (SELECT DISTINCT {key} FROM ({arriving}) EXCEPT SELECT {key} FROM {table})""",
        key,
    )


def recount(db: Connection, name: str) -> None:
    """An id with no events left goes too."""
    totals = f"SELECT {name}_number, count(*) AS events, sum(plays) AS plays FROM {EVENTS.name}"
    names = f"SELECT * EXCLUDE (events, plays) FROM {DICTIONARIES[name].name}"
    rows = f"FROM ({names}) JOIN ({totals} GROUP BY 1) USING ({name}_number)"
    _rewrite(db, name, rows, f"{name}_index")


def _rewrite(db: Connection, name: str, rows: str, order: str) -> None:
    table = DICTIONARIES[name]
    index = f"row_number() OVER (ORDER BY {order}) - 1"
    columns = ", ".join(
        f"({index if c.name == f'{name}_index' else c.name})::{c.type} AS {c.name}"
        for c in table.columns
    )
    db.execute(f"CREATE OR REPLACE TABLE {table.name} AS SELECT {columns} FROM ({rows})")
    writing.comment(db, table)
