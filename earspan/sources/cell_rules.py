"""The rules that make each input's columns. A row's outcome is the fault of the first it fails."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, reduce

import pyarrow as pa
import pyarrow.compute as pc

from earspan.sources.distinct import Distinct, repeated
from earspan.sources.inputs import INPUTS, LOOKUP
from earspan.sql import files
from earspan.store.database import Connection, literal, new_session

_TYPES = {"vector": pa.list_(pa.float64())} | {
    name: pa.timestamp("us", "UTC") for input in INPUTS.values() for name in input.times
}


@dataclass(frozen=True)
class Rule:
    """A query in `staging/` from a row of `cells` to staged columns, and perhaps a `fault`."""

    query: str
    reads: tuple[str, ...]
    # The fault where its one column comes out null.
    if_null: str | None = None


def _own(column: str) -> Rule:
    return Rule(column, (column,))


def _text(column: str, if_null: str | None = None) -> Rule:
    return Rule("text", (column,), if_null)


_USER = _own("user_id")
_ITEM = Rule("item_id", ("item_id", "artist", "title"))
_PERIOD = Rule("period", ("started_at", "ended_at"))
_LENGTH = Rule("ms_played", ("ms_played", "seconds_played"))
_PLAY = (_own("played_at"), _own("plays"), _LENGTH, _own("skipped"), _own("context"))
_EVENT = (_own("event_type"), _own("event_id"))
_TAG = (_own("tag_key"), _text("tag", "empty_tag"), _own("strength"))

RULES = {
    "events": (*_EVENT, _USER, _ITEM, _text("artist"), _text("title"), *_PLAY),
    "item_tags": (_ITEM, _text("artist"), *_TAG),
    "artist_tags": (_text("artist", "missing_artist"), *_TAG),
    "items": (_ITEM, _text("title"), _text("artist"), _own("attributes")),
    "artists": (_text("artist", "missing_artist"), _own("attributes")),
    "playlists": (_text("playlist_id", "missing_playlist"), _ITEM, _own("position")),
    "item_vectors": (_ITEM, _own("vector")),
    "users": (_USER, _own("attributes")),
    "subscriptions": (_USER, _own("plan"), _PERIOD),
    "assignments": (
        _text("experiment", "missing_experiment"),
        _USER,
        _text("arm", "missing_arm"),
        _PERIOD,
    ),
    "recommendations": (_text("ranker", "missing_ranker"), _USER, _ITEM, _own("rank")),
    LOOKUP: (),
}


@cache
def _database_of(process_id: int) -> Connection:
    """With macros that all its cursors see. A forked process would lack its parent's threads."""
    db = new_session()
    db.execute((files.macros("names") + files.macros("parsing")).replace("TEMP MACRO", "MACRO"))
    return db


def new_cursor(timezone: str) -> Connection:
    """Each has its own zone and variables."""
    db = _database_of(os.getpid()).cursor()
    db.execute(f"SET SESSION TimeZone = {literal(timezone)}; SET enable_progress_bar = false")
    return db


def results_by_row(
    db: Connection, rule: Rule, cells: Mapping[str, Distinct], count: int
) -> dict[str, pa.Array]:
    given = [cells[name] for name in rule.reads if name in cells]
    if not given:
        results = _without_cells(rule)
        return {name: repeated(results[name][0], count) for name in results.column_names}
    distinct = reduce(Distinct.beside, given)
    results = _apply(db, rule, distinct.values)
    return {name: distinct.spread(results[name]) for name in results.column_names}


@cache
def _without_cells(rule: Rule) -> pa.Table:
    return _apply(new_cursor("UTC"), rule, pa.table({"nothing": [None]}).select([]))


def _apply(db: Connection, rule: Rule, values: pa.Table) -> pa.Table:
    """A row of results for each row of values, with no `fault` if none has one."""
    for name in set(rule.reads) - set(values.column_names):
        values = values.append_column(name, pa.nulls(len(values), _TYPES.get(name, pa.string())))
    results = run_query(db, rule.query, values)
    if rule.if_null and results[0].null_count:
        return results.append_column("fault", pc.if_else(results[0].is_null(), rule.if_null, None))
    if "fault" in results.column_names and results["fault"].null_count == len(results):
        results = results.drop_columns("fault")
    return results.cast(pa.schema((f.name, _TYPES.get(f.name, f.type)) for f in results.schema))


def run_query(db: Connection, name: str, cells: pa.Table) -> pa.Table:
    db.register("cells", cells)
    return db.sql(files.query(f"staging/{name}")).to_arrow_table()
