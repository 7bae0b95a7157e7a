"""Replacing the stored events of some days. Only the months of those days are written."""

from collections.abc import Collection

from earspan.sql import files
from earspan.sql.store.tables import DICTIONARIES, EVENTS
from earspan.store import numbering, sorting, writing
from earspan.store.database import Connection
from earspan.store.spans import Span, by_month, in_spans
from earspan.store.workers import Workers


def replace_days(
    db: Connection,
    days: Collection[Span],
    arriving: str,
    workers: Workers,
    session: numbering.Session | None = None,
) -> None:
    """`arriving` is a query for their events: the columns of interactions, and their source."""
    months = by_month(days)
    in_months = in_spans("played_on", months)
    staying = f"FROM {EVENTS.name} WHERE {in_months} AND {in_spans('played_on', days)} IS NOT TRUE"
    with workers.folder() as folder:
        if session and workers.address and len(months) > 1:
            filed = numbering.OnWorkers(session, arriving, folder).run(db, months.values(), workers)
        else:
            filed = numbering.here(db, arriving, folder)
        filed += numbering.filed(db, files.query("store/indexed", stored=staying), folder)
        db.execute(f"DELETE FROM {EVENTS.name} WHERE {in_months}")
        for events in sorting.in_order(filed, workers):
            writing.append(db, EVENTS, events)
    for name in DICTIONARIES:
        numbering.recount(db, name)
    db.execute(f"CREATE OR REPLACE VIEW interactions AS {files.query('ingest/interactions')}")
