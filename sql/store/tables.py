"""How the events are stored. `interactions` is a view of these, which any release may change."""

from earspan.sql import glossary as g
from earspan.sql.ingest.tables import INTERACTIONS
from earspan.sql.schema import Column, Table

SCHEMA = "earspan_store"
_OF_EVENTS = {column.name: column for column in INTERACTIONS.columns}


def _number(name: str) -> Column:
    return Column(f"{name}_number", "INTEGER", f"Stands for the {name} while it has events.")


def _dictionary(name: str, *columns: Column) -> Table:
    index = Column(f"{name}_index", "INTEGER", "Its place in the order of the text, from 0.")
    every = (_number(name), *columns, index.optional(), g.EVENTS.optional(), g.PLAYS.optional())
    key = tuple(column.name for column in columns)
    return Table(f"{SCHEMA}.{name}s", name, "The text behind a number.", every, key)


DICTIONARIES = {
    "file": _dictionary("file", g.FILE),
    "user": _dictionary("user", g.USER_ID),
    "item": _dictionary("item", g.ITEM_ID),
    # By channel first, so that events of one time and item sort by channel.
    "context": _dictionary("context", g.CHANNEL, g.CONTEXT, _OF_EVENTS["kind"]),
}
EVENTS = Table(
    f"{SCHEMA}.events",
    "cleaned event",
    "A month's rows are together, sorted by user and time.",
    (
        *map(_number, DICTIONARIES),
        *(_OF_EVENTS[name] for name in ("played_at", "played_on", "ms_played", "skipped")),
        Column("plays", "INTEGER", g.PLAYS.description),
        Column("source_plays", "INTEGER", "The plays in its file, however short."),
        g.flag("own_rule", "Whether its source has its own rule for what counts as a stream."),
    ),
)
PARTITIONS = Table(
    f"{SCHEMA}.partitions",
    "partitioned table and period",
    "What each day of interactions, and each period of a monthly or yearly table, was made from.",
    (
        g.TABLE_NAME,
        Column("first_day", "DATE", "The period's first day; 0001-01-01 for undated events."),
        g.count("row_count", "Its rows."),
        Column("row_hashes", "HUGEINT", "The sum of their hashes."),
        g.text("recipe", "Identifies the code, settings and inputs."),
    ),
)
SET_ASIDE = Table(
    f"{SCHEMA}.events_set_aside",
    "excluded event, or copy of an event in another file",
    "So that an exclusion can be undone after its files are gone, and all of a file is known.",
    (
        g.FILE,
        *(own for name, own in _OF_EVENTS.items() if name not in ("channel", "kind")),
        EVENTS.columns[-1],
        *(g.text(name, "As its file gives it.").optional() for name in ("artist", "title")),
        g.flag("is_copy", "Whether it counts under another file.").optional(),
    ),
)
# In place of a file, for the events of a release that did not store theirs.
EARLIER_RELEASE = "(loaded by an earlier release)"
SOURCES = Table(
    f"{SCHEMA}.sources",
    "input and file",
    "The files that the tables were loaded from, so that a run notices when one is gone.",
    (
        g.text("input", "What it supplies."),
        g.FILE,
        g.text("digest", "Identifies its rows.").optional(),
        g.text("reading", "Identifies the settings that it was read under.").optional(),
    ),
)
STORED = (EVENTS, *DICTIONARIES.values(), SET_ASIDE, SOURCES, PARTITIONS)
