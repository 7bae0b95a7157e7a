import shutil
import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pytest

from earspan import EarspanError, connect
from earspan.store import publish
from earspan.store.published_macros import MACROS, SIGNATURE
from tests.support import build, contents, project_from, rows, value

COUNT = "SELECT count(*) FROM interactions"
CLIENT = """
import os, sys, duckdb
db = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "read")
for query in sys.stdin:
    print(db.execute(query).fetchall(), flush=True)
os._exit(0)  # as if it crashed, leaving any write-ahead log behind
"""


@contextmanager
def client(folder, mode):
    command = [sys.executable, "-c", CLIENT, folder / "warehouse.duckdb", mode]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def ask(query):
            print(query, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        yield ask


def load(folder, events):
    (folder / "input/events.csv").write_text("user_id,item_id\n" + "u,a\n" * events)
    build(folder, only=["interactions"])


@pytest.fixture
def folder(tmp_path):
    load(project_from(tmp_path, events="user_id,item_id\n"), 1)
    return tmp_path


def test_open_readers_block_nothing_and_keep_their_snapshot(folder):
    with client(folder, "read") as ask, connect(folder) as ours:
        assert ask(COUNT) == "[(1,)]"
        load(folder, 2)
        assert ask(COUNT) == "[(1,)]"
        assert ours.sql(COUNT).fetchall() == [(1,)]
        assert value(folder, COUNT) == 2


def test_what_users_made_survives(folder):
    with duckdb.connect(folder / "warehouse.duckdb") as db:
        db.execute("""
            CREATE SCHEMA mine;
            CREATE TABLE mine.interactions (id INTEGER PRIMARY KEY);
            INSERT INTO mine.interactions VALUES (5);
            CREATE TABLE "My 'notes'" AS SELECT 'kept' AS note;
            CREATE VIEW total AS SELECT count(*) AS n FROM interactions;
            CREATE MACRO twice(x) AS 2 * x;
        """)
    for events in (2, 3):
        load(folder, events)
        query = """SELECT id, note, twice(n) FROM mine.interactions, "My 'notes'", total"""
        assert rows(folder, query) == [(5, "kept", 2 * events)]


def test_a_users_table_is_never_replaced_by_one_of_ours(folder):
    with duckdb.connect(folder / "warehouse.duckdb") as db:
        db.execute("CREATE TABLE Contexts AS SELECT 'mine'")
    with pytest.raises(EarspanError, match="Your contexts"):
        build(folder, only=["contexts"])
    assert value(folder, "FROM contexts") == "mine"


def test_a_writer_loses_nothing_and_neither_does_the_run(folder, monkeypatch):
    monkeypatch.setattr(publish, "SECONDS_TO_WAIT_FOR_WRITER", 0)
    with client(folder, "write") as ask:
        ask("CREATE TABLE mine AS SELECT 42")
        with pytest.raises(EarspanError, match="open for writing"):
            load(folder, 2)
    assert (folder / "warehouse.duckdb.wal").exists()
    assert build(folder, only=["interactions"]) == []
    assert not (folder / "warehouse.duckdb.wal").exists()
    assert rows(folder, f"SELECT *, ({COUNT}) FROM mine") == [(42, 2)]


def test_the_warehouse_is_in_the_format_of_duckdb_1_4(folder):
    query = (
        "SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = 'warehouse'"
    )
    assert value(folder, query) == "v1.4.0+"


def test_the_tables_are_on_disk_once_and_a_lost_state_folder_loses_none(folder):
    assert not (folder / ".earspan/working.duckdb").exists()
    shutil.rmtree(folder / ".earspan")
    assert build(folder, only=["playlists"]) == ["playlists"]
    assert value(folder, COUNT) == 1
    assert build(folder, only=["interactions"]) == []


@pytest.mark.parametrize("table", ["earspan_store.events", "contexts"])
def test_a_table_of_ours_that_someone_changed_is_built_again_and_never_left_out(folder, table):
    build(folder, only=["contexts"])
    before = contents(folder)
    change_warehouse(folder, f"DELETE FROM {table}")
    with pytest.raises(EarspanError, match="Run everything once"):
        build(folder, only=["playlists"])
    assert build(folder, up_to=["contexts"])
    assert contents(folder).items() > before.items()


def measure(folder, events):
    (folder / "input/events.csv").write_text("user_id,item_id\n" + "u,a\n" * events)
    build(folder, up_to=["item_tags"])


@pytest.fixture(scope="module")
def built_with_macros(tmp_path_factory):
    files = {"events": "user_id,item_id\n", "item_tags": "item_id,tag\na,jazz\n"}
    measure(folder := project_from(tmp_path_factory.mktemp("macros"), **files), 1)
    return folder


@pytest.fixture
def with_macros(built_with_macros, tmp_path):
    return shutil.copytree(built_with_macros, tmp_path / "project")


def change_warehouse(folder, statements):
    with duckdb.connect(folder / "warehouse.duckdb") as db:
        db.execute(statements)


def test_our_macros_are_replaced_and_what_users_built_on_them_survives(with_macros):
    change_warehouse(
        with_macros,
        f"""CREATE VIEW a_view AS SELECT plays FROM user_diversity_between();
        CREATE MACRO z_macro() AS TABLE FROM a_view, (SELECT volume FROM tag_diversity_between());
        CREATE MACRO a_macro() AS TABLE FROM z_macro();
        CREATE SCHEMA mine;
        CREATE MACRO mine.user_diversity_of(x) AS x + 1;
        CREATE MACRO retired() AS TABLE SELECT 1;
        COMMENT ON MACRO TABLE retired IS 'Of an earlier release. {SIGNATURE}';""",
    )
    for events in (2, 3):
        measure(with_macros, events)
        query = "SELECT *, mine.user_diversity_of(1) FROM a_macro()"
        assert rows(with_macros, query) == [(events, events, 2)]
    assert rows(with_macros, "FROM duckdb_functions() WHERE function_name = 'retired'") == []


def test_a_warehouse_from_before_the_macros_gains_them(with_macros):
    drops = "".join(f"DROP MACRO TABLE IF EXISTS {macro.name};" for macro in MACROS)
    change_warehouse(with_macros, f"{drops} CREATE MACRO twice(x) AS 2 * x")
    measure(with_macros, 1)
    assert value(with_macros, "SELECT twice(plays) FROM user_diversity_between()") == 2


def test_a_users_macro_is_never_replaced_by_one_of_ours(with_macros):
    change_warehouse(with_macros, "CREATE OR REPLACE MACRO tag_diversity_of() AS TABLE SELECT 7")
    with pytest.raises(EarspanError, match="Your macro tag_diversity_of"):
        measure(with_macros, 1)
    assert value(with_macros, "FROM tag_diversity_of()") == 7
