"""Whole runs through Dagster."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import dagster as dg
import pytest

from earspan import definitions
from earspan.assets.registry import TABLES
from earspan.orchestration.instance import dagster_home
from earspan.orchestration.partitions import Partitions, known_partitions
from earspan.project import Project
from earspan.store.spans import EVERYTHING, Span
from tests.support import CHECKOUT, build, contents, earspan, project_from, rows, shared, value


def history(folder):
    return dg.DagsterInstance.from_config(str(dagster_home(Project.open(folder))))


def known_days(folder):
    partitions = known_partitions(Project.open(folder))
    return partitions.first_day, partitions.last_day


@pytest.mark.slow
def test_two_backfills_at_once_take_turns_and_readers_see_whole_runs(tmp_path):
    events = shared("cases/duckdb_lock_backfill/events.csv").read_text()
    folder = project_from(tmp_path, events=events)
    seen = set()
    with ThreadPoolExecutor() as pool:
        runs = [
            pool.submit(earspan, "run", folder, *dates)
            for dates in (["--to", "2024-02-15"], ["--from", "2024-02-29"])
        ]
        while not all(run.done() for run in runs):
            if (folder / "warehouse.duckdb").exists():
                seen.update(
                    rows(folder, "SELECT events, (SELECT count(*) FROM interactions) FROM dataset")
                )
            time.sleep(0.3)
    assert [run.result().returncode for run in runs] == [0, 0]
    assert seen
    assert seen <= {(4, 4), (10, 10), (12, 12)}
    assert rows(folder, "SELECT count(*) FROM interactions GROUP BY month(played_on)") == [(2,)] * 6


def test_a_failed_check_stops_the_run_and_dagster_learns_no_user_id(tmp_path, cli):
    good = "user_id,item_id,played_at\nsecret-listener,a,2024-01-05\n"
    folder = project_from(tmp_path, events=good)
    build(folder, up_to=["item_embeddings"])
    fitted_by = "SELECT run_id FROM table_status WHERE table_name = 'item_embeddings'"
    assert cli("run", folder, "--refit")[0] == 0
    assert value(folder, fitted_by) != "test"
    before = contents(folder)
    (folder / "input/events.csv").write_text(good + "secret-listener,b,someday\n")

    status, _, errors = cli("run", folder)
    assert status == 1
    assert "malformed rows stay within streams.max_rejected_share': found 1" in errors
    assert "Traceback" not in errors
    assert contents(folder) == before
    assert "secret-listener" in value(folder, "SELECT offender FROM check_failures")

    with history(folder) as instance:
        failed, succeeded = instance.get_runs()
        events = [e.dagster_event for e in instance.all_logs(failed.run_id) if e.dagster_event]
        earlier = [e.dagster_event for e in instance.all_logs(succeeded.run_id) if e.dagster_event]
    assert [e.step_key for e in events if e.is_step_start] == ["ingest_ledger"]
    assert not any(e.is_step_materialization for e in events)
    assert failed_checks(events) == [("rejected_rows", dg.AssetCheckSeverity.ERROR)]
    assert failed_checks(earlier) == [("usable_space", dg.AssetCheckSeverity.WARN)]
    for file in (folder / ".earspan/dagster").rglob("*"):
        assert not file.is_file() or b"secret-listener" not in file.read_bytes(), file


def failed_checks(events):
    results = [
        e.event_specific_data for e in events if e.event_type_value == "ASSET_CHECK_EVALUATION"
    ]
    return [(result.check_name, result.severity) for result in results if not result.passed]


def test_daily_partitions_follow_the_data(tmp_path, cli):
    events = "user_id,item_id,played_at\nu,a,2024-02-27\nu,a,2024-02-28\n"
    folder = project_from(tmp_path, "partitions=daily", events=events)
    assert known_days(folder) == (date(2024, 2, 27), date(2024, 2, 28))
    (folder / "input/events.csv").write_text(events + "u,a,2024-02-29 23:59:59\nu,a,2024-03-01\n")
    assert "No partition touches" in cli("run", folder, "--from", "2024-03-02")[2]
    assert cli("run", folder, "--from", "2024-02-28", "--to", "2024-02-29")[0] == 0
    assert rows(folder, "SELECT day(played_on) FROM interactions ORDER BY 1") == [(28,), (29,)]
    with history(folder) as instance:
        loaded = instance.get_materialized_partitions(dg.AssetKey("interactions"))
    assert loaded == {"2024-02-28", "2024-02-29"}


@pytest.mark.parametrize("grain", ["month", "day"])
def test_the_open_period_and_later_ones_have_partitions(grain):
    partitions = Partitions(date.today(), date.today() + timedelta(days=400), grain)
    keys = partitions.definition().get_partition_keys()
    assert (keys[0], keys[-1]) == (
        partitions.key(partitions.first_day),
        partitions.key(partitions.last_day),
    )


def test_the_outermost_partitions_take_data_beyond_the_range():
    partitions = Partitions(date(2024, 1, 1), date(2024, 3, 31), "month")
    assert partitions.window("2024-02-01", "2024-02-01") == Span.of("month", date(2024, 2, 1))
    assert partitions.window("2024-01-01", "2024-03-01") == EVERYTHING


def test_one_asset_publishes_with_its_figures(service):
    job = definitions(service).resolve_implicit_global_asset_job_def()
    before = (service / "warehouse.duckdb").stat().st_ino
    result = job.execute_in_process(asset_selection=[dg.AssetKey("tag_diversity")])
    assert (service / "warehouse.duckdb").stat().st_ino != before
    events = result.get_asset_materialization_events()
    (event,) = (event for event in events if event.asset_key.path == ["tag_diversity"])
    figures = {key: entry.value for key, entry in event.materialization.metadata.items()}
    assert figures["dagster/row_count"] == value(service, "SELECT count(*) FROM tag_diversity")
    assert figures["data"] == "simulated"
    assert "median herfindahl" in figures


def test_an_asset_without_its_inputs_says_what_to_launch(tmp_path):
    folder = project_from(tmp_path, events="user_id,item_id\nu,a\n")
    job = definitions(folder).resolve_implicit_global_asset_job_def()
    with pytest.raises(dg.Failure, match="contexts needs interactions"):
        job.execute_in_process(asset_selection=[dg.AssetKey("contexts")])


def test_the_asset_graph_is_described_and_partitioned(built_service):
    defs = definitions(built_service)
    dg.Definitions.validate_loadable(defs)
    specs = {spec.key.path[0]: spec for spec in defs.resolve_all_asset_specs()}
    for name in TABLES:
        assert specs[name].description.startswith("Simulated data. One row per")
        assert specs[name].metadata["dagster/column_schema"].columns
    assert {dependency.asset_key.path[0] for dependency in specs["warehouse"].deps} == {*TABLES}
    monthly = {name for name, table in TABLES.items() if "month" in table.key}
    assert "user_month_diversity" in monthly
    assert {name for name in specs if specs[name].partitions_def} == {"interactions", *monthly}


def test_the_workspace_loads_before_the_demo_has_run(tmp_path):
    command = [
        sys.executable,
        "-m",
        "dagster",
        "definitions",
        "validate",
        "-w",
        CHECKOUT / "workspace.yaml",
    ]
    shutil.copy(CHECKOUT / "dagster.yaml", tmp_path)
    environment = os.environ | {"EARSPAN_PROJECT": "", "DAGSTER_HOME": str(tmp_path)}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert known_days(tmp_path / "demo") == (date(2023, 1, 1), date(2025, 12, 31))
