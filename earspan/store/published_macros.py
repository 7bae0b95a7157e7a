"""The table macros that are stored in the warehouse. Their SELECTs are in `sql/published/`."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from earspan.sql import files
from earspan.store.database import Connection, literal, scalar

# Ends the comment of each. A macro without it is a user's, even if it has the name of one of ours.
SIGNATURE = "Replaced by every Earspan run."

# In these files a CTE opens and closes at the start of a line, and only tables follow FROM or JOIN.
CTE = re.compile(r"^(?:WITH )?(\w+) AS \(\n(.*?)^\),?$", re.MULTILINE | re.DOTALL)
TABLE = re.compile(r"\b(FROM|JOIN) (\w+)\b(?!\()")
CONTENTS = "SELECT md5(string_agg(digest, '' ORDER BY table_name)) FROM table_status"

MEASURES = {
    "user_diversity": "One row per user: tag diversity, calibrated against all users",
    "tag_diversity": "One row per tag: the diversity of its audience among the chosen users",
    "gs_score": "One row per user: the GS-score (high is narrow)",
}


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: str
    description: str
    query_name: str
    # The rows that `everyone` and `chosen` sum up.
    source: str = "FROM interactions"

    def body(self) -> str:
        """With each CTE as a subquery, since DuckDB 1.4.0 cannot read one that 2.0 has stored."""
        text = files.query(f"published/{self.query_name}")
        named = {name: files.query(f"published/{name}") for name in ("everyone", "chosen")}
        named |= {"source": self.source, **dict(CTE.findall(text))}

        def expanded(found: re.Match[str]) -> str:
            keyword, name = found.groups()
            if name not in named:
                return found[0]
            return f"{keyword} (\n{TABLE.sub(expanded, named[name])}\n) AS {name}"

        return TABLE.sub(expanded, CTE.sub("", text))


def _measure_macros() -> Iterator[Macro]:
    for measure, rows in MEASURES.items():
        yield Macro(
            f"{measure}_between",
            "first_day := NULL, last_day := NULL, user_ids := 'everyone'",
            f"{rows}, from first_day to last_day in the project's time zone, both included. "
            "user_ids is a list that chooses users.",
            measure,
            files.query("published/period"),
        )
        yield Macro(
            f"{measure}_of",
            "listening, user_ids := 'everyone'",
            f"{rows}. listening names a table, view or CTE with user_id, item_id and plays. "
            "user_ids is a list that chooses users.",
            measure,
            "FROM query_table(listening)",
        )


MACROS = (
    *_measure_macros(),
    Macro(
        "nearest_items",
        "to_item, how_many := 10",
        "One row per item: those whose vectors are nearest to that of the item_id to_item.",
        "nearest_items",
    ),
    Macro(
        "explain_user",
        "of_user, how_many := 10",
        "Why the user_id of_user has their scores: their coverage, their tags and artists by "
        "share, and the songs that raise (narrow) or lower (broaden) their GS-score most.",
        "explain_user",
    ),
)


def create_macros(db: Connection, tables: Collection[str]) -> None:
    """In the database in use, which has these tables. Part of a run may have built only some."""
    # DuckDB looks up a macro's tables in the database in use, which may be another warehouse.
    guard = (
        f"OFFSET CASE WHEN ({CONTENTS}) = {literal(scalar(db, CONTENTS) or '')} THEN 0 "
        "ELSE error('This macro belongs to another warehouse. USE that database first.') END"
    )
    for macro in MACROS:
        body = macro.body()
        if all(name in tables for _, name in TABLE.findall(body)):
            db.execute(
                f"CREATE OR REPLACE MACRO {macro.name}({macro.parameters}) AS TABLE {body} {guard}"
            )
            comment = literal(f"{macro.description} {SIGNATURE}")
            db.execute(f"COMMENT ON MACRO TABLE {macro.name} IS {comment}")


def our_macros(db: Connection, database: str) -> set[str]:
    """The macros in that database that a run made, under this release or another."""
    found = db.execute(
        "SELECT function_name FROM duckdb_functions() "
        "WHERE database_name = ? AND schema_name = 'main' AND ends_with(comment, ?)",
        [database, SIGNATURE],
    )
    return {name for (name,) in found.fetchall()}
