"""Exports of one log that overlap, differ in their columns, roll on and are removed."""

import random
from datetime import datetime, timedelta

import pytest

from earspan import EarspanError
from tests.store.test_kept_events_and_settings import change
from tests.support import build, project_from, rows, write_files

COUNTS = "SELECT count(*), count(ms_played), count(context) FROM interactions"


def export(days, clock="10:07:00", **cells):
    lines = [["user_id", "item_id", "played_at", *cells]]
    for day in days:
        own = [str(cell).format(day=day) for cell in cells.values()]
        lines.append(["u", f"s{day}", f"2024-01-{day:02} {clock}".strip(), *own])
    return "".join(f"{','.join(line)}\n" for line in lines)


def project(tmp_path, choice, **files):
    folder = project_from(tmp_path, f"refresh.missing_files={choice}", **files)
    change(folder, "sources", [{"format": "plain", "path": "input/*.csv", "input": "events"}])
    load(folder)
    return folder


def load(folder, query=COUNTS, **files):
    """A file that is None is removed."""
    for name, text in files.items():
        if text is None:
            (folder / f"input/{name}.csv").unlink()
        else:
            write_files(folder / "input", **{name: text})
    build(folder, only=["ingest_ledger", "items", "interactions"])
    return rows(folder, query)


@pytest.mark.parametrize("seed", range(2))
def test_under_keep_each_play_has_every_cell_that_a_file_ever_gave(tmp_path, seed, monkeypatch):
    monkeypatch.setattr("earspan.store.batches.ROWS_AT_A_TIME", 20)
    rng, cells = random.Random(seed), {"ms_played": 90000, "context": "radio", "skipped": "true"}
    folder = project(tmp_path, "keep", events_0=export([1, 28]))
    known, present = {1: set(), 28: set()}, []
    query = f"SELECT day(played_at), {', '.join(f'{c} NOTNULL' for c in cells)} FROM interactions"
    for number in range(1, 8):
        days = range(first := rng.randint(2, 12), first + 4 + number)
        columns = {name: cell for name, cell in cells.items() if rng.random() < 0.4}
        files = {f"events_{number}": export(days, **columns)}
        files |= {name: None for name in present if rng.random() < 0.5}
        present = [name for name in (*present, f"events_{number}") if files.get(name, True)]
        known |= {day: known.get(day, set()) | {*columns} for day in days}
        wanted = [(day, *(name in own for name in cells)) for day, own in sorted(known.items())]
        assert sorted(load(folder, query, **files)) == wanted
    assert sorted(load(folder, query)) == wanted


@pytest.mark.parametrize("later", [{}, {"ms_played": 90000}], ids=["poorer", "other columns"])
def test_a_run_stops_if_the_only_file_with_contexts_is_gone(tmp_path, later):
    first, second = export(range(1, 11), context="radio"), export(range(1, 16), **later)
    folder = project(tmp_path, "stop", events_1=first, events_2=second)
    with pytest.raises(EarspanError, match=r"events_1\.csv.* 10 rows"):
        load(folder, events_1=None)


@pytest.mark.parametrize(("clock", "contexts"), [("", 0), ("10:07:00", 11)], ids=["dates", "times"])
def test_an_export_without_contexts_stops_a_run_and_doubles_nothing(tmp_path, clock, contexts):
    midnight = "u,m,2024-01-05 00:00:00"
    first = f"{export(range(1, 11), clock, context='radio')}{midnight},radio\n"
    folder = project(tmp_path, "stop", events_1=first)
    with pytest.raises(EarspanError, match="11 rows"):
        load(folder, events_1=None, events_2=f"{export(range(1, 16), clock)}{midnight}\n")
    change(folder, "refresh.missing_files", "keep")
    assert load(folder) == [(16, 0, contexts)]


@pytest.mark.parametrize("choice", ["stop", "keep"])
@pytest.mark.parametrize("clock", ["", "10:07:00"], ids=["dates", "times"])
def test_a_fuller_export_takes_the_place_of_the_last(tmp_path, choice, clock):
    midnight = "u,m,2024-01-05 00:00:00"
    folder = project(tmp_path, choice, events_1=f"{export(range(1, 11), clock)}{midnight}\n")
    fuller = f"{export(range(1, 16), clock, ms_played=90000, context='radio')}{midnight},90000,x\n"
    assert load(folder, events_1=None, events_2=fuller) == [(16, 16, 16)]


def test_an_artist_that_only_the_later_export_names_can_be_excluded(tmp_path):
    named = f"{export(range(1, 16), artist='Rain')}u,z,2024-01-20 10:07:00,Low\n"
    folder = project(tmp_path, "stop", events_1=export(range(1, 11)), events_2=named)
    assert rows(folder, "SELECT count(artist) FROM items") == [(16,)]
    change(folder, "exclude.artists", ["Rain"])
    assert load(folder, "SELECT item_id FROM interactions") == [("z",)]


@pytest.mark.parametrize(("ids", "events"), [("e{day}", 15), ("other{day}", 20)])
def test_without_clock_times_ids_tell_whether_files_overlap(tmp_path, ids, events):
    first, second = export(range(1, 11), "", event_id="e{day}"), range(6, 16)
    folder = project(tmp_path, "stop", events_1=first, events_2=export(second, "", event_id=ids))
    assert rows(folder, COUNTS) == [(events, 0, 0)]


@pytest.mark.parametrize("choice", ["stop", "keep"])
def test_a_correction_is_weighed_against_the_overlapped_part_of_its_file_too(tmp_path, choice):
    whole = export(range(1, 23))
    folder = project(tmp_path, choice, events_1=export(range(1, 21)), events_2=whole)
    corrected = whole.replace("21 10:07", "21 11:07").replace("22 10:07", "22 11:07")
    assert load(folder, events_2=corrected) == [(22, 0, 0)]


@pytest.mark.parametrize("hours", [24, 48], ids=["all are cut", "only the busiest is"])
def test_a_file_of_each_users_latest_plays_loses_none(tmp_path, hours):
    def latest(days):
        plays = []
        for user, step in enumerate([hours, hours, hours, 6]):
            times = [
                datetime(2024, 1, 1, 0, 7) + timedelta(hours=h) for h in range(0, 24 * days, step)
            ]
            plays += [f"u{user},s{time:%j%H},{time}\n" for time in times[-50:]]
        return plays

    header, before, after = "user_id,item_id,played_at\n", latest(60), latest(62)
    folder = project(tmp_path, "stop", events=header + "".join(before))
    with pytest.raises(EarspanError, match=f" {len({*before} - {*after})} rows"):
        load(folder, events=header + "".join(after))
    change(folder, "refresh.missing_files", "keep")
    assert load(folder) == [(len({*before, *after}), 0, 0)]


def test_a_window_of_days_rolls_on_past_a_play_that_came_late(tmp_path):
    late = "v,offline,2024-01-01 08:07:00\n"
    folder = project(tmp_path, "keep", events=export(range(2, 12)) + late)
    assert load(folder, events=export(range(5, 15)) + late) == [(14, 0, 0)]


CORRECTIONS = {
    "a first play deleted": lambda log: log.replace("v,s1,2024-01-01 11:07:00\n", ""),
    "a last-played time": lambda log: log.replace("v,s1,2024-01-01", "v,s1,2024-01-20"),
    "plays of another user": lambda log: log.replace("v,s1,", "w,s1,").replace("v,s2,", "w,s2,"),
    "one user's clock": lambda log: log.replace(" 11:07", " 12:07"),
}


@pytest.mark.parametrize("correction", CORRECTIONS)
def test_a_correction_to_one_users_first_plays_is_no_rotation(tmp_path, correction):
    def log(days):
        other = export(days, "11:07:00").replace("\nu,", "\nv,").partition("\n")[2]
        return export(days) + other

    folder = project(tmp_path, "stop", events=log(range(1, 11)))
    corrected = CORRECTIONS[correction](log(range(1, 14)))
    assert load(folder, events=corrected) == [(corrected.count("\n") - 1, 0, 0)]


def test_an_undated_play_in_a_file_with_clock_times_is_not_doubled(tmp_path):
    first = f"{export(range(1, 11), context='radio')}u,undated,,radio\n"
    folder = project(tmp_path, "keep", events_1=first)
    poorer = f"{export(range(1, 16))}u,undated,\n"
    assert load(folder, events_1=None, events_2=poorer) == [(16, 0, 10)]
