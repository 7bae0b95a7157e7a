"""Whatever reads all the events stays within `memory_limit`, also before the run itself."""

import weakref

import numpy as np
import pyarrow as pa
import pytest

from earspan.sources import inspection, staged_views
from earspan.sql import files
from earspan.sql.glossary import count
from earspan.sql.schema import Table
from earspan.store import memory, writing
from earspan.store.batches import in_batches
from earspan.store.database import literal, new_session, one_row, transaction
from earspan.store.memory import Budget
from tests.support import opened, project_from, quiet

LIMITS = "SELECT current_setting('memory_limit'), current_setting('threads')"


def test_a_run_and_an_inspection_give_duckdb_its_share(tmp_path, monkeypatch):
    events = "user_id,item_id,played_at\nu,a,2024-01-05\n"
    with opened(project_from(tmp_path, "memory_limit=2038.8608MB", events=events)) as context:
        limits = [one_row(context.db, LIMITS)]

    def expose(db, *arguments):
        limits.append(one_row(db, LIMITS))
        staged_views.expose(db, *arguments)

    monkeypatch.setattr(inspection, "expose", expose)
    inspection.inspect([str(tmp_path / "input")], context.settings, quiet)
    assert limits == [("200.0 MiB", 1)] * 2


@pytest.mark.parametrize(
    ("limit", "threads"), [("1GB", (1, 1)), ("4GB", (5, 4)), ("1TB", (64, 64))]
)
def test_a_machine_with_many_cores_uses_only_those_that_the_memory_allows(
    monkeypatch, limit, threads
):
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    assert Budget.of(limit)[1:] == threads


def test_files_of_the_same_hours_are_compared_in_less_memory_than_their_plays_take(tmp_path):
    file = literal(str(tmp_path / "events.parquet"))
    with new_session() as db:
        db.execute(
            f"""COPY (SELECT concat('input/part-', range % 2) AS file, range AS position,
                md5(least(range, 999_998)::TEXT) AS user_id, md5('a') AS item_id, 1 AS plays,
                '2024-01-05 10:30'::TIMESTAMPTZ AS played_at, 1 AS ms_played, 'radio' AS context,
                false AS skipped, 'A' AS artist, 'T' AS title, NULL::UBIGINT AS event_hash,
                'kept' AS outcome, true AS has_clock FROM range(1_000_000)) TO {file}"""
        )
        db.execute(f"CREATE VIEW read_events AS FROM {file}")
        db.execute("SET memory_limit = '120MB'; SET threads = 2")
        db.execute(f"SET temp_directory = {literal(str(tmp_path / 'spill'))}")
        in_batches(db, "found", "staging/overlaps", files.query("staging/repeated"))
        found = db.sql("SELECT file_hash = hash('input/part-1'), position, is_copy FROM found")
        assert found.fetchall() == [(True, 999_999, True)]


def test_rows_that_were_added_are_not_held_until_the_asset_ends():
    table, rows = Table("numbers", "number", "", (count("n", ""),)), np.arange(1000)
    with new_session() as db, transaction(db):
        writing.create(db, table)
        writing.append(db, table, pa.table({"n": rows}))
        held, rows = weakref.ref(rows), None
        assert held() is None
        assert one_row(db, "SELECT sum(n) FROM numbers") == (499_500,)


def test_a_query_that_does_not_fit_names_the_setting(tmp_path, monkeypatch, cli):
    monkeypatch.setattr(memory, "FEWEST_DATABASE_BYTES", 8e6)
    events = "".join(f"user {n},item {n}\n" for n in range(200_000))
    folder = project_from(tmp_path, "memory_limit=1GB", events=f"user_id,item_id\n{events}")
    status, _, errors = cli("run", folder)
    assert status == 1
    assert "Raise the setting memory_limit" in errors
    assert "Traceback" not in errors
    assert not (folder / "warehouse.duckdb").exists()
