"""Staged rows become the ledger, the stored events and the other cleaned inputs."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import partial

import pandas as pd

from earspan.assets.core.asset import LOADING, Asset, asset, sql_asset
from earspan.assets.core.build import Build
from earspan.assets.core.freshness import unbuilt
from earspan.project import Project
from earspan.sources.inputs import INPUTS
from earspan.sources.staged_views import EVENTS, expose
from earspan.sources.staging import Staging
from earspan.sql import files
from earspan.sql.answers.overview import FLAGGED_USERS
from earspan.sql.channels.tables import CONTEXTS
from earspan.sql.ingest import tables
from earspan.sql.ingest.accounts import SUBSCRIPTIONS, USER_ATTRIBUTES
from earspan.sql.ingest.tables import EXCLUSIONS, INGEST_LEDGER, REJECTED_ROWS, SOURCE_NOTES
from earspan.sql.schema import Table
from earspan.sql.store.tables import SET_ASIDE
from earspan.store import loading, numbering
from earspan.store.database import Connection, literal, new_session, scalar
from earspan.store.memory import limit_memory
from earspan.store.spans import Span, by_month, in_spans
from earspan.store.workers import Workers
from earspan.store.working import expose_settings

_OF_EVENTS = (*LOADING, "streams.min_seconds", "exclude")
AFTER_THE_LEDGER = (INGEST_LEDGER.name,)


@asset(
    *(INGEST_LEDGER, REJECTED_ROWS, EXCLUSIONS, SOURCE_NOTES),
    inputs=tuple(INPUTS),
    settings=_OF_EVENTS,
    data_version=lambda _: "checked",  # a new file leaves the other days as they are
)
def ingest_ledger(build: Build) -> None:
    for table in (INGEST_LEDGER, REJECTED_ROWS, EXCLUSIONS):
        build.append(table, files.query(f"ingest/{table.name}"))
    notes = {note for part in build.staging.parts(INPUTS) for note in part.notes.items()}
    if users := scalar(
        build.db, f"SELECT count(DISTINCT user_id) FROM ({tables.CONFLICTING_USERS})"
    ):
        note = f"Users with two values for an attribute, which is left unknown for them: {users:,}."
        notes.add(("conflicting_users", note))
    build.append(SOURCE_NOTES, pd.DataFrame(sorted(notes), columns=["topic", "note"]))


def _want(db: Connection, days: Sequence[Span] | None) -> None:
    """Make the view `staged_wanted`: the events of these days, or all."""
    wanted = "FROM staged_events"
    if days is not None:
        # Bounds on the bare column let DuckDB skip most files unread.
        near = [Span(own[0].first, own[-1].end).widened() for own in by_month(days).values()]
        wanted += f" WHERE {in_spans('played_at', near)} AND {in_spans('day_of(played_at)', days)}"
    db.execute(f"CREATE OR REPLACE TEMP VIEW staged_wanted AS {wanted}")


@contextmanager
def _session(project: Project, staging: Staging, days: Sequence[Span]) -> Iterator[Connection]:
    if not all(os.access(staging.folder / own.cache, os.R_OK) for own in staging.parts(EVENTS)):
        raise numbering.UnseenError
    with Workers.of(project).folder() as spill, new_session(project.settings.timezone) as db:
        limit_memory(db, project)
        db.execute(f"SET threads = 1; SET temp_directory = {literal(str(spill))}")
        expose_settings(db, project.settings)
        expose(db, staging, EVENTS)
        _want(db, days)
        yield db


def _files_by_day(build: Build) -> dict[date, object]:
    by_day = defaultdict(list)
    for part in build.staging.parts(["events"]):
        for day in part.days:
            by_day[day].append(part.digest)
    items = build.staging.version(["items"] if build.settings.exclude.artists else [])
    common = interactions.version(build.values), items
    return {day: (common, digests) for day, digests in by_day.items()}


@asset(
    tables.INTERACTIONS,
    inputs=EVENTS,
    settings=(*_OF_EVENTS, "channels"),
    after=AFTER_THE_LEDGER,
    triggers=_files_by_day,
)
def interactions(build: Build) -> None:
    are_all = _files_by_day(build).keys() <= {span.first for span in build.spans}
    _want(build.db, None if are_all else build.spans)
    session = partial(_session, build.project, build.staging.portable())
    arriving = files.query("ingest/arriving")
    loading.replace_days(build.db, build.spans, arriving, build.workers, session)
    days = "true" if unbuilt(["interactions"], build) else in_spans("played_on", build.spans)
    build.db.execute(f"DELETE FROM {SET_ASIDE.name} WHERE {days}")
    left_out = "FROM staged_all_events WHERE excluded_as IS NOT NULL OR is_copy"
    dated = f"SELECT *, day_of(played_at) AS played_on {left_out}"
    build.append(SET_ASIDE, f"FROM ({dated}) WHERE {days}")


@asset(
    *(USER_ATTRIBUTES, SUBSCRIPTIONS),
    inputs=("users", "subscriptions"),
    settings=(*LOADING, "comparisons.cut_by", "outcomes.adjust_for"),
    after=AFTER_THE_LEDGER,
)
def user_attributes(build: Build) -> None:
    cells = files.query("ingest/user_cells")
    build.append(USER_ATTRIBUTES, files.query("ingest/user_attributes", user_cells=cells))
    build.append(SUBSCRIPTIONS, files.query("ingest/subscriptions"))


def from_files(
    table: Table, query: str, *inputs: str, settings: tuple[str, ...] = LOADING
) -> Asset:
    return sql_asset(table, query, inputs=inputs, settings=settings, after=AFTER_THE_LEDGER)


@asset(
    *(tables.ITEMS, tables.SOURCE_ATTRIBUTES),
    inputs=(*EVENTS, "artists"),
    settings=_OF_EVENTS,
    after=AFTER_THE_LEDGER,
)
def items(build: Build) -> None:
    for table in items.tables:
        build.append(table, files.query(f"ingest/{table.name}"))


source_tags = from_files(
    tables.SOURCE_TAGS, "ingest/source_tags", "item_tags", "artist_tags", "items"
)
item_vectors = from_files(tables.ITEM_VECTORS, "ingest/item_vectors", "item_vectors", "items")
playlists = from_files(tables.PLAYLISTS, "ingest/playlists", "playlists")

ASSETS = (
    *(ingest_ledger, items, interactions, source_tags, item_vectors, user_attributes, playlists),
    sql_asset(CONTEXTS, "ingest/contexts"),
    sql_asset(FLAGGED_USERS, "ingest/flagged_users"),
)
