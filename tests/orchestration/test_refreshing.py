"""New data: the sensor, the schedule, files that are not complete, and runs with nothing to do."""

import subprocess
import sys

import dagster as dg
import pytest

from earspan.orchestration.resources import MAIN_JOB
from earspan.orchestration.up_to_date import is_up_to_date
from earspan.project import Project
from earspan.sources import arrivals
from tests.orchestration.dagster_view import DagsterView, reported
from tests.support import build, change_setting, project_from, rows, write_files

HEADER = "user_id,item_id,played_at\n"
NIGHTS = {f"events-{n}": f"{HEADER}u,a,2024-0{n}-05\nv,b,2024-0{n}-06\n" for n in (1, 2, 3)}
BY_MONTH = "SELECT month(played_on), count(*) FROM interactions GROUP BY 1 ORDER BY 1"


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(arrivals, "QUIET_SECONDS", 0)
    monkeypatch.setattr(arrivals, "SECONDS_TO_WAIT", 0.3)
    monkeypatch.setattr("earspan.orchestration.resources.UNATTENDED_SECONDS_TO_WAIT", 0.3)


@pytest.fixture
def nightly(tmp_path):
    settings = ("refresh.by=sensor", "refresh.quiet_seconds=0", "refresh.missing_files=drop")
    return project_from(tmp_path, *settings, **NIGHTS)


@pytest.mark.slow
def test_the_sensor_refreshes_the_partitions_that_files_touch(nightly, cli):
    daemon = DagsterView(nightly)
    assert reported(daemon.refresh()) == {"2024-01-01", "2024-02-01", "2024-03-01"}
    assert daemon.tick() == "Nothing has changed since the last run."

    # A new month with a late event, and a file withdrawn. The definitions know no May.
    write_files(nightly / "input", **{"events-4": f"{HEADER}u,c,2024-05-01\nu,c,2024-01-31\n"})
    (nightly / "input/events-3.csv").unlink()
    assert reported(daemon.refresh()) == {"2024-01-01", "2024-03-01", "2024-05-01"}
    assert rows(nightly, BY_MONTH) == [(1, 3), (2, 2), (5, 1)]
    assert daemon.stale() == set()

    warehouse, runs = (nightly / "warehouse.duckdb").stat(), daemon.instance.get_runs_count()
    status, output, errors = cli("run", nightly)
    assert (status, "Users: 2" in output, "Nothing has changed" in errors) == (0, True, True)
    assert (nightly / "warehouse.duckdb").stat().st_mtime_ns == warehouse.st_mtime_ns
    assert daemon.instance.get_runs_count() == runs
    script = (
        "import sys; import earspan.cli.main, earspan.orchestration.up_to_date; print(*sys.modules)"
    )
    assert (
        "dagster" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )

    # Dagster and the warehouse agree on what a setting leaves behind.
    change_setting(nightly, "head_share = 0.2", "head_share = 0.5")
    assert not is_up_to_date(Project.open(nightly))
    build(nightly, only=["playlists"])
    behind = {
        name
        for (name,) in rows(nightly, "SELECT table_name FROM table_status WHERE NOT is_current")
    }
    assert "exposure" in daemon.stale() <= behind
    change_setting(nightly, "head_share = 0.5", "head_share = 0.2")
    assert daemon.stale() == set()
    assert not is_up_to_date(Project.open(nightly))  # the warehouse has been replaced since


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_file_that_is_open_for_writing_is_not_read(nightly, cli):
    daemon = DagsterView(nightly)
    with (nightly / "input/events-4.csv").open("w") as file:
        file.write(f"{HEADER}u,a,2024-04-0")
        file.flush()
        assert daemon.tick() == "input/events-4.csv may still be being written."
        status, _, errors = cli("run", nightly)
        assert (status, "events-4.csv is still being written" in errors) == (1, True)
        scheduled = daemon.defs.resolve_schedule_def("on_schedule").tags
        with pytest.raises(dg.Failure, match="being written"):
            daemon.defs.resolve_job_def(MAIN_JOB).execute_in_process(tags=scheduled)
    assert isinstance(daemon.tick(), dg.RunRequest)


def test_the_sensor_waits_for_quiet_and_gives_up_on_files_that_keep_failing(nightly):
    daemon = DagsterView(nightly)
    change_setting(nightly, "quiet_seconds = 0", "quiet_seconds = 60")
    assert "may still be being written" in daemon.tick()
    change_setting(nightly, "quiet_seconds = 60", "quiet_seconds = 0")
    assert [isinstance(daemon.tick(), dg.RunRequest) for _ in range(4)] == [True] * 3 + [False]
    write_files(nightly / "input", **{"events-3": HEADER})
    assert isinstance(daemon.tick(), dg.RunRequest)
    change_setting(nightly, "top = ", "tpo = ")
    assert "Did you mean tags.top?" in daemon.tick()


def test_a_run_killed_as_it_starts_does_not_stop_the_sensor_for_ever(nightly, monkeypatch):
    daemon = DagsterView(nightly)
    tags = {**daemon.tick().tags, "dagster/sensor_name": "new_data"}
    run = daemon.instance.add_run(
        dg.DagsterRun(MAIN_JOB, tags=tags, status=dg.DagsterRunStatus.STARTING)
    )
    daemon.instance.report_engine_event("Its process is starting.", run)
    assert daemon.tick() == "A run is under way."
    monkeypatch.setattr("earspan.orchestration.liveness.SECONDS_OF_SILENCE", 0)
    assert isinstance(daemon.tick(), dg.RunRequest)
    assert daemon.instance.get_run_by_id(run.run_id).is_failure
    assert daemon.instance.run_monitoring_enabled  # which does the same for backfills


def test_the_settings_choose_between_sensor_and_schedule(nightly, cli):
    def running():
        defs = DagsterView(nightly).defs
        return {
            d.name for d in (*defs.sensors, *defs.schedules) if d.default_status.name == "RUNNING"
        }

    assert running() == {"new_data"}
    change_setting(nightly, 'by = "sensor"', 'by = "schedule"')
    assert running() == {"on_schedule"}
    change_setting(nightly, 'by = "schedule"', 'by = "hand"')
    assert running() == set()
    change_setting(nightly, '"0 5 * * *"', '"nightly"')
    assert "is not a cron expression" in cli("run", nightly)[2]
