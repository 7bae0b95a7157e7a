"""Whatever came before, a run ends with the tables of a fresh build given the current fit."""

import shutil
from datetime import date

import pandas as pd
import pytest

from earspan.assets.core import runner
from earspan.store.spans import Span
from tests.support import (
    build,
    change_setting,
    contents,
    project_from,
    rows,
    simulated_project,
    value,
)

MARCH = Span.of("month", date(2023, 3, 1))


def edit_events(folder, change):
    file = folder / "input/events.csv"
    change(pd.read_csv(file)).to_csv(file, index=False)


def with_more(share):
    return lambda events: pd.concat([events, events.sample(frac=share, random_state=0)])


def fresh_build(folder):
    copy = shutil.copytree(
        folder, folder.with_name("fresh"), ignore=shutil.ignore_patterns(".earspan", "*.duckdb")
    )
    build(copy)
    return contents(copy)


def the_fit(folder):
    tables = contents(folder)
    return [tables[name] for name in ("fit", "tag_vocabulary", "item_embeddings")]


def test_a_moved_project_rerun_in_part_or_whole_changes_nothing(built_service, service):
    build(service, window=MARCH)
    assert contents(service) == contents(built_service)
    assert value(service, "SELECT bool_and(is_current) FROM table_status")
    assert build(service) == []


@pytest.mark.slow
def test_backfills_in_any_order_and_a_refit_equal_one_run(built_service, tmp_path):
    folder = simulated_project(tmp_path)
    for window in (MARCH, Span(first=date(2023, 3, 1)), Span(end=MARCH.first)):
        build(folder, window=window)
    assert contents(folder)["interactions"] == contents(built_service)["interactions"]
    build(folder, refit=True)
    assert contents(folder) == contents(built_service)


def test_a_backfill_touches_only_its_days_and_marks_what_is_behind(service):
    by_month = "SELECT month, sum(plays) FROM user_month_diversity GROUP BY 1"
    before = dict(rows(service, by_month))
    edit_events(service, lambda events: events[~events.played_at.str.match("2023-0[34]")])
    build(service, window=MARCH)
    assert dict(rows(service, by_month)) == {m: n for m, n in before.items() if m != MARCH.first}
    behind = {
        name
        for (name,) in rows(service, "SELECT table_name FROM table_status WHERE NOT is_current")
    }
    assert {"interactions", "stability"} <= behind
    assert "playlists" not in behind


def test_one_more_day_writes_its_month_and_leaves_the_studies_of_complete_months(
    service, monkeypatch
):
    def add_day(day):
        events = pd.read_csv(service / "input/events.csv").head(20).assign(played_at=day)
        events.to_csv(service / f"input/events-{day}.csv", index=False)

    def noted(asset, *arguments, real=runner._ready_to_write):
        written[asset.name] = (handed := real(asset, *arguments)).spans
        return handed

    written = {}
    add_day("2025-01-01")
    build(service)
    add_day("2025-01-02")
    monkeypatch.setattr(runner, "_ready_to_write", noted)
    build(service)
    day = date(2025, 1, 2)
    assert written["interactions"] == [Span.of("day", day)]
    assert written["user_month_diversity"] == [Span.of("month", day)]
    assert written["user_year_diversity"] == [Span.of("year", day)]
    assert not written.keys() & {"item_embeddings", "channel_gap", "stability", "narrowness"}


def test_undated_rows_load_once_with_any_window(service):
    edit_events(service, lambda events: pd.concat([events, events.head(3).assign(played_at="")]))
    for window in (MARCH, Span(first=date(2024, 6, 1))):
        build(service, window=window, only=["interactions"])
        assert value(service, "SELECT count(*) - count(played_at) FROM interactions") == 3


@pytest.mark.slow
def test_the_fit_is_kept_until_the_events_have_grown_by_a_quarter(built_service, service):
    edit_events(service, with_more(0.24))
    assert "item_embeddings" not in build(service)
    assert the_fit(service) == the_fit(built_service)
    edit_events(service, with_more(0.01))
    build(service)
    assert the_fit(service) != the_fit(built_service)
    assert contents(service) == fresh_build(service)


@pytest.mark.slow
def test_a_new_item_gets_its_kept_tags_and_a_new_tag_waits_for_a_refit(service):
    with (service / "input/item_tags.csv").open("a") as tags:
        tags.write("new,rock,5\nnew,polka,5\n")
    build(service)
    edit_events(
        service, lambda e: pd.concat([e, e.head(1).assign(item_id="new", ms_played=99_000)])
    )
    query = "SELECT list(tag_key ORDER BY tag_key) FROM item_tags WHERE item_id = 'new'"
    build(service)
    assert value(service, query) == ["rock"]
    build(service, refit=True)
    assert value(service, query) == ["polka", "rock"]


@pytest.mark.parametrize("column", ["item_id", "user_id"])
def test_corrected_events_renew_the_fit(service, column):
    edit_events(service, lambda events: events.assign(**{column: "other" + events[column]}))
    build(service, only=["interactions", "fit"])
    assert value(service, f"SELECT bool_and({column} LIKE 'other%') FROM fit_sample")


@pytest.mark.slow
def test_changed_settings_give_the_tables_of_a_fresh_build(service):
    change_setting(service, 'timezone = "UTC"', 'timezone = "Pacific/Auckland"')
    change_setting(service, "seed = 0", "seed = 1")
    build(service)
    assert contents(service) == fresh_build(service)


def test_a_backfill_after_a_change_of_zone_doubles_no_event(tmp_path):
    folder = project_from(tmp_path, events="user_id,item_id,played_at\nu,a,2023-02-28T23:30Z\n")
    build(folder, only=["interactions"])
    change_setting(folder, 'timezone = "UTC"', 'timezone = "Europe/Paris"')
    build(folder, window=MARCH, only=["interactions"])
    assert rows(folder, "SELECT played_on FROM interactions") == [(MARCH.first,)]
