"""Looking inside a project's files."""

import sqlite3
import zlib
from contextlib import closing

import duckdb
import pyarrow.parquet as pq


def decoded(file):
    """A file's bytes, and its contents where they are compressed."""
    content = file.read_bytes()
    yield content
    if content[:4] == b"PAR1":
        yield str(pq.read_table(file).to_pylist()).encode()
    elif content[8:12] == b"DUCK":
        with duckdb.connect() as db:
            db.execute(f"ATTACH '{file}' AS stored (READ_ONLY)")
            tables = "SELECT schema_name || '.' || table_name FROM duckdb_tables()"
            for (table,) in db.sql(tables).fetchall():
                yield str(db.sql(f"SELECT t::VARCHAR FROM stored.{table} t").fetchall()).encode()
    elif content.startswith(b"SQLite") and file.name == "runs.db":
        with closing(sqlite3.connect(file)) as db:
            for (snapshot,) in db.execute("SELECT snapshot_body FROM snapshots"):
                yield zlib.decompress(snapshot)
