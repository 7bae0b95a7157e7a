"""What was read, dropped, borrowed and flagged."""

from collections.abc import Iterator

from earspan.report.wording import Sentence
from earspan.sql import files
from earspan.store.database import Connection, records, scalar

READS = (
    *("dataset", "source_notes", "borrowed_coverage", "contexts", "flagged_users"),
    *("ingest_ledger", "exclusions", *files.tables_read_by("report/unmatched_ids")),
)


def sentences(db: Connection) -> Iterator[Sentence]:
    yield from map(Sentence, _described(db))
    for row in records(db, "FROM exclusions WHERE events = 0 ORDER BY kind, name"):
        text = "Excluding the {kind} {name} left nothing out. Check its spelling.".format(**row)
        yield Sentence(text, private=True)


def _described(db: Connection) -> Iterator[str]:
    (data,) = records(db, "FROM dataset")
    notes = records(db, "FROM source_notes ORDER BY topic, note")
    first, last = data["first_day"], data["last_day"]
    span = f"from {first} to {last}" if first else "undated"
    if first and any(note["topic"] == "relative_time" for note in notes):
        span = f"over {(last - first).days + 1:,} relative days"
    yield "Users: {users:,}. Items: {items:,}. Plays: {plays:,}, {span}.".format(**data, span=span)
    yield from (note["note"] for note in notes if note["topic"] != "channel")
    if data["complete_until"]:
        yield (
            "Channels, taste, stability, outcomes and the size-fair measures rest on complete "
            "months, up to {complete_until}."
        ).format(**data)
    if first and data["undated_events"]:
        yield f"Undated events, which belong to no period: {data['undated_events']:,}."
    if data["short_events"]:
        yield "Events too short to count as plays: {short_events:,} of {events:,}.".format(**data)
    yield from _dropped(db)
    for row in records(db, files.query("report/unmatched_ids")):
        yield (
            "Warning: only {matched:,} of the {ids:,} {kind} ids in the {input} are in the events. "
            "Check that both files spell their ids alike."
        ).format(**row)
    for row in records(db, "FROM borrowed_coverage ORDER BY borrowed"):
        yield (
            "Borrowed {borrowed} reach {matched_artists:,} of {artists:,} artists and "
            "{play_coverage:.0%} of plays."
        ).format(**row)
    unknown = "SELECT sum(plays) FROM contexts WHERE channel = 'unknown' AND context IS NOT NULL"
    if plays := scalar(db, unknown):
        yield f"Plays in a context that maps to no channel: {plays:,}. See the table contexts."
    if users := scalar(db, "SELECT count(DISTINCT user_id) FROM flagged_users"):
        yield f"Implausibly heavy accounts, still included: {users:,}. See flagged_users."


def _dropped(db: Connection) -> Iterator[str]:
    by_input = records(
        db,
        "SELECT input, string_agg(format('{:,} {}', row_count, outcome), ', ' ORDER BY outcome) "
        "AS why FROM (SELECT input, outcome, sum(row_count)::BIGINT AS row_count "
        "FROM ingest_ledger WHERE outcome <> 'kept' AND outcome NOT LIKE 'excluded%' "
        "GROUP BY ALL) GROUP BY input ORDER BY input",
    )
    for row in by_input:
        yield "Rows dropped from {input}: {why}. See rejected_rows.".format(**row)
    if plays := scalar(db, "SELECT sum(plays) FROM exclusions"):
        yield f"{plays:,} plays were left out by your exclusions."
