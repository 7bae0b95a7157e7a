"""All DDL: creating declared tables and filling them."""

import pandas as pd

from earspan.sql.database import Connection, identifier, literal
from earspan.sql.schema import Table


def create(db: Connection, table: Table, *, temporary: bool = False) -> None:
    """Empty, in place of any table of that name. Constraints are left to the checks."""
    columns = ", ".join(f"{identifier(column.name)} {column.type}" for column in table.columns)
    db.execute(f"CREATE OR REPLACE {'TEMP' * temporary} TABLE {table.name} ({columns})")


def ensure(db: Connection, table: Table) -> None:
    """Keep the table and its rows if it lacks at most some last, nullable columns; else create."""
    found = db.execute(
        "SELECT column_name FROM duckdb_columns() WHERE database_name = current_database() "
        "AND schema_name = 'main' AND table_name = ? ORDER BY column_index",
        [table.name],
    ).fetchall()
    kept, added = table.columns[: len(found)], table.columns[len(found) :]
    if not found or found != [(c.name,) for c in kept] or not all(c.nullable for c in added):
        create(db, table)
    elif not added:
        return
    else:
        for column in added:
            db.execute(f"ALTER TABLE {table.name} ADD {identifier(column.name)} {column.type}")
    comment(db, table)


def comment(db: Connection, table: Table, simulated: bool = False) -> None:
    statements = [f"COMMENT ON TABLE {table.name} IS {literal(table.comment(simulated))}"]
    statements += [
        f"COMMENT ON COLUMN {table.name}.{identifier(column.name)} IS {literal(column.description)}"
        for column in table.columns
    ]
    db.execute(";".join(statements))


def append(db: Connection, table: Table, rows: str | pd.DataFrame) -> None:
    """Add a query's or a frame's rows, matching columns by name. A frame's NaN becomes NULL."""
    if isinstance(rows, str):
        columns = ", ".join(identifier(column.name) for column in table.columns)
        db.execute(f"INSERT INTO {table.name} SELECT {columns} FROM ({rows})")
    elif len(rows):
        db.register("new_rows", rows)
        append(db, table, "FROM new_rows")
        db.unregister("new_rows")


def digest_of(table: Table) -> str:
    """An aggregate that identifies the table's rows, in whatever order they are stored."""
    columns = ", ".join(identifier(column.name) for column in table.columns)
    return f"md5(concat(count(*), ':', sum(hash(hash({columns})))))"
