"""All that a user can make in the warehouse, through each way of replacing the file."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from earspan import EarspanError, connect
from earspan.assets.registry import TABLES
from earspan.orchestration.erasing import erase_users
from earspan.project import Project
from tests.support import build, project_from, quiet, rows, value

WORK = """
    CREATE SCHEMA mine;
    CREATE SCHEMA still_empty;
    CREATE TYPE mood AS ENUM ('calm', 'loud');
    CREATE SEQUENCE mine.numbers START 10;
    CREATE MACRO mine.twice(x, factor := 2) AS factor * x;
    CREATE TABLE mine.z_teams (name VARCHAR PRIMARY KEY, size INTEGER CHECK (size > 0));
    CREATE TABLE mine.a_notes (
        id INTEGER PRIMARY KEY DEFAULT nextval('mine.numbers'),
        team VARCHAR NOT NULL REFERENCES mine.z_teams (name),
        feeling mood UNIQUE,
        doubled INTEGER AS (2 * id),
        noted TIMESTAMPTZ DEFAULT '2024-01-01 00:00+02',
        label VARCHAR COLLATE nocase
    );
    CREATE TABLE mine.tree (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES mine.tree (id));
    CREATE INDEX by_label ON mine.a_notes (label);
    INSERT INTO mine.z_teams VALUES ('data', 3);
    INSERT INTO mine.a_notes (team, feeling, label) VALUES ('data', 'calm', 'A');
    INSERT INTO mine.tree VALUES (1, NULL);
    INSERT INTO mine.tree VALUES (2, 1);
    CREATE VIEW mine.z_total AS SELECT mine.twice(count(*)) AS n FROM main.interactions;
    CREATE VIEW mine.a_total (total) AS FROM mine.z_total;
    CREATE TABLE mine.dropped (x INTEGER);
    CREATE VIEW mine.broken AS FROM mine.dropped;
    CREATE MACRO mine.broken_macro() AS TABLE FROM mine.dropped;
    DROP TABLE mine.dropped;
    ATTACH ':memory:' AS elsewhere;
    CREATE TABLE elsewhere.people (x INTEGER);
    CREATE VIEW mine.outside AS FROM elsewhere.people;
    CREATE MACRO mine.qualified() AS TABLE FROM warehouse.mine.z_teams;
    COMMENT ON TABLE mine.a_notes IS 'A table';
    COMMENT ON COLUMN mine.a_notes.team IS 'A column';
    COMMENT ON VIEW mine.a_total IS 'A view';
    COMMENT ON COLUMN mine.a_total.total IS 'A column of a view';
    COMMENT ON MACRO mine.twice IS 'A macro';
    COMMENT ON INDEX mine.by_label IS 'An index';
    COMMENT ON SEQUENCE mine.numbers IS 'A sequence';
    COMMENT ON TYPE mood IS 'A type';
"""
CATALOGUE = {
    "tables": "table_name, comment, sql",
    "views": "view_name, comment, sql",
    "columns": "table_name, column_name, data_type, column_default, comment",
    "constraints": "table_name, constraint_text",
    "indexes": "index_name, comment, sql",
    "sequences": "sequence_name, comment",
    "functions": "function_name, comment, macro_definition",
}


def described(folder):
    queries = [
        f"SELECT {columns} FROM duckdb_{kind}() WHERE schema_name = 'mine'"
        for kind, columns in CATALOGUE.items()
    ]
    queries += [
        "SELECT schema_name FROM duckdb_schemas() WHERE database_name = 'warehouse'",
        "SELECT labels, comment FROM duckdb_types() WHERE type_name = 'mood'",
        "SELECT t::VARCHAR FROM mine.a_notes AS t",
        "FROM mine.tree",
    ]
    with connect(folder) as db:
        return [db.sql(f"{query} ORDER BY ALL").fetchall() for query in queries]


def load(folder, events):
    (folder / "input/events.csv").write_text(f"user_id,item_id\n{events}")
    build(folder, only=["interactions"])


def fail(folder):
    with pytest.raises(EarspanError, match="malformed"):
        load(folder, "u,a\n,b\n")


REPLACEMENTS = {
    "run": (lambda folder: load(folder, "u,a\n" * 3), 3),
    "failed run": (fail, 2),
    "erasure": (lambda folder: erase_users(Project.open(folder), ["v"], quiet), 1),
}


@pytest.fixture
def folder(tmp_path):
    load(project_from(tmp_path, events="user_id,item_id\n"), "u,a\nv,a\n")
    return tmp_path


@pytest.mark.parametrize("replacement", REPLACEMENTS)
def test_every_kind_of_object_survives_and_still_works(folder, replacement):
    replace, events = REPLACEMENTS[replacement]
    with duckdb.connect(folder / "warehouse.duckdb") as db:
        db.execute(WORK)
    before = described(folder)
    assert all(before)
    replace(folder)
    assert described(folder) == before
    with duckdb.connect(folder / "warehouse.duckdb") as db:
        assert db.sql("FROM mine.a_total, mine.qualified()").fetchall() == [(2 * events, "data", 3)]
        added = db.sql("INSERT INTO mine.a_notes (team) VALUES ('data') RETURNING id").fetchall()
        assert added == [(11,)]
        for breach in ("a_notes (team) VALUES ('none')", "z_teams VALUES ('empty', 0)"):
            with pytest.raises(duckdb.ConstraintException):
                db.execute(f"INSERT INTO mine.{breach}")


def crash_after_writing(folder):
    client = (
        "import os, sys, duckdb; db = duckdb.connect(sys.argv[1]); "
        "db.execute('CREATE TABLE mine AS SELECT 42'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", client, folder / "warehouse.duckdb"], check=True)
    assert (folder / "warehouse.duckdb.wal").exists()


@pytest.mark.parametrize("replacement", REPLACEMENTS)
def test_a_crashed_clients_log_is_taken_in(folder, replacement):
    replace, events = REPLACEMENTS[replacement]
    crash_after_writing(folder)
    replace(folder)
    assert rows(folder, "SELECT mine.*, count(*) FROM mine, interactions GROUP BY ALL") == [
        (42, events)
    ]
    assert not (folder / "warehouse.duckdb.wal").exists()


def test_that_log_is_not_lost_if_the_swap_never_happens(folder, monkeypatch):
    crash_after_writing(folder)
    rename = Path.replace

    def stop_at_the_swap(file, target):
        if target.name == "warehouse.duckdb":
            raise KeyboardInterrupt
        return rename(file, target)

    monkeypatch.setattr(Path, "replace", stop_at_the_swap)
    with pytest.raises(KeyboardInterrupt):
        load(folder, "u,a\n")
    assert value(folder, "FROM mine") == 42


def test_a_log_whose_warehouse_was_moved_away_is_not_deleted(folder):
    crash_after_writing(folder)
    (folder / "warehouse.duckdb").rename(folder / "old.duckdb")
    with pytest.raises(EarspanError, match="without its database"):
        load(folder, "u,a\n")
    (folder / "warehouse.duckdb.wal").rename(folder / "old.duckdb.wal")
    load(folder, "u,a\n")
    with duckdb.connect(folder / "old.duckdb") as old:
        assert old.sql("FROM mine").fetchall() == [(42,)]


def test_a_warehouse_that_was_compacted_into_duckdbs_latest_format_is_taken_on(folder):
    with duckdb.connect(folder / "compact.duckdb") as db:
        db.execute(f"ATTACH '{folder}/warehouse.duckdb'; COPY FROM DATABASE warehouse TO compact")
        db.execute("CREATE TABLE mine AS SELECT 42")
    (folder / "compact.duckdb").replace(folder / "warehouse.duckdb")
    load(folder, "u,a\n")
    assert rows(folder, "SELECT mine.*, user_id FROM mine, interactions") == [(42, "u")]


def test_a_table_that_no_asset_builds_now_is_removed_and_a_view_of_it_stays(tmp_path, monkeypatch):
    folder = project_from(tmp_path, events="user_id,item_id\nu,a\n")
    build(folder, up_to=["flagged_users"])
    with duckdb.connect(folder / "warehouse.duckdb") as db:
        db.execute("CREATE VIEW flagged AS FROM flagged_users")
    monkeypatch.delitem(TABLES, "flagged_users")
    build(folder, up_to=["interactions"])
    names = {name for (name,) in rows(folder, "SHOW TABLES")}
    assert names & {"flagged", "flagged_users"} == {"flagged"}
    for table in ("table_status", "check_results"):
        assert not rows(folder, f"FROM {table} WHERE table_name = 'flagged_users'")
