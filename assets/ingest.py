"""Staged rows become the ledger and the cleaned inputs."""

import pandas as pd

from earspan.assets.step import Build, Step, Window, sql_step
from earspan.sources.inputs import INPUTS
from earspan.sources.staged_views import EVENTS
from earspan.sql import files, writing
from earspan.sql.database import scalar
from earspan.sql.tables import ingest as tables
from earspan.sql.tables.ingest import (
    EXCLUSIONS,
    INGEST_LEDGER,
    INTERACTIONS,
    REJECTED_ROWS,
    SOURCE_NOTES,
)


def _write_ledger(build: Build) -> None:
    for table in (INGEST_LEDGER, REJECTED_ROWS, EXCLUSIONS):
        build.replace(table, files.query(table.name))
    notes = {note for part in build.staging.parts(INPUTS) for note in part.notes.items()}
    build.replace(SOURCE_NOTES, pd.DataFrame(sorted(notes), columns=["topic", "note"]))


def _load_window(build: Build) -> None:
    writing.ensure(build.db, INTERACTIONS)
    if build.window == Window():
        writing.create(build.db, INTERACTIONS)  # quicker than deleting every row
    # Not by played_on, which is in the old zone if the setting has changed.
    build.db.execute("DELETE FROM interactions WHERE in_window(day_of(played_at))")
    rows = f"FROM ({files.query('interactions')}) WHERE in_window(played_on)"
    writing.append(build.db, INTERACTIONS, rows)


def _matches_files(build: Build) -> bool:
    if build.window == Window():
        return True
    digest = f"SELECT {writing.digest_of(INTERACTIONS)} FROM"
    loaded = scalar(build.db, f"{digest} interactions")
    return bool(loaded == scalar(build.db, f"{digest} ({files.query('interactions')})"))


_LEDGER = (INGEST_LEDGER.name,)
GROUPS = {
    "ingest": (
        Step(
            (INGEST_LEDGER, REJECTED_ROWS, EXCLUSIONS, SOURCE_NOTES),
            _write_ledger,
            inputs=tuple(INPUTS),
        ),
        Step((INTERACTIONS,), _load_window, inputs=EVENTS, after=_LEDGER, is_whole=_matches_files),
        sql_step(tables.ITEMS, inputs=EVENTS, after=_LEDGER),
        sql_step(tables.SOURCE_TAGS, inputs=("item_tags", "items"), after=_LEDGER),
        sql_step(tables.PLAYLISTS, inputs=("playlists",), after=_LEDGER),
        sql_step(tables.ITEM_VECTORS, inputs=("item_vectors", "items"), after=_LEDGER),
    )
}
