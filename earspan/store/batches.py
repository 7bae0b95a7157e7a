"""Queries with windows over many rows, within the least memory that DuckDB is given."""

from earspan.sql import files
from earspan.store.database import Connection, scalar

# Of rows with text, and of those that are a few numbers.
ROWS_AT_A_TIME, NARROW_ROWS_AT_A_TIME = 300_000, 2_000_000


def in_batches(db: Connection, result: str, query: str, rows: str, narrow: bool = False) -> None:
    """Make the temporary table `result` by running the named query on each `batch` of `rows`.

    Rows with the same value in their first column, a hash, are in the same batch.
    """
    db.execute(f"CREATE OR REPLACE TEMP TABLE batched_rows AS {rows}")
    size = NARROW_ROWS_AT_A_TIME if narrow else ROWS_AT_A_TIME
    batches = 1 + scalar(db, "SELECT count(*) FROM batched_rows") // size
    for number in range(batches):
        into = f"INSERT INTO {result}" if number else f"CREATE OR REPLACE TEMP TABLE {result} AS"
        batch = f"FROM batched_rows WHERE #1 % {batches} = {number}"
        db.execute(f"{into} {files.query(query, batch=batch)}")
    db.execute("DROP TABLE batched_rows")
