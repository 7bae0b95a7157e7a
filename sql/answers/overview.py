"""What a data set holds and can answer."""

from earspan.sql import glossary as g
from earspan.sql.schema import Column, Table

DATASET = Table(
    "dataset",
    "project",
    "The size and span of the listening, and how much of it tags and vectors reach.",
    (
        g.flag("simulated", "Whether the listening is simulated."),
        g.text("timezone", "The zone that periods are cut in."),
        g.USERS,
        g.count("items", "Items with an event."),
        g.EVENTS,
        g.count("undated_events", "Events with no time, which belong to no period."),
        g.count("short_events", "Events under `streams.min_seconds`, which count as no play."),
        g.PLAYS,
        Column("first_day", "DATE", "Day of the first dated event.").optional(),
        Column("last_day", "DATE", "Day of the last dated event.").optional(),
        Column(
            "complete_until",
            "DATE",
            "The last day of the estimates that wait for a month to be complete. NULL if they "
            "take every event.",
        ).optional(),
        g.count("tagged_items", "Played items with a kept tag."),
        g.share("tag_coverage", "Share of all plays on those items.").optional(),
        g.count("embedded_items", "Played items with a vector."),
        g.share("vector_coverage", "Share of all plays on those items.").optional(),
    ),
    summary={
        "users": "min(users)",
        "tag coverage": "min(tag_coverage)",
        "vector coverage": "min(vector_coverage)",
    },
)

FLAGGED_USERS = Table(
    "flagged_users",
    "user and reason",
    "Accounts that play more than one person could. They stay in unless excluded.",
    (
        g.USER_ID,
        g.text("reason", "What is implausible."),
        g.count("days", "Days on which it happened."),
        g.PLAYS.meaning("Plays on those days."),
    ),
    key=("user_id", "reason"),
)

BORROWED_COVERAGE = Table(
    "borrowed_coverage",
    "kind of borrowed thing",
    "How far borrowing by artist name reaches. Empty if no source is borrowed.",
    (
        g.text("borrowed", "What is borrowed.", "tags", "vectors"),
        g.count("artists", "Artists that were played."),
        g.count("matched_artists", "Those that it was borrowed for."),
        g.share("play_coverage", "Their share of all plays."),
    ),
    key=("borrowed",),
)

ANALYSES = Table(
    "analyses",
    "analysis",
    "What this data set can and cannot answer, and why.",
    (
        g.text("analysis", "The analysis, named after its table or measure."),
        g.flag("available", "Whether it has results."),
        g.text("reason", "What it rests on, or what it lacks."),
    ),
    key=("analysis",),
    summary={"available": "count_if(available)", "not available": "count_if(NOT available)"},
)
