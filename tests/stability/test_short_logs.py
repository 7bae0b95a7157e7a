"""Weeks, lags, and the longest pair of periods that a log allows."""

from datetime import date

import numpy as np
import pytest

from earspan.store.spans import longest_grain
from tests.support import build, change_setting, frame, project_from, rows, simulated_project, value


@pytest.mark.parametrize(
    ("first", "last", "grain"),
    [
        ("2023-10-01", "2024-06-30", "year"),
        ("2023-12-20", "2024-12-31", "month"),
        ("2023-12-20", "2025-02-01", "year"),
        ("2024-03-05", "2024-04-28", "month"),
        ("2024-03-10", "2024-04-06", "week"),
        ("2023-12-25", "2024-01-07", "week"),
        ("2024-03-08", "2024-03-17", None),
    ],
)
def test_the_longest_pair(first, last, grain):
    assert longest_grain(date.fromisoformat(first), date.fromisoformat(last)) == grain


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    """From Sunday 1 January to Tuesday 31 January, so four of its six weeks are complete."""
    dials = {"users": 200, "days": 31, "sessions_per_year": 700, "drift": 0.5, "drift_days": 7}
    folder = simulated_project(tmp_path_factory.mktemp("month"), "timezone=UTC", **dials)
    build(folder)
    return folder


def test_a_week_is_what_the_macro_gives_for_its_days(month):
    assert value(month, "SELECT count(DISTINCT week) FROM user_week_diversity") == 6
    columns = "SELECT user_id, plays, herfindahl, herfindahl_calibrated FROM {} ORDER BY 1"
    week = frame(month, columns.format("user_week_diversity WHERE week = '2023-01-09'"))
    days = frame(month, columns.format("user_diversity_between('2023-01-09', '2023-01-15')"))
    np.testing.assert_allclose(week.iloc[:, 1:], days.iloc[:, 1:], rtol=1e-9)


def test_a_lag_is_the_mean_over_pairs_of_complete_weeks(month):
    weeks = frame(
        month,
        """FROM user_week_diversity
        WHERE week BETWEEN '2023-01-02' AND '2023-01-23' AND round(plays * tag_coverage) >= 10""",
    ).pivot(index="user_id", columns="week", values="herfindahl")
    found = frame(month, "FROM stability_by_lag WHERE measure = 'herfindahl' ORDER BY lag")
    assert [*found["lag"]] == [1, 2, 3]
    for row in found.itertuples():
        pairs = [weeks.iloc[:, [at, at + row.lag]].dropna() for at in range(4 - row.lag)]
        each = [own.corr("spearman").iloc[0, 1] for own in pairs]
        assert row.spearman == pytest.approx(np.average(each, weights=[*map(len, pairs)]))
        assert (row.pairs, row.users) == (len(pairs), len({u for own in pairs for u in own.index}))
    assert found["spearman"].is_monotonic_decreasing
    assert (found["gap_high"] < 0).all()


def test_the_answer_and_the_shifts_speak_of_the_latest_complete_weeks(month):
    ((verdict, sentence),) = rows(
        month, "SELECT verdict, sentence FROM answers WHERE question = 'taste_change'"
    )
    assert verdict == "lower"
    assert sentence.startswith("From the week of 2023-01-16 to the next, people's breadth changed")
    assert rows(month, "SELECT DISTINCT grain FROM context_shifts") == [("week",)]


def test_a_log_that_grows_long_loses_its_weeks(tmp_path):
    folder = project_from(tmp_path, events="user_id,item_id,played_at\nu,a,2024-01-05\n")
    build(folder, up_to=["user_week_diversity"])
    assert value(folder, "SELECT count(*) FROM user_week_diversity") == 1
    with (folder / "input/events.csv").open("a") as events:
        events.write("u,a,2024-12-05\n")
    build(folder, up_to=["user_week_diversity"])
    assert value(folder, "SELECT count(*) FROM user_week_diversity") == 0


def test_a_long_log_has_weeks_only_on_request(service):
    assert value(service, "SELECT count(*) FROM user_week_diversity") == 0
    change_setting(service, 'weeks = "auto"', "weeks = true")
    build(service, up_to=["user_week_diversity"])
    plays = "SELECT sum(plays) FROM {}"
    assert value(service, plays.format("user_week_diversity")) == value(
        service, plays.format("interactions")
    )
