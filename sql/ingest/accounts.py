"""What is known of users apart from their listening."""

from earspan.sql import glossary as g
from earspan.sql.files import query
from earspan.sql.ingest.tables import FEW_REJECTS
from earspan.sql.schema import Column, Table, Within, conserved, to_mend

USER_ATTRIBUTES = Table(
    "user_attributes",
    "user and attribute",
    "The columns of the users file. An empty cell has no row.",
    (
        g.USER_ID,
        g.text("attribute", "The column's name, in lower case."),
        g.text("value", "The cell, as text."),
    ),
    key=("user_id", "attribute"),
    rules=(
        FEW_REJECTS,
        Within(
            "usable_input",
            "the attributes named in the settings exist",
            query("ingest/named_attributes"),
        ),
    ),
    summary={"users": "count(DISTINCT user_id)", "attributes": "count(DISTINCT attribute)"},
)

SUBSCRIPTIONS = Table(
    "subscriptions",
    "spell on a plan",
    "Who held which plan, and when.",
    (
        g.USER_ID,
        g.text("plan", "The plan.", "free", "premium"),
        Column("started_at", "TIMESTAMPTZ", "When the spell began."),
        Column("ended_at", "TIMESTAMPTZ", "When it ended; NULL if it has not.").optional(),
        g.FILE,
        g.count("position", "The row's number in that file."),
    ),
    key=("file", "position"),
    rules=(
        to_mend(
            "spells",
            "no subscription ends before it starts",
            "FROM subscriptions WHERE ended_at < started_at ORDER BY file, position",
            "Mend them",
        ),
        to_mend(
            "spells",
            "no two subscriptions of a user overlap",
            query("ingest/overlapping_subscriptions"),
            "Mend them",
        ),
        conserved(
            "every different kept row is loaded",
            "SELECT count(*) FROM subscriptions",
            "SELECT count(DISTINCT (user_id, plan, started_at, ended_at)) "
            "FROM staged_subscriptions",
        ),
    ),
    summary={"users": "count(DISTINCT user_id)"},
)
