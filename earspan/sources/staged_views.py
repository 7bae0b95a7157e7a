"""Staged rows as views to query, with the user's exclusions applied."""

from collections.abc import Collection
from functools import cache

import pyarrow as pa

from earspan.files import replacing
from earspan.settings import Reading
from earspan.sources.cleaning import Cleaner
from earspan.sources.inputs import INPUTS
from earspan.sources.manifest import Outcome, Staged, sharing_days
from earspan.sources.staging import Staging
from earspan.sql import files
from earspan.store.batches import in_batches
from earspan.store.database import Connection, literal, read_parquet, scalar, set_variables

# Excluding an artist's events takes the items, which say whose they are.
EVENTS = ("events", "items")
NO_OVERLAPS = """
    SELECT hash(file) AS file_hash, position, true AS is_copy, context, skipped, artist, title
    FROM staged_read_events LIMIT 0"""
NO_EXCLUSIONS = "SELECT *, false AS is_copy, NULL::VARCHAR AS excluded_as FROM staged_read_events"
_OUTCOMES = pa.schema(zip(Outcome._fields, [pa.string()] * 3 + [pa.int64()] * 2, strict=True))
LEAVES_OUT = """
    SELECT EXISTS (FROM staged_overlaps) OR len(getvariable('exclude_users')) > 0
        OR len(getvariable('exclude_artists')) > 0 OR len(getvariable('exclude_items')) > 0"""


def expose(db: Connection, staging: Staging, inputs: Collection[str]) -> None:
    """Make these views for each input, and `staged_rows` of every row's outcome.

    - `staged_<input>`: the project's own kept rows.
    - `staged_borrowed_<input>`: those of borrowed sources.
    - `staged_all_events`: also the dropped and excluded events.
    - `staged_outcomes`: `staged_rows`, counted.
    """
    everything = staging.parts(inputs)

    def view(name: str, query: str) -> None:
        db.execute(f"CREATE OR REPLACE TEMP VIEW staged_{name} AS {query}")

    def scan(name: str, parts: list[Staged]) -> str:
        if not parts:
            db.register(f"no_{name}", _no_rows(name))
            return f"no_{name}"
        return read_parquet([staging.folder / part.cache for part in parts])

    outcomes, leaves_out = [], False
    for name in sorted(inputs, key=lambda name: name == "events"):  # its view needs the items
        parts = [part for part in everything if part.input == name]
        own = scan(name, [part for part in parts if not part.borrowed])
        counted = scan(name, [part for part in parts if part.in_ledger])
        if name == "events":
            view("read_events", f"FROM {own}")
            view("overlaps", _overlaps(db, staging, parts))
            if leaves_out := scalar(db, LEAVES_OUT):
                db.register("kept_artists", staging.kept_artists)
            view("all_events", files.query("staging/exclusions") if leaves_out else NO_EXCLUSIONS)
            own = counted = "staged_all_events"
        view(name, f"FROM {own} WHERE outcome = 'kept'")
        if INPUTS[name].can_be_borrowed:
            borrowed = scan(name, [part for part in parts if part.borrowed])
            view(f"borrowed_{name}", f"FROM {borrowed} WHERE outcome = 'kept'")
        outcomes.append(f"SELECT file, input, position, outcome, content FROM {counted}")
    view("rows", " UNION ALL ".join(outcomes))
    if leaves_out:
        view("outcomes", files.query("ingest/outcomes", staged="FROM staged_rows"))
    else:
        counts = [own._asdict() for part in everything if part.in_ledger for own in part.outcomes]
        db.register("manifest_outcomes", pa.Table.from_pylist(counts, _OUTCOMES))
        view("outcomes", "FROM manifest_outcomes")
    set_variables(db, rows_read=sum(part.rows_read for part in everything if part.in_ledger))


def _overlaps(db: Connection, staging: Staging, parts: list[Staged]) -> str:
    """Sought once for each set of files, since it takes a pass over all their events."""
    if not (caches := [staging.folder / part.cache for part in sharing_days(parts)]):
        return NO_OVERLAPS
    if not (found := staging.overlaps_file(parts)).exists():
        repeated = files.query("staging/repeated", read_events=f"FROM {read_parquet(caches)}")
        in_batches(db, "overlapping", "staging/overlaps", repeated)
        with replacing(found) as unfinished:
            db.execute(f"COPY overlapping TO {literal(str(unfinished))} (FORMAT parquet)")
        db.execute("DROP TABLE overlapping")
    return f"FROM {read_parquet([found])}"


@cache
def _no_rows(input_name: str) -> pa.Table:
    return Cleaner(input_name, Reading(timezone="UTC")).empty()
