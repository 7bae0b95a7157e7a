"""Replacing the stored events of some days. Only the months of those days are written."""

from collections.abc import Collection

from earspan.sql import files
from earspan.sql.store.tables import DICTIONARIES, EVENTS
from earspan.store import sorting, writing
from earspan.store.database import Connection, scalar
from earspan.store.spans import Span, in_spans, periods
from earspan.store.workers import Workers


def replace_days(db: Connection, days: Collection[Span], arriving: str, workers: Workers) -> None:
    """`arriving` is a query for their events: the columns of interactions, and their source."""
    months = in_spans("played_on", periods("month", (day.first for day in days)))
    staying = f"FROM {EVENTS.name} WHERE {months} AND {in_spans('played_on', days)} IS NOT TRUE"
    for name in DICTIONARIES:
        _add_new(db, name, arriving)
    numbered = files.query("store/numbered", chosen=arriving)
    rows = files.query("store/month_rows", numbered=numbered, staying=staying)
    users = scalar(db, f"SELECT count(*) FROM {DICTIONARIES['user'].name}")
    with workers.folder() as folder:
        batches = db.sql(rows).to_arrow_reader(sorting.ROWS_AT_A_TIME)
        filed = [*sorting.filed(batches, users, folder / "filed")]
        db.execute(f"DELETE FROM {EVENTS.name} WHERE {months}")
        for events in sorting.in_order(filed, workers):
            writing.append(db, EVENTS, events)
    for name in DICTIONARIES:
        _recount(db, name)
    db.execute(f"CREATE OR REPLACE VIEW interactions AS {files.query('ingest/interactions')}")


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
