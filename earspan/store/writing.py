"""All DDL: creating declared tables and filling them."""

import json
from collections.abc import Iterable, Mapping

import duckdb
import pandas as pd
import pyarrow as pa

from earspan.sql.schema import Table
from earspan.store.database import Connection, identifier, literal


def create(db: Connection, *tables: Table, temporary: bool = False) -> None:
    """Empty, in place of any tables of those names. Constraints are left to the checks."""
    for table in tables:
        columns = ", ".join(f"{identifier(column.name)} {column.type}" for column in table.columns)
        db.execute(f"CREATE OR REPLACE {'TEMP' * temporary} TABLE {table.name} ({columns})")


def ensure(db: Connection, table: Table) -> None:
    """Keep the table and its rows if it lacks at most some last, nullable columns; else create."""
    try:
        found = db.sql(f"FROM {table.name}").columns
    except duckdb.CatalogException:
        found = []
    kept, added = table.columns[: len(found)], table.columns[len(found) :]
    if not found or found != [c.name for c in kept] or not all(c.nullable for c in added):
        create(db, table)
    elif not added:
        return
    else:
        for column in added:
            db.execute(f"ALTER TABLE {table.name} ADD {identifier(column.name)} {column.type}")
    comment(db, table)


def comment(db: Connection, table: Table, simulated: bool = False) -> None:
    kind = "VIEW" if table.name == "interactions" else "TABLE"
    statements = [f"COMMENT ON {kind} {table.name} IS {literal(table.comment(simulated))}"]
    statements += [
        f"COMMENT ON COLUMN {table.name}.{identifier(column.name)} IS {literal(column.description)}"
        for column in table.columns
    ]
    db.execute(";".join(statements))


def append(
    db: Connection, table: Table, rows: str | pd.DataFrame | pa.Table, **constants: object
) -> None:
    """Add a query's or a frame's rows, matching columns by name. A frame's NaN becomes NULL."""
    values = {name: literal(str(value)) for name, value in constants.items()}
    columns = ", ".join(values.get(own.name, identifier(own.name)) for own in table.columns)
    if isinstance(rows, str):
        db.execute(f"INSERT INTO {table.name} SELECT {columns} FROM ({rows})")
    elif len(rows):
        # Not by `register`: the transaction would hold each frame in memory until it ends.
        relation = db.from_df(rows) if isinstance(rows, pd.DataFrame) else db.from_arrow(rows)
        relation.select(columns).insert_into(table.name)


def append_records(db: Connection, table: Table, rows: Iterable[Mapping[str, object]]) -> None:
    """For a few rows of any types. One parameter is much quicker than one for each cell."""
    types = json.dumps([{column.name: column.type for column in table.columns}])
    records = f"unnest(from_json(?, {literal(types)})) AS records(row)"
    text = json.dumps([*map(_as_json, rows)], default=str)
    db.execute(f"INSERT INTO {table.name} SELECT row.* FROM {records}", [text])


def _as_json(row: Mapping[str, object]) -> dict[str, object]:
    # JSON's numbers would round a sum of hashes.
    return {name: str(cell) if type(cell) is int else cell for name, cell in row.items()}
