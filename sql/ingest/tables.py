"""What was read, and the cleaned inputs."""

from earspan.sql import glossary as g
from earspan.sql.files import query
from earspan.sql.schema import Column, EveryRow, NoRows, Table, Within, conserved

# These look at the staged rows of whichever inputs the asset reads.
FEW_REJECTS = Within(
    "rejected_rows",
    "malformed rows stay within streams.max_rejected_share",
    query("ingest/worst_file"),
    offenders="SELECT file, position, outcome, content FROM staged_rows WHERE outcome <> 'kept'",
)
USABLE_EVENTS = (
    Within(
        "usable_input",
        "the events hold at least one counted stream",
        query("ingest/counted_streams"),
    ),
    Within("usable_input", "no events file repeats another", query("ingest/repeated_files")),
)

CONFLICTING_USERS = query("ingest/conflicting_users", user_cells=query("ingest/user_cells"))
FEW_CONFLICTS = Within(
    "rejected_rows",
    "users with conflicting rows stay within streams.max_rejected_share",
    f"""SELECT
        count(DISTINCT user_id),
        0,
        (SELECT floor(count(DISTINCT user_id) * getvariable('streams_max_rejected_share'))
            FROM staged_users),
        'Give each user one value for an attribute: '
            || array_to_string(list(file || ' row ' || position)[:6], ', ') || '.'
    FROM ({CONFLICTING_USERS})""",
    offenders=CONFLICTING_USERS,
)

INPUT = g.text("input", "What the file supplies, such as events.")
BORROWED = g.flag("borrowed", "Whether it was taken from another source by artist name.")
OUTCOME = g.text("outcome", "kept, or the reason the row was dropped.")

INGEST_LEDGER = Table(
    "ingest_ledger",
    "file and outcome",
    "What became of every row read. Headers and blank lines are not rows.",
    (g.FILE, INPUT, OUTCOME, g.count("row_count", "Rows with this outcome.", 1)),
    key=("file", "input", "outcome"),
    rules=(
        FEW_REJECTS,
        FEW_CONFLICTS,
        *USABLE_EVENTS,
        conserved(
            "the ledger sums to the rows read",
            "SELECT sum(row_count) FROM ingest_ledger",
            "SELECT getvariable('rows_read')",
        ),
    ),
    summary={
        "files": "count(DISTINCT file)",
        "rows read": "sum(row_count)",
        "rows dropped": "sum(if(outcome = 'kept', 0, row_count))",
    },
)

REJECTED_ROWS = Table(
    "rejected_rows",
    "dropped input row",
    "Where to find each row that was not kept.",
    (
        g.FILE,
        INPUT,
        g.count("position", "The row's number as a spreadsheet shows it, or its place in JSON."),
        OUTCOME,
        g.text("content", "The columns that Earspan reads, as JSON.").optional(),
    ),
    key=("file", "input", "position"),
    rules=(
        conserved(
            "every dropped row of the ledger is listed",
            "SELECT count(*) FROM rejected_rows",
            "SELECT sum(row_count) FROM ingest_ledger WHERE outcome <> 'kept'",
        ),
    ),
)

SOURCE_NOTES = Table(
    "source_notes",
    "note",
    "What the input formats mean for the results, such as how a track is identified.",
    (g.text("topic", "What the note is about."), g.text("note", "The note.")),
    key=("topic", "note"),
)

EXCLUSIONS = Table(
    "exclusions",
    "excluded name",
    "What each entry under [exclude] leaves out. An event counts under its first match.",
    (
        g.text("kind", "The list that it is in.", "user", "artist", "item"),
        g.text("name", "As it is written there."),
        g.EVENTS.meaning("Events left out."),
        g.PLAYS.meaning("Their counted streams."),
    ),
    key=("kind", "name"),
)

INTERACTIONS = Table(
    "interactions",
    "cleaned event",
    "The listening log. Identical rows are separate plays, so there is no key.",
    (
        g.USER_ID,
        g.ITEM_ID,
        Column("played_at", "TIMESTAMPTZ", "When it was played; NULL if undated.").optional(),
        Column("played_on", "DATE", "The day of played_at in the project's time zone.").optional(),
        g.PLAYS,
        g.count("ms_played", "Milliseconds heard.").optional(),
        g.flag("skipped", "Whether the listener skipped it; NULL if not known.").optional(),
        g.CONTEXT,
        g.CHANNEL,
        g.text("kind", "The kind of a programmed stream.", "algorithmic", "editorial").optional(),
    ),
    rules=(
        FEW_REJECTS,
        *USABLE_EVENTS,
        EveryRow("nulls", "a time has a day", "(played_at IS NULL) = (played_on IS NULL)"),
        conserved(
            "every kept row of these partitions is loaded once",
            "SELECT count(*) FROM interactions",
            "SELECT count(*) FROM staged_wanted",
        ),
        conserved(
            "plays are conserved from the files",
            "SELECT sum(plays) FROM interactions",
            "SELECT sum(plays) FROM staged_wanted WHERE long_enough(ms_played, own_rule)",
        ),
    ),
    summary={"plays": "sum(plays)", "first day": "min(played_on)", "last day": "max(played_on)"},
    partitioned_by=("day", "played_on"),
)


def _all_loaded(table: str, staged: str) -> Within:
    return conserved(
        "every kept row is loaded",
        f"SELECT count(*) FROM {table}",
        f"SELECT count(*) FROM {staged}",
    )


def one_vector_length(table: str) -> NoRows:
    return NoRows(
        "bounds",
        "all vectors have one length",
        f"SELECT item_id, len(vector) AS length FROM {table} "
        f"WHERE len(vector) <> (SELECT mode(len(vector)) FROM {table})",
    )


ITEMS = Table(
    "items",
    "described item",
    "Names to join to: from the first row of an items file, else from the events.",
    (
        g.ITEM_ID,
        g.text("title", "The item's title.").optional(),
        g.text("artist", "The item's artist.").optional(),
    ),
    key=("item_id",),
    rules=(FEW_REJECTS,),
)

SOURCE_ATTRIBUTES = Table(
    "source_attributes",
    "item or artist, attribute and value",
    "The further columns of the items and artists files. An empty cell has no row.",
    (
        g.text("level", "What name stands for.", "item", "artist"),
        g.text("name", "The item_id, or the artist in lower case."),
        g.text("attribute", "The column's name, in lower case."),
        g.text("value", "The cell, or one of the values that bars separate in it."),
    ),
    key=("level", "name", "attribute", "value"),
    rules=(FEW_REJECTS,),
)

SOURCE_TAGS = Table(
    "source_tags",
    "tag assignment",
    "Tags as the source gives them, before the vocabulary is cut.",
    (
        g.ITEM_ID,
        g.TAG_KEY,
        g.TAG.meaning("The tag as it was spelled."),
        g.number("strength", "How strongly it applies, if the source says.", 0).optional(),
        BORROWED,
    ),
    rules=(FEW_REJECTS, _all_loaded("source_tags WHERE NOT borrowed", "staged_item_tags")),
    summary={"distinct tags": "count(DISTINCT tag_key)"},
)

PLAYLISTS = Table(
    "playlists",
    "playlist entry",
    "The corpus that embeddings are trained on, where there is one.",
    (
        g.text("playlist_id", "The playlist, as the source names it."),
        g.count("position", "Place in the playlist, from 1; file order if none is given.", 1),
        g.ITEM_ID,
    ),
    key=("playlist_id", "position"),
    rules=(FEW_REJECTS, _all_loaded("playlists", "staged_playlists")),
    summary={"playlists": "count(DISTINCT playlist_id)"},
)

ITEM_VECTORS = Table(
    "item_vectors",
    "item with a given vector",
    "Vectors from the input, which take the place of training.",
    (g.ITEM_ID, g.VECTOR, BORROWED),
    key=("item_id",),
    rules=(FEW_REJECTS, one_vector_length("item_vectors")),
)
