from datetime import date, timedelta

import numpy as np
import pytest

from earspan import connect
from earspan.measures.drift import Period, verdicts
from earspan.scaffold import init_project
from earspan.sql import files
from earspan.store.database import records
from tests.support import build, project_from, rows, shared

START, DAYS = date(2024, 1, 10), 320
WEEK = (1, 1, 1, 1, 1.5, 3, 0.3)
SHAPES = {
    "steady": lambda n: 200,
    "weekly": lambda n: 200 * WEEK[n % 7],
    "closed at weekends": lambda n: 200 * (n % 7 < 5),
    "growing": lambda n: 30 * 1.015**n,
    "growing from nothing": lambda n: (1 + 2 * n) * WEEK[n % 7],
    "a handful": lambda n: 4,
    "one now and then": lambda n: 0.7,
}


def log(listeners, seed=0, shares=lambda n: (0.8, 0.7, 0.05), days=DAYS, last_day_ended=True):
    """Listeners come by chance, and each plays a burst of one kind."""
    random = np.random.default_rng(seed)
    periods = []
    for n in range(days):
        bursts = random.geometric(0.1, random.poisson(listeners(n)))
        total = int(bursts.sum())
        parts = tuple(int(bursts[random.random(len(bursts)) < p].sum()) for p in shares(n))
        whole = int(n < days - 1 or last_day_ended)
        counts = (total, total, len(bursts), float(bursts @ bursts), total)
        periods.append(Period(START + timedelta(n), whole, *counts, parts))
    return periods


def found(periods):
    return {(v.grain, str(v.first_day), v.measure) for v in verdicts(periods) if v.drifted}


def day(n):
    return START + timedelta(n)


@pytest.mark.parametrize("shape", SHAPES)
def test_an_ordinary_log_raises_nothing(shape):
    assert [found(log(SHAPES[shape], seed)) for seed in range(5)] == [set()] * 5


@pytest.mark.parametrize("days", [23, 83, 86, 91, 100])
def test_an_unfinished_last_day_and_month_raise_nothing(days):
    def listeners(n):
        return SHAPES["weekly"](n) * (0.1 if n == days - 1 else 1)

    assert found(log(listeners, days=days, last_day_ended=False)) == set()


@pytest.mark.parametrize("shape", ["steady", "weekly", "growing"])
@pytest.mark.parametrize(
    ("factor", "measure"), [(0, "listeners"), (0.2, "events_per_day"), (4, "events_per_day")]
)
@pytest.mark.parametrize("odd", [200, DAYS - 1])
def test_one_odd_day_is_found_and_no_other(shape, factor, measure, odd):
    periods = log(lambda n: SHAPES[shape](n) * (factor if n == odd else 1))
    assert found(periods) == {("day", str(day(odd)), measure)}


@pytest.mark.parametrize(("factor", "measure"), [(0, "listeners"), (0.5, "events_per_day")])
def test_an_odd_month_is_found_and_the_return_to_normal_is_not(factor, measure):
    drifts = found(log(lambda n: 200 * (factor if day(n).month == 6 else 1)))
    assert {drift for drift in drifts if drift[0] == "month"} == {("month", "2024-06-01", measure)}


@pytest.mark.parametrize(
    ("shares", "measure"),
    [
        ((0.5, 0.7, 0.05), "tag_coverage"),
        ((0.8, 0.4, 0.05), "vector_coverage"),
        ((0.8, 0.7, 0.35), "unknown_contexts"),
        ((1, 1, 0), None),
    ],
)
def test_a_share_is_found_only_when_it_gets_worse(shares, measure):
    usual = (0.8, 0.7, 0.05)
    drifts = found(log(SHAPES["steady"], shares=lambda n: shares if day(n).month == 11 else usual))
    assert {drift[2] for drift in drifts} == {measure} - {None}
    assert all(drift[1] >= "2024-11-01" for drift in drifts)
    assert not measure or ("month", "2024-11-01", measure) in drifts


def test_drift_reaches_the_checks_and_the_report_and_stops_nothing(tmp_path):
    """February is missing. April has a third of the events, on a new item in a new context."""
    events = ["user_id,item_id,played_at,context"]
    for when in (date(2023, 12, 1) + timedelta(n) for n in range(152)):
        users, what = {2: (0, ""), 4: (10, "new")}.get(when.month, (30, "search"))
        events += [f"u{user},{what},{when} 12:00,{what}" for user in range(users)]
    folder = project_from(
        tmp_path,
        events="\n".join(events),
        item_tags="item_id,tag\nsearch,jazz\n",
        item_vectors="item_id,v0,v1\nsearch,1,0\nother,0,1\n",
    )
    build(folder, up_to=["partition_drift", "report"])
    months = """SELECT month(first_day), measure, observed, expected FROM partition_drift
        WHERE drifted AND grain = 'month' ORDER BY ALL"""
    assert rows(folder, months) == [
        (2, "listeners", 0, 30),
        (4, "events_per_day", 10, 30),
        (4, "tag_coverage", 0, 1),
        (4, "unknown_contexts", 1, 0),
        (4, "vector_coverage", 0, 1),
    ]
    checks = "SELECT passed, blocking FROM check_results WHERE check_name = 'drift'"
    assert rows(folder, checks) == [(False, False)] * 5
    assert "The latest is the day 2024-02-29" in (folder / "report/index.html").read_text()


def test_the_simulated_service_raises_nothing(built_service):
    assert rows(built_service, "FROM partition_drift WHERE drifted") == []
    assert rows(built_service, "SELECT count(DISTINCT measure) FROM partition_drift") == [(5,)]


@pytest.mark.slow
def test_the_demo_raises_only_its_experiment(demo):
    """For a week it has ten times the streams, in a context that maps to no channel."""
    found = rows(demo, "SELECT grain, first_day::TEXT, measure FROM partition_drift WHERE drifted")
    periods = [("month", "2023-06-01"), *(("day", f"2023-06-0{day}") for day in range(1, 8))]
    assert {*found} == {(*p, m) for p in periods for m in ("events_per_day", "unknown_contexts")}


def test_movielens_raises_nothing_until_a_month_is_lost(tmp_path):
    """Its ratings come in bursts, and four months of its first years have none."""
    init_project(tmp_path, [str(shared("data/ml-latest-small"))], ["embeddings.epochs=1"])
    build(tmp_path, up_to=["partition_drift"])
    assert rows(tmp_path, "FROM partition_drift WHERE drifted") == []
    with connect(tmp_path) as db:
        days = [Period(**row) for row in records(db, files.query("ingest/daily_totals"))]
    lost = [
        Period(day.first_day, 1, 0, 0, 0, 0, 0, (0, 0, 0))
        if str(day.first_day).startswith("2017-06")
        else day
        for day in days
    ]
    assert found(lost) == {("month", "2017-06-01", "listeners")}


def test_a_small_log_that_comes_like_clockwork_misses_its_month():
    def one(n):
        events = 40 * (day(n).day == 15 and day(n).month != 6)
        return Period(day(n), 1, events, events, 2 * bool(events), events**2 / 2, events, (0, 0, 0))

    assert found([*map(one, range(5, 190))]) == {("month", "2024-06-01", "listeners")}
