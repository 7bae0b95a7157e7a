"""`expectations/TABLE.json` gates its table."""

import json

import dagster as dg
import pytest

from earspan import EarspanError, definitions
from earspan.assets.registry import TABLES
from earspan.orchestration.up_to_date import inputs_key
from earspan.project import Project
from earspan.quality import validation
from earspan.quality.suites import read_users_suites, suites_of
from earspan.settings import Settings
from earspan.store.database import new_session
from tests.support import build, contents, project_from, rows, value

EVENTS = """user_id,item_id,played_at,ms_played
secret-ann,a,2024-01-05 23:30,60000
secret-bo,b,2024-02-05 10:00,70000
"""
LONG_PLAY = "user_id,item_id,played_at,ms_played\nsecret-cy,a,2024-03-05 10:00,9000000\n"
LOADED = ["ingest_ledger", "user_month_level_diversity"]


def expect(kind, severity="critical", **kwargs):
    return {"type": f"expect_{kind}", "kwargs": kwargs, "severity": severity}


def short(most, **more):
    return expect("column_values_to_be_between", column="ms_played", max_value=most, **more)


def write_suite(folder, table, *expectations, encoding="utf-8"):
    (folder / "expectations").mkdir(exist_ok=True)
    text = json.dumps({"name": "mine", "expectations": expectations})
    (folder / f"expectations/{table}.json").write_text(text, encoding)


def judged(folder, table, query, *expectations, settings=None):
    """On the rows of a query, with no project behind them."""
    write_suite(folder, table, *expectations)
    project, table = Project(folder, settings or Settings()), TABLES[table]
    with new_session(project.settings.timezone) as db:
        db.execute(f"CREATE TABLE {table.name} AS {query}")
        suite = suites_of(project, table)[-1]
        return validation.on_every_row(db, table, suite, f"FROM {table.name}", project.settings)


def mine(folder):
    return rows(
        folder,
        "SELECT passed, blocking, message FROM check_results WHERE check_name = 'user_suite' "
        "ORDER BY rule",
    )


def test_one_bad_row_in_a_million_fails_and_no_batch_is_large(tmp_path, monkeypatch):
    sizes, call = [], validation.helper.call

    def noting_sizes(function, *arguments):
        sizes.append(len(arguments[-1]))
        return call(function, *arguments)

    monkeypatch.setattr(validation.helper, "call", noting_sizes)
    query = """SELECT range::TEXT AS item_id, 'a' AS tag_key,
        if(range = 876_543, 101, 1)::DOUBLE AS weight FROM range(1_000_000)"""
    at_most = expect("column_values_to_be_between", column="weight", max_value=100)
    (result,) = judged(tmp_path, "item_tags", query, at_most)
    assert (result.stops_run, result.observed) == (True, 1)
    assert result.rule.endswith("#1: expect_column_values_to_be_between(weight)")
    assert result.message == "1 offending row in all 1,000,000 rows."
    assert [json.loads(row)["item_id"] for row in result.offenders] == ["876543"]
    assert max(sizes) <= validation.BATCH_ROWS


SKEWED = """SELECT if(range = 999, '3', range::TEXT) AS item_id, 't' || range // 400 AS tag_key,
    CASE WHEN range < 50 THEN 100 WHEN range < 500 THEN 1 END::DOUBLE AS weight FROM range(1000)"""
WEIGHT, TAG = {"column": "weight"}, {"column": "tag_key"}
FIRST_TAG = {"row_condition": 'tag_key == "t0"', "condition_parser": "pandas"}
# Worked by hand. Of 500 weights, 50 are 100 and the others 1, and they all come first.
ACROSS_BATCHES = [
    (expect("column_values_to_be_between", **WEIGHT, max_value=1, mostly=0.9), True),
    (expect("column_values_to_be_between", **WEIGHT, max_value=1, mostly=0.91), False),
    (expect("column_values_to_be_between", **WEIGHT, max_value=1, mostly=0.87, **FIRST_TAG), True),
    (expect("column_values_to_be_between", **WEIGHT, max_value=1, mostly=0.88, **FIRST_TAG), False),
    (expect("column_values_to_not_be_null", **WEIGHT, mostly=0.5), True),
    (expect("column_values_to_not_be_null", **WEIGHT, mostly=0.51), False),
    (expect("column_values_to_be_unique", column="item_id"), False),
    (expect("column_values_to_be_unique", column="item_id", mostly=0.998), True),
    (expect("compound_columns_to_be_unique", column_list=["item_id", "tag_key"]), True),
    (expect("table_row_count_to_equal", value=1000), True),
    (expect("table_row_count_to_be_between", max_value=999), False),
    (expect("table_column_count_to_equal", value=3), True),
    (expect("column_to_exist", column="colour"), False),
    (expect("column_mean_to_be_between", **WEIGHT, min_value=10.89, max_value=10.91), True),
    (expect("column_mean_to_be_between", **WEIGHT, min_value=13.3, **FIRST_TAG), True),
    (expect("column_sum_to_be_between", **WEIGHT, max_value=5449), False),
    (expect("column_median_to_be_between", **WEIGHT, min_value=1, max_value=1), True),
    (expect("column_stdev_to_be_between", **WEIGHT, min_value=29.7, max_value=29.8), True),
    (expect("column_distinct_values_to_equal_set", **TAG, value_set=["t0", "t1", "t2"]), True),
    (expect("column_unique_value_count_to_be_between", **TAG, max_value=2), False),
    (
        expect("column_value_z_scores_to_be_less_than", **WEIGHT, threshold=3.1, double_sided=True),
        True,
    ),
]


@pytest.mark.parametrize("batch_rows", [100, 1000])
def test_batches_change_no_verdict(tmp_path, monkeypatch, batch_rows):
    monkeypatch.setattr(validation, "BATCH_ROWS", batch_rows)
    results = judged(tmp_path, "item_tags", SKEWED, *(own for own, _ in ACROSS_BATCHES))
    assert [own.passed for own in results] == [passed for _, passed in ACROSS_BATCHES]


def test_a_column_that_would_not_fit_is_refused(tmp_path):
    query = "SELECT 'a' AS item_id, 'a' AS tag_key, 1.0::DOUBLE AS weight FROM range(2_000_000)"
    tight = Settings(memory_limit="100MB")
    mean, spread = (
        expect(f"column_{name}_to_be_between", **WEIGHT, max_value=1) for name in ("mean", "stdev")
    )
    assert judged(tmp_path, "item_tags", query, mean, settings=tight)[0].passed
    with pytest.raises(EarspanError, match=r"stdev.* needs 2,000,000 rows in memory"):
        judged(tmp_path, "item_tags", query, spread, settings=tight)


def test_days_and_times_are_in_the_projects_zone(tmp_path):
    query = "SELECT '2024-01-01 00:30'::TIMESTAMPTZ AS played_at, DATE '2024-01-01' AS played_on"
    results = judged(
        *(tmp_path, "interactions", query),
        expect("column_values_to_be_between", column="played_at", min_value="2024-01-01"),
        expect("column_values_to_be_between", column="played_at", min_value="2024-01-01T00:00Z"),
        expect("column_values_to_not_be_in_set", column="played_on", value_set=["2024-01-01"]),
        settings=Settings(timezone="Europe/Paris"),
    )
    assert [own.passed for own in results] == [True, False, False]


def test_a_failure_replaces_nothing_and_an_edit_checks_again_without_rebuilding(tmp_path):
    folder = project_from(tmp_path, events=EVENTS)
    write_suite(folder, "interactions", short(100_000), encoding="utf-16")
    build(folder, up_to=LOADED)
    assert mine(folder) == [(True, True, "0 offending rows in all 2 rows.")]
    before, key = contents(folder), inputs_key(Project.open(folder))

    (folder / "input/events-2.csv").write_text(LONG_PLAY)
    with pytest.raises(EarspanError, match=r"be_between\(ms_played\): 1 offending row in the one"):
        build(folder, up_to=LOADED)
    assert contents(folder) == before
    assert value(folder, "SELECT offender ->> 'user_id' FROM check_failures") == "secret-cy"

    (folder / "input/events-2.csv").unlink()
    build(folder, up_to=LOADED)
    assert rows(folder, "FROM check_failures") == []
    write_suite(folder, "interactions", short(65_000, severity="warning"), short(80_000))
    assert inputs_key(Project.open(folder)) != key
    assert build(folder, up_to=LOADED) == []
    assert [own[:2] for own in mine(folder)] == [(False, False), (True, True)]
    assert value(folder, "SELECT offender ->> 'user_id' FROM check_failures") == "secret-bo"

    write_suite(folder, "interactions", short(65_000))
    for _ in range(2):
        with pytest.raises(EarspanError, match="1 offending row in all 2 rows"):
            build(folder, up_to=LOADED)
    (folder / "expectations/interactions.json").unlink()
    assert build(folder, up_to=LOADED) == []
    assert mine(folder) == rows(folder, "FROM check_failures") == []


def test_a_suite_that_changes_with_the_data_sees_the_old_rows_too(tmp_path):
    folder = project_from(tmp_path, events=EVENTS)
    write_suite(folder, "interactions", short(100_000))
    build(folder, up_to=LOADED)
    (folder / "input/events-2.csv").write_text(LONG_PLAY.replace("9000000", "40000"))
    write_suite(folder, "interactions", short(65_000))
    with pytest.raises(EarspanError, match="1 offending row in all 3 rows"):
        build(folder, up_to=LOADED)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("interaction", [short(1)], "Did you mean interactions.json"),
        ("interactions", '{"expectations": [', "cannot be read as JSON.*line 1"),
        ("interactions", [], 'no list of "expectations"'),
        ("interactions", [{"expectation_type": "x", "kwargs": {}}], "#1 needs .*Expectations 1"),
        ("interactions", [short(1), expect("nothing")], "#2 is not a valid.*expect_nothing"),
        ("interactions", [short(1, maximum=2)], "maximum extra fields"),
        ("interactions", [short(1, severity="grave")], "not a valid expectation"),
        ("interactions", [expect("column_values_to_be_null", column="play")], "mean plays"),
        ("interactions", [expect("column_values_to_be_increasing", column="plays")], "an order"),
    ],
)
def test_a_mistake_in_a_suite_is_named(tmp_path, name, text, message):
    write_suite(tmp_path, name, *text)
    if isinstance(text, str):
        (tmp_path / f"expectations/{name}.json").write_text(text)
    with pytest.raises(EarspanError, match=message):
        read_users_suites(Project(tmp_path, Settings()), TABLES.values())


def test_dagster_shows_the_results_and_no_user_id(tmp_path):
    folder = project_from(tmp_path, events=EVENTS)
    listed = {"column": "user_id", "value_set": ["secret-ann"]}
    write_suite(
        *(folder, "interactions"),
        expect("column_values_to_be_in_set", "warning", **listed),
        expect("column_distinct_values_to_be_in_set", "info", **listed),
    )
    defs = definitions(folder)
    graph = defs.resolve_asset_graph()
    assert dg.AssetCheckKey(dg.AssetKey("interactions"), "user_suite") in graph.asset_check_keys
    # This one comes after the definitions were loaded.
    write_suite(folder, "ingest_ledger", expect("table_row_count_to_equal", value=1))
    keys = [*map(dg.AssetKey, ("ingest_ledger", "interactions"))]
    result = defs.resolve_job_def("everything").execute_in_process(asset_selection=keys)
    checks = {(e.asset_key.path[0], e.check_name): e for e in result.get_asset_check_evaluations()}
    assert checks["interactions", "great_expectations"].passed
    assert checks["ingest_ledger", "user_suite"].passed
    assert not (own := checks["interactions", "user_suite"]).passed
    assert own.severity == dg.AssetCheckSeverity.WARN
    assert "expect_column_values_to_be_in_set(user_id): 1 offending row" in own.description
    assert "secret" not in repr(result.all_events)


def test_our_suite_is_a_starting_point_that_passes(service, cli):
    assert cli("expectations", service, "user_diversity")[0] == 0
    status, _, errors = cli("expectations", service, "user_diversity")
    assert (status, "is there already" in errors) == (1, True)
    assert "mean user_diversity" in cli("expectations", service, "user_diversty")[2]
    suite = json.loads((service / "expectations/user_diversity.json").read_text())
    few = expect("table_row_count_to_be_between", "warning", min_value=31)
    write_suite(service, "user_diversity", *suite["expectations"], few)
    assert build(service) == []
    count = len(suite["expectations"])
    page = (service / "report/index.html").read_text()
    assert f"expectations/user_diversity.json: {count} of {count + 1} checks passed" in page
    assert "did not hold, with a value of 30, in all 30 rows" in page
