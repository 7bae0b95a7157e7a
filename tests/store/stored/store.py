"""Store a tiny project as the Earspan on the import path leaves it: `python store.py NAME`."""

import shutil
import sqlite3
import subprocess
import sys
import tarfile
import zlib
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

DIALS = ("users=12", "years=1", "playlists=150", "songs_per_style=5", "sessions_per_year=8")
SETTINGS = ("embeddings.epochs=60", "embeddings.dimensions=8")
USERS_WORK = """
    CREATE TABLE my_notes AS SELECT 'mine' AS note;
    CREATE VIEW my_plays AS SELECT sum(plays) AS plays FROM interactions"""


def earspan(folder, *arguments, assignments=()):
    options = [word for assignment in assignments for word in ("--set", assignment)]
    subprocess.run([sys.executable, "-m", "earspan", *arguments, *options], cwd=folder, check=True)


def forget_path(file, path):
    """Dagster notes the project's folder in events, and in snapshots that it compresses."""

    def without(cell):
        if isinstance(cell, bytes):
            return zlib.compress(without(zlib.decompress(cell).decode()).encode())
        return cell.replace(path, "project") if isinstance(cell, str) else cell

    columns = """
        SELECT tables.name, columns.name
        FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
        WHERE tables.type = 'table' AND columns.type IN ('TEXT', 'BLOB')"""
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.create_function("forget", 1, without)
        for table, column in db.execute(columns).fetchall():
            db.execute(f'UPDATE {table} SET "{column}" = forget("{column}")')
        db.execute("VACUUM")


def anonymous(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        earspan(folder, "simulate", "input", assignments=DIALS)
        earspan(folder, "init", ".", "--from", "input", assignments=SETTINGS)
        earspan(folder, "run")
        with duckdb.connect(folder / "warehouse.duckdb") as warehouse:
            warehouse.execute(USERS_WORK)
        for file in folder.rglob("*.db"):
            forget_path(file, str(folder))
        for bulky in ("report", ".earspan/figures", ".earspan/dagster/storage"):
            shutil.rmtree(folder / bulky, ignore_errors=True)
        for bundle in folder.glob(".earspan/vega-*"):
            bundle.unlink()
        with tarfile.open(Path(__file__).with_name(f"{sys.argv[1]}.tar.xz"), "w:xz") as archive:
            archive.add(folder, ".", filter=anonymous)
