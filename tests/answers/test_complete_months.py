"""Which days the estimates over the whole history rest on. The listening is simulated."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from earspan.sources.simulation.files import write_simulation
from earspan.sources.simulation.service import Service
from tests.support import SMALL_SERVICE, build, frame, project_from, rows, value

ON_COMPLETE_MONTHS = (
    *("channel_gap", "user_channel_gap", "channel_joint", "channel_contrasts"),
    *("stability", "stability_transitions", "stability_details", "context_shifts"),
    *("user_adjusted_diversity", "narrowness", "outcome_window", "user_outcomes"),
)
RATIOS = """(SELECT grain, first_day, channel, matched_users, COLUMNS('_ratio')
    FROM collective_diversity WHERE matched_users IS NOT NULL)"""
TASTE = """(SELECT user_id, own_overlap, without_taste
    FROM user_null_models WHERE own_overlap IS NOT NULL)"""
LAST_DAYS = "SELECT table_name, last_event_on FROM table_status"
SAID = "SELECT text FROM report WHERE text LIKE '%complete months%'"


def log_of(folder, first, last):
    """November 2024 brings a user, an item and a context that each sort before all others."""
    source = folder / "input"
    write_simulation(source, Service(**SMALL_SERVICE | {"users": 60}))
    events = pd.read_csv(source / "events.csv")
    november = events[events.played_at.between("2024-11", "2024-12")]
    new = november.assign(user_id="a newcomer"), november.assign(item_id="a hit", context="album")
    events = pd.concat([events, *new])
    events = events[events.played_at.str[:10].between(first, last)]
    # The vocabulary and the vectors belong to the fit, so every log is given the same ones.
    tags = pd.read_csv(source / "item_tags.csv")
    tags = pd.concat([tags, tags[:1].assign(item_id="a hit")])
    songs = ["a hit", *pd.read_csv(source / "items.csv").item_id]
    vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(len(songs), 4)), songs)
    project_from(
        folder,
        "comparisons.min_group_size=5",
        events=events.to_csv(index=False),
        item_tags=tags.to_csv(index=False),
        item_vectors=vectors.add_prefix("v").to_csv(index_label="item_id"),
    )
    build(folder, up_to=["report"])
    return folder


@pytest.fixture(scope="module")
def mid_month(tmp_path_factory):
    return log_of(tmp_path_factory.mktemp("mid_month"), "2023-01-01", "2024-11-15")


@pytest.fixture(scope="module")
def month_end(tmp_path_factory):
    return log_of(tmp_path_factory.mktemp("month_end"), "2023-01-01", "2024-10-31")


@pytest.mark.parametrize(
    "results",
    [*ON_COMPLETE_MONTHS, pytest.param(RATIOS, id="ratios"), pytest.param(TASTE, id="taste")],
)
def test_the_open_month_of_a_long_log_changes_no_estimate(mid_month, month_end, results):
    found, expected = (frame(f, f"FROM {results} ORDER BY ALL") for f in (mid_month, month_end))
    assert len(expected)
    pd.testing.assert_frame_equal(found, expected, rtol=1e-9, atol=1e-12)


def test_the_open_month_still_counts_in_the_descriptions(mid_month):
    plays = value(mid_month, "SELECT sum(plays) FROM interactions")
    assert value(mid_month, "SELECT sum(plays) FROM user_diversity") == plays
    by_month = "SELECT sum(plays) FROM user_month_level_diversity WHERE level = 'item'"
    assert value(mid_month, by_month) == plays


def test_the_warehouse_and_the_report_say_where_the_estimates_end(mid_month):
    ends = date(2024, 10, 31), date(2024, 11, 15)
    assert rows(mid_month, "SELECT complete_until, last_day FROM dataset") == [ends]
    last_of = dict(rows(mid_month, LAST_DAYS))
    assert {last_of[table] for table in ON_COMPLETE_MONTHS} == {ends[0]}
    assert last_of["user_diversity"] == ends[1]
    assert value(mid_month, SAID).endswith("complete months, up to 2024-10-31.")
    assert "complete months, up to 2024-10-31." in (mid_month / "report/index.html").read_text()


def test_a_log_that_ends_with_a_month_needs_no_such_note(month_end):
    ends = "SELECT complete_until, last_day FROM dataset"
    assert rows(month_end, ends) == [(None, date(2024, 10, 31))]
    assert rows(month_end, SAID) == []


def test_a_log_of_under_a_year_uses_every_day(tmp_path):
    log_of(tmp_path, "2023-12-01", "2024-11-15")
    assert value(tmp_path, "SELECT complete_until FROM dataset") is None
    assert rows(tmp_path, SAID) == []
    last_of = dict(rows(tmp_path, LAST_DAYS))
    assert {last_of[table] for table in ON_COMPLETE_MONTHS} == {date(2024, 11, 15)}
    for table, column in (
        ("user_adjusted_diversity", "tag_concentration"),
        ("user_channel_gap", "organic"),
        ("user_null_models", "own_overlap"),
    ):
        assert value(tmp_path, f"SELECT count({column}) FROM {table} WHERE user_id = 'a newcomer'")
    assert value(tmp_path, "SELECT horizon_end FROM outcome_window") > date(2024, 11, 1)
