"""What was read, dropped, borrowed and flagged."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from earspan.report.wording import Sentence, listed
from earspan.sql import files
from earspan.store.database import Connection, records, scalar

READS = (
    *("dataset", "source_notes", "borrowed_coverage", "contexts", "flagged_users"),
    *("ingest_ledger", "exclusions", *files.tables_read_by("report/unmatched_ids")),
)


# What a reason in ingest_ledger says of its rows, where its name does not.
REASONS = {
    "ragged_row": "with the wrong number of cells",
    "duplicate": "that repeat another row",
    "near_duplicate": "that nearly repeat another row",
    "not_a_listen": "that are not plays",
    "now_playing": "for the track that was playing",
    "unidentified": "with no artist or title",
    "erased": "of erased listeners",
    "bad_json": "that are not valid JSON",
    "bad_ms_played": "with an unreadable length",
    "bad_rounded_id": "with an id that was rounded",
    **{f"excluded_{kind}": f"of {kind}s that you excluded" for kind in ("user", "artist", "item")},
}
BY_PREFIX = {
    "bad": "with an unreadable {}",
    "missing": "with no {}",
    "empty": "with an empty {}",
    "implausible": "with an impossible {}",
    "repeated": "with a repeated {}",
}


def sentences(db: Connection) -> Iterator[Sentence]:
    return map(Sentence, _described(db))


def warnings(db: Connection) -> Iterator[Sentence]:
    """Each says what it means for the answers."""
    for row in records(db, files.query("report/unmatched_ids")):
        yield Sentence(
            "Only {matched:,} of the {ids:,} {kind} ids in the {input} are in the events, so "
            "answers that need them are missing or weak. Check that both files spell their ids "
            "alike.".format(**row)
        )
    unknown = """SELECT sum(plays) FILTER (channel = 'unknown' AND context IS NOT NULL) / sum(plays)
        FROM contexts"""
    if share := scalar(db, unknown):
        yield Sentence(
            f"{share:.1%} of plays have a context that is listed as neither chosen nor "
            "recommended, so answers on recommendations leave them out. "
            "The table contexts names them."
        )
    if users := scalar(db, "SELECT count(DISTINCT user_id) FROM flagged_users"):
        yield Sentence(
            f"Accounts that play more than one person could: {users:,}. They count in the answers "
            "until you exclude them. The table flagged_users names them."
        )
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
            "All answers but those on experiments rest on complete months, up to {complete_until}."
        ).format(**data)
    if first and data["undated_events"]:
        yield f"Undated events, which belong to no period: {data['undated_events']:,}."
    if data["short_events"]:
        yield "Events too short to count as plays: {short_events:,} of {events:,}.".format(**data)
    yield from _dropped(db)
    # A lender may have only tags, or only vectors.
    reached = "matched_artists > 0 OR max(matched_artists) OVER () = 0"
    for row in records(db, f"FROM borrowed_coverage QUALIFY {reached} ORDER BY borrowed"):
        yield (
            "Borrowed {borrowed} reach {matched_artists:,} of {artists:,} artists and "
            "{play_coverage:.0%} of plays."
        ).format(**row)


def _dropped(db: Connection) -> Iterator[str]:
    rows = records(
        db,
        "SELECT input, outcome, sum(row_count)::BIGINT AS count FROM ingest_ledger "
        "WHERE outcome <> 'kept' GROUP BY ALL ORDER BY input, count DESC, outcome",
    )
    for name, of_input in groupby(rows, itemgetter("input")):
        counts = {row["outcome"]: row["count"] for row in of_input}
        reasons = listed(f"{count:,} {_in_words(outcome)}" for outcome, count in counts.items())
        total = sum(counts.values())
        yield f"Rows left out of the {name.replace('_', ' ')}: {total:,}. They are {reasons}."


def _in_words(outcome: str) -> str:
    prefix, _, rest = outcome.replace("_", " ").partition(" ")
    if outcome in REASONS or prefix in BY_PREFIX:
        return REASONS.get(outcome) or BY_PREFIX[prefix].format(rest)
    return f"marked as {outcome.replace('_', ' ')}"
