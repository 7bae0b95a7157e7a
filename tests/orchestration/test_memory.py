"""Whatever reads all the events stays within `memory_limit`, also before the run itself."""

import pytest

from earspan.orchestration import day_range
from earspan.project import Project
from earspan.sources import inspection, staged_views
from earspan.sql import files
from earspan.store.database import literal, new_session, scalar
from tests.support import project_from, quiet


@pytest.mark.parametrize("module", [day_range, inspection])
def test_duckdb_gets_half(tmp_path, monkeypatch, module):
    events = "user_id,item_id,played_at\nu,a,2024-01-05\n"
    project = Project.open(project_from(tmp_path, "memory_limit=512MiB", events=events))
    limits = []

    def expose(db, *arguments):
        limits.append(scalar(db, "SELECT current_setting('memory_limit')"))
        staged_views.expose(db, *arguments)

    monkeypatch.setattr(module, "expose", expose)
    day_range.refresh_days(project, quiet)
    inspection.inspect([str(tmp_path / "input")], project.settings, quiet)
    assert limits == ["256.0 MiB"]


def test_files_of_the_same_hours_are_compared_in_less_memory_than_their_plays_take(tmp_path):
    file = literal(str(tmp_path / "events.parquet"))
    with new_session() as db:
        db.execute(
            f"""COPY (SELECT concat('input/part-', range % 2) AS file, range AS position,
                md5(least(range, 999_998)::TEXT) AS user_id, md5('a') AS item_id, 1 AS plays,
                '2024-01-05 10:30'::TIMESTAMPTZ AS played_at, 1 AS ms_played, 'radio' AS context,
                'kept' AS outcome, true AS has_clock FROM range(1_000_000)) TO {file}"""
        )
        db.execute(f"CREATE VIEW staged_read_events AS FROM {file}")
        db.execute("SET memory_limit = '120MB'; SET threads = 2")
        db.execute(f"SET temp_directory = {literal(str(tmp_path / 'spill'))}")
        assert db.sql(files.query("staging/overlaps")).fetchall() == [("input/part-1", 999_999)]
