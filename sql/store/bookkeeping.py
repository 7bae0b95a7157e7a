"""Tables that every asset writes to as it runs."""

from earspan.sql import glossary as g
from earspan.sql.schema import Column, Table

RUN_ID = g.text("run_id", "The Dagster run.")
RULE = g.text("rule", "What must hold: a rule in words, or an expectation and its columns.")

TABLE_STATUS = Table(
    "table_status",
    "built table",
    "How fresh each table is, and which inputs, settings, seed and version made it. What an "
    "earlier release did not record is NULL.",
    (
        g.TABLE_NAME,
        g.flag("is_current", "False if, when published, a full run had work to do on it."),
        g.count("row_count", "Rows in the table."),
        Column("built_at", "TIMESTAMPTZ", "When it was last written."),
        RUN_ID,
        g.text("digest", "Identifies the table's rows."),
        g.text("recipe", "Identifies the code, settings and inputs; NULL if partial.").optional(),
        # Add columns only here at the end, and nullable: a stored project then keeps its rows.
        *(
            column.optional()
            for column in (
                g.text("why_behind", "What a full run would catch up on; NULL if current."),
                Column("last_event_on", "DATE", "The day of the latest event that it rests on."),
                Column(
                    "inputs", "VARCHAR[]", "The inputs it rests on; ingest_ledger has the files."
                ),
                Column("tables_read", "JSON", "The tables it was made from, with their digests."),
                Column("settings", "JSON", "The settings used for it and for the tables above it."),
                g.count("seed", "The setting seed."),
                g.text("version", "The release of Earspan that wrote it."),
                g.text("embedding_space", "The digest of the item_embeddings that it rests on."),
                Column("depends_on", "JSON", "The settings that its own asset declares."),
            )
        ),
    ),
    key=("table_name",),
)

CHECK_RESULTS = Table(
    "check_results",
    "table and rule",
    "The latest result of every rule, also from a failed run whose tables were not published.",
    (
        g.TABLE_NAME,
        g.text(
            "check_name", "great_expectations, user_suite, or a kind of SQL rule, such as keys."
        ),
        RULE,
        g.flag("passed", "Whether it held."),
        g.flag("blocking", "Whether a failure stops the run."),
        g.count("observed", "Offending rows, or the total that was compared.").optional(),
        g.text("message", "The result in words."),
        Column("checked_at", "TIMESTAMPTZ", "When it was checked."),
        RUN_ID,
        g.text("suite_digest", "Identifies the suite as it then read; NULL for SQL.").optional(),
    ),
    key=("table_name", "rule"),
)

CHECK_FAILURES = Table(
    "check_failures",
    "kept offending row",
    "Up to 20 rows that broke each failed rule of check_results.",
    (g.TABLE_NAME, RULE, Column("offender", "JSON", "The row."), RUN_ID),
)

EARSPAN_FORMAT = Table(
    "earspan_format",
    "database",
    "Earspan refuses a database in a later format than its own.",
    (g.count("format_version", "Raised when earlier releases would misread the tables.", 1),),
)

CHECK_TABLES = (CHECK_RESULTS, CHECK_FAILURES)
BOOKKEEPING = (TABLE_STATUS, *CHECK_TABLES, EARSPAN_FORMAT)
