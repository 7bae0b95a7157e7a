"""Replacing the stored events of some days. Only the months of those days are written."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from pathlib import Path

from earspan.sql import files
from earspan.sql.store.tables import DICTIONARIES, EVENTS, SCHEMA
from earspan.store import sorting, writing
from earspan.store.database import Connection, literal, read_parquet, scalar
from earspan.store.spans import Span, by_month, in_spans
from earspan.store.workers import Workers

# Opens a worker's own session, in which the arriving events are only those of these days.
Session = Callable[[list[Span]], AbstractContextManager[Connection]]


def replace_days(
    db: Connection,
    days: Collection[Span],
    arriving: str,
    workers: Workers,
    session: Session | None = None,
) -> None:
    """`arriving` is a query for their events: the columns of interactions, and their source."""
    by_months = by_month(days)
    months = in_spans("played_on", by_months)
    staying = f"FROM {EVENTS.name} WHERE {months} AND {in_spans('played_on', days)} IS NOT TRUE"
    with workers.folder() as folder:
        if session and workers.address and len(by_months) > 1:
            filed = [*_by_workers(db, [*by_months.values()], arriving, workers, session, folder)]
        else:
            for name in DICTIONARIES:
                _add_new(db, name, arriving)
            filed = _filed(db, _numbered(arriving), folder)
        filed += _filed(db, files.query("store/indexed", stored=staying), folder)
        db.execute(f"DELETE FROM {EVENTS.name} WHERE {months}")
        for events in sorting.in_order(filed, workers):
            writing.append(db, EVENTS, events)
    for name in DICTIONARIES:
        _recount(db, name)
    db.execute(f"CREATE OR REPLACE VIEW interactions AS {files.query('ingest/interactions')}")


def _numbered(arriving: str) -> str:
    filed = f"SELECT new.*, file_number FROM ({arriving}) AS new JOIN {SCHEMA}.files USING (file)"
    return files.query("store/numbered", chosen=filed)


def _filed(db: Connection, numbered: str, folder: Path) -> list[sorting.Filed]:
    users = scalar(db, f"SELECT count(*) FROM {DICTIONARIES['user'].name}")
    rows = db.sql(files.query("store/to_sort", numbered=numbered))
    return [*sorting.filed(rows.to_arrow_reader(sorting.ROWS_AT_A_TIME), users, folder)]


def _by_workers(
    db: Connection,
    months: list[list[Span]],
    arriving: str,
    workers: Workers,
    session: Session,
    folder: Path,
) -> Iterator[sorting.Filed]:
    """They list each month's ids, and then number its events by copies of the dictionaries."""
    list_ids = partial(_list_ids, session, arriving, folder)
    listed = [*workers.map((list_ids, days) for days in months)]
    for name, table in DICTIONARIES.items():
        _add_new(db, name, f"FROM {read_parquet(own[name] for own in listed)}")
        _save(db, f"FROM {table.name}", folder / name)
    number = partial(_number, session, arriving, folder)
    return chain.from_iterable(workers.map((number, days) for days in months))


def _list_ids(session: Session, arriving: str, folder: Path, days: list[Span]) -> dict[str, Path]:
    listed = {name: folder / f"{name}-{days[0].first}" for name in DICTIONARIES}
    with session(days) as db:
        for name, table in DICTIONARIES.items():
            _save(db, f"SELECT DISTINCT {', '.join(table.key)} FROM ({arriving})", listed[name])
    return listed


def _number(session: Session, arriving: str, folder: Path, days: list[Span]) -> list[sorting.Filed]:
    with session(days) as db:
        db.execute(f"CREATE SCHEMA {SCHEMA}")
        for name, table in DICTIONARIES.items():
            db.execute(f"CREATE VIEW {table.name} AS FROM {read_parquet([folder / name])}")
        return _filed(db, _numbered(arriving), folder)


def _save(db: Connection, rows: str, file: Path) -> None:
    db.execute(f"COPY ({rows}) TO {literal(str(file))} (FORMAT parquet)")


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


def _recount(db: Connection, name: str) -> None:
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
