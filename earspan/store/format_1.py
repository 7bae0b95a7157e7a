"""Bringing along a database of format 1, whose events are a table of text with no file names."""

from earspan.sql.store.tables import EARLIER_RELEASE, SET_ASIDE, SOURCES
from earspan.store.database import Connection, literal, scalar


def take_over(db: Connection, database: str, tables: set[str]) -> None:
    """Its events are set aside until a run has looked for them in the files."""
    if "interactions" in tables:
        # Only Yambda has such a note. Elsewhere a play counted 0 if it was too short.
        noted = f"SELECT EXISTS (FROM {database}.source_notes WHERE topic = 'streams')"
        own_rule = "source_notes" in tables and scalar(db, noted)
        db.execute(
            f"""INSERT INTO {SET_ASIDE.name} BY NAME
            SELECT {literal(EARLIER_RELEASE)} AS file, user_id, item_id, played_at, played_on,
                ms_played, skipped, context, {own_rule} AS own_rule,
                if(plays = 0 AND ms_played IS NOT NULL AND NOT own_rule, 1, plays) AS plays
            FROM {database}.interactions"""
        )
    if "ingest_ledger" in tables:  # which has a catalogue that also gives tags under one input
        db.execute(
            f"""INSERT INTO {SOURCES.name} (input, file)
            SELECT DISTINCT
                unnest(if(input IN ('items', 'lookup'), [input, 'item_tags'], [input])), file
            FROM {database}.ingest_ledger WHERE outcome = 'kept'"""
        )
