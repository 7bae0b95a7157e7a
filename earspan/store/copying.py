"""Copying all of one attached database into another, with its keys, macros, types and comments."""

from graphlib import TopologicalSorter
from typing import Any

import duckdb

from earspan.errors import EarspanError
from earspan.sql import files
from earspan.store.database import Connection, identifier, records, scalar


def copy_objects(db: Connection, source: str, target: str) -> None:
    """DuckDB's own copy of the rows fails on a table with a foreign key to itself."""
    tables = {
        (table["schema_name"], table["table_name"].lower()): table
        for table in records(db, files.query("store/catalog_tables"), source)
    }
    parents = {
        (schema, name): {(schema, key["parent"]) for key in table["keys"]} - {(schema, name)}
        for (schema, name), table in tables.items()
    }
    try:
        db.execute(f"COPY FROM DATABASE {source} TO {target} (SCHEMA)")
        for name in TopologicalSorter(parents).static_order():
            _copy_rows(db, source, target, tables[name])
    except (duckdb.ProgrammingError, duckdb.IntegrityError, duckdb.DataError) as error:
        raise EarspanError(
            "Something that you made in the warehouse cannot be copied to a new file, so nothing "
            "was replaced. Move it to a database of your own and run again.",
            private=str(error),
        ) from None


def _copy_rows(db: Connection, source: str, target: str, table: dict[str, Any]) -> None:
    name = f"{identifier(table['schema_name'])}.{identifier(table['table_name'])}"
    columns = ", ".join(map(identifier, table["stored_columns"]))
    insert, rows = f"INSERT INTO {target}.{name} ({columns})", f"{source}.{name}"
    if own := [key for key in table["keys"] if key["parent"] == table["table_name"].lower()]:
        # A generation at a time: first the rows whose parents are there already.
        ready = " AND ".join(_has_parent(key, f"{target}.{name}") for key in own)
        db.execute(f"CREATE OR REPLACE TEMP TABLE waiting AS SELECT {columns} FROM {rows}")
        rows, take = "temp.waiting", f"FROM temp.waiting AS child WHERE {ready}"
        while scalar(db, f"CREATE OR REPLACE TEMP TABLE generation AS {take}"):
            db.execute(f"DELETE {take}; {insert} FROM temp.generation")
    db.execute(f"{insert} SELECT {columns} FROM {rows}")


def _has_parent(key: dict[str, Any], parents: str) -> str:
    pairs = [[*map(identifier, pair)] for pair in zip(key["own"], key["theirs"], strict=True)]
    unset = " OR ".join(f"child.{own} IS NULL" for own, _ in pairs)
    match = " AND ".join(f"child.{own} = parent.{theirs}" for own, theirs in pairs)
    return f"({unset} OR EXISTS (FROM {parents} AS parent WHERE {match}))"
