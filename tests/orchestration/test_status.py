"""What Dagster shows is what the warehouse holds."""

import shutil

import dagster as dg
import pytest

import earspan
from earspan.assets.registry import OPTIONAL_TABLES
from earspan.orchestration import liveness, resources
from earspan.project import Project
from earspan.sources import arrivals
from tests.orchestration.dagster_view import DagsterView, reported
from tests.support import change_setting, contents, project_from, rows, value, write_files

HEADER = "user_id,item_id,played_at\n"
JANUARY, FEBRUARY, MARCH, APRIL = (f"2024-0{month}-01" for month in (1, 2, 3, 4))
MONTHS = {"interactions": "date_trunc('month', played_on)", "user_month_diversity": "month"}
LATE = {"events-9": f"{HEADER}new,a,2024-02-20\n"}
BEHIND = "SELECT table_name FROM table_status WHERE NOT is_current"

pytestmark = pytest.mark.slow


def month(number):
    """As many listeners as its number."""
    plays = (f"u{user},{item},2024-0{number}-05\n" for user in range(number) for item in "ab")
    return {f"events-{number}": HEADER + "".join(plays)}


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(arrivals, "QUIET_SECONDS", 0)


@pytest.fixture(scope="module")
def three_months(tmp_path_factory):
    settings = ("refresh.by=sensor", "refresh.quiet_seconds=0")
    folder = tmp_path_factory.mktemp("status")
    view = DagsterView(project_from(folder, *settings, **month(1), **month(2), **month(3)))
    assert view.launch(between="all").success
    view.instance.dispose()
    return folder


@pytest.fixture
def view(three_months, tmp_path):
    return DagsterView(shutil.copytree(three_months, tmp_path / "project"))


def assert_all_green_and_true(view):
    for name, period in MONTHS.items():
        stored = dict(
            rows(view.folder, f"SELECT {period}::DATE::TEXT, count(*) FROM {name} GROUP BY 1")
        )
        shown = view.partitions(name)
        assert {key: count for key, count in shown.items() if count} == stored
    assert (view.stale(), view.failed_checks(), rows(view.folder, BEHIND)) == (set(), set(), [])
    assert view.hidden_checks() == set()


def test_a_removed_month_and_a_new_one_are_published_by_materialize_all(view):
    (view.folder / "input/events-3.csv").unlink()
    assert not view.launch(between="all").success
    assert value(view.folder, "SELECT max(month(played_on)) FROM interactions") == 3
    change_setting(view.folder, 'missing_files = "stop"', 'missing_files = "drop"')
    assert view.launch(between="all").success
    assert_all_green_and_true(view)
    assert view.partitions("interactions") == {JANUARY: 2, FEBRUARY: 4, MARCH: 0}

    write_files(view.folder / "input", **month(4))
    assert view.launch(between="all").success  # whose definitions know no April
    assert_all_green_and_true(view)
    assert view.partitions("user_month_diversity")[APRIL] == 4


def test_a_backfill_of_the_events_alone_shows_what_it_leaves_behind(view):
    write_files(view.folder / "input", **LATE)
    assert view.launch("interactions", between=(FEBRUARY, FEBRUARY)).success
    assert view.partitions("user_month_diversity") == {JANUARY: 1, FEBRUARY: "UNSYNCED", MARCH: 3}
    behind = {name for (name,) in rows(view.folder, BEHIND)}
    assert {"user_diversity", "channel_gap", "dataset"} <= view.stale() - {"warehouse"} <= behind
    assert view.failed_checks() == {"warehouse.up_to_date"}

    assert reported(view.refresh(), "user_month_diversity") == {FEBRUARY}
    assert_all_green_and_true(view)


def test_events_that_were_loaded_alone_keep_their_titles_when_their_file_goes(view):
    titled = "user_id,item_id,played_at,title\nu0,c,2024-02-20,Third\n"
    write_files(view.folder / "input", **{"events-9": titled})
    assert view.launch("interactions", between="all").success
    (view.folder / "input/events-9.csv").unlink()
    assert view.launch(tags={resources.MISSING_FILES_TAG: "keep"}).success
    assert value(view.folder, "SELECT title FROM items WHERE item_id = 'c'") == "Third"


def test_a_rejected_file_fails_one_check_and_the_next_good_run_clears_it(view):
    before = contents(view.folder)
    bad = view.folder / "input/events-9.csv"
    bad.write_text(HEADER + "u0,a,someday\n" * 9 + "u0,a,2024-01-09\n")
    assert not view.launch(between="all").success
    assert view.failed_checks() == {"ingest_ledger.rejected_rows"}
    assert contents(view.folder) == before

    bad.unlink()
    assert view.refresh().success
    assert_all_green_and_true(view)


def test_after_a_cancel_the_warehouse_says_what_is_not_published(view, monkeypatch):
    def cancelled_midway(asset, *arguments, real=resources.run_asset):
        if asset.name == "dataset":
            raise KeyboardInterrupt
        return real(asset, *arguments)

    write_files(view.folder / "input", **LATE)
    with monkeypatch.context() as patch:
        patch.setattr(resources, "run_asset", cancelled_midway)
        assert not view.launch(between="all").success
    assert value(view.folder, "SELECT count(*) FROM interactions") == 12
    assert view.failed_checks() == {"warehouse.published"}
    assert "warehouse" in view.stale()
    assert view.partitions("interactions") == {JANUARY: 2, FEBRUARY: "UNSYNCED", MARCH: 6}

    # As the last run of a backfill does, it publishes what others have built.
    assert view.launch("warehouse").success
    assert view.partitions("interactions") == {JANUARY: 2, FEBRUARY: 5, MARCH: 6}
    assert view.hidden_checks() == set()

    assert view.refresh().success
    assert_all_green_and_true(view)


def test_a_killed_run_that_dagster_saw_end_is_shown_as_not_published(view, monkeypatch):
    write_files(view.folder / "input", **LATE)
    with monkeypatch.context() as patch:  # a killed process says nothing, and leaves its file
        patch.setattr(resources.ProjectRun, "publish", lambda _: 1 / 0)
        patch.setattr(resources.warehouse, "report_unpublished", lambda *_: None)
        killed = view.launch(between="all")
    project = Project.open(view.folder)
    (project.running / killed.run_id).touch()
    assert liveness.has_killed_runs(project)
    liveness.end_killed_runs(project, view.instance)
    assert view.partitions("interactions") == {JANUARY: 2, FEBRUARY: "UNSYNCED", MARCH: 6}
    assert view.failed_checks() == {"warehouse.published"}


def test_tables_count_as_published_if_only_the_report_fails(view):
    write_files(view.folder / "input", **LATE)
    shutil.rmtree(view.folder / "report")
    (view.folder / "report").touch()
    assert not view.refresh().success
    assert value(view.folder, "SELECT count(*) FROM interactions") == 13
    assert (view.partitions("interactions")[FEBRUARY], view.failed_checks()) == (5, set())


def test_rankers_that_are_off_are_trained_only_by_their_job_and_never_dropped_in_silence(view):
    built = "SELECT count(*) FROM table_status WHERE table_name = 'ranked_lists'"
    graph = view.defs.resolve_asset_graph()
    assert not {*map(dg.AssetKey, OPTIONAL_TABLES)} & graph.materializable_asset_keys
    assert value(view.folder, built) == 0
    assert view.launch(job="rankers").success
    assert value(view.folder, built) == 1
    assert "ranker_audit" not in view.stale()

    write_files(view.folder / "input", **month(4))
    assert view.refresh().success
    assert {"ranked_lists", "ranker_audit"} <= {name for (name,) in rows(view.folder, BEHIND)}
    assert "ranker_audit" in view.stale()
    assert view.launch(job="rankers").success
    assert "ranker_audit" not in view.stale()


def test_merged_into_a_teams_definitions_it_publishes_for_their_asset(view):
    @dg.asset(deps=[["music", "warehouse"]])
    def events_counted():
        return value(view.folder, "SELECT count(*) FROM interactions")

    write_files(view.folder / "input", **month(4))
    ours = earspan.definitions(view.folder, prefix="music")
    job = dg.define_asset_job("all", executor_def=dg.in_process_executor)
    merged = dg.Definitions.merge(ours, dg.Definitions([events_counted], jobs=[job]))
    assert merged.resolve_job_def("all").execute_in_process().asset_value("events_counted") == 20


def test_a_stray_day_is_loaded_and_costs_no_event_for_the_days_between(tmp_path):
    days = "".join(f"u,a,2024-01-{day:02}\n" for day in range(1, 11))
    events = f"{HEADER}u,a,1975-06-01\n{days}"
    view = DagsterView(project_from(tmp_path, "partitions=daily", events=events))
    assert len(reported(view.launch("interactions", between="all"))) == 10
    assert sum(view.partitions("interactions").values()) == 11
    assert value(tmp_path, "SELECT min(year(played_on)) FROM interactions") == 1975
