"""Rotations and renames, with backfills or new settings, lose nothing and double nothing."""

import random
from datetime import date, datetime, timedelta
from itertools import count

import pytest

from earspan import EarspanError
from earspan.assets.core.runner import run_asset
from earspan.assets.ingest import interactions
from earspan.project import Project
from earspan.store.spans import EVERYTHING, Span
from tests.store.test_any_order import HISTORIES
from tests.support import build, opened, project_from, rows, write_files

HEADER = "user_id,item_id,played_at,context\n"
KEEP, BERLIN = "refresh.missing_files=keep", "Europe/Berlin"
FEBRUARY = Span.of("month", date(2024, 2, 1))


def month(number, days=range(1, 11), time="2024-0{month}-{day:02} 10:00:00"):
    """Every month has the same plays, which only their times tell apart."""
    return "".join(f"u{d % 2},s{d},{time.format(month=number, day=d)},radio\n" for d in days)


def load(folder, **options):
    """Each event's time, in UTC."""
    build(folder, only=["interactions"], **options)
    times = "SELECT strftime(played_at AT TIME ZONE 'UTC', '%m-%d %H') FROM interactions"
    return sorted(time or "" for (time,) in rows(folder, times))


def times(number, hour, days=range(1, 11)):
    return [f"0{number}-{day:02} {hour:02}" for day in days]


def project(folder, *settings, events=None):
    folder = project_from(folder, *settings, events=events or HEADER + month(1))
    change(folder, "sources", [{"format": "plain", "path": "input/*.csv", "input": "events"}])
    load(folder)
    return folder


def change(folder, key, value):
    *sections, name = key.split(".")
    with Project.open(folder).editing_settings() as document:
        for section in sections:
            document = document.setdefault(section, {})
        document[name] = value


def test_a_backfill_after_a_rotation_keeps_the_earlier_events(tmp_path):
    folder = project(tmp_path, KEEP)
    write_files(folder / "input", events=HEADER + month(2) + month(3) + month(4))
    load(folder, window=FEBRUARY)
    assert load(folder) == [time for number in (1, 2, 3, 4) for time in times(number, 10)]


def test_a_file_can_rotate_on_every_run_with_as_many_events(tmp_path):
    folder = project(tmp_path, KEEP)
    for last in (2, 3, 4):
        write_files(folder / "input", events=HEADER + month(last))
        assert load(folder) == [time for number in range(1, last + 1) for time in times(number, 10)]


def test_a_backfill_does_not_hide_that_rotated_events_went_to_another_file(tmp_path):
    folder = project(tmp_path)
    write_files(folder / "input", events_old=HEADER + month(1), events=HEADER + month(2) * 2)
    load(folder, window=FEBRUARY)
    (folder / "input/events_old.csv").unlink()
    with pytest.raises(EarspanError, match=r"events_old.csv: .* 10 rows"):
        load(folder)


@pytest.mark.parametrize(
    ("key", "value", "hour"),
    [("timezone", BERLIN, 9), ("reading.timezone", BERLIN, 9), ("reading.tag_separator", "|", 10)],
)
def test_a_rolling_file_is_noticed_under_new_settings(tmp_path, key, value, hour):
    folder = project(tmp_path)
    write_files(folder / "input", events=HEADER + month(1, range(2, 12)))
    change(folder, key, value)
    with pytest.raises(EarspanError, match=r"events.csv: .* 1 row "):
        load(folder)
    change(folder, "refresh.missing_files", "keep")
    assert load(folder) == times(1, hour, range(1, 12))
    write_files(folder / "input", events=HEADER + month(2))
    change(folder, "reading.timezone", "UTC")
    assert load(folder) == times(1, 10, range(1, 12)) + times(2, 10)


def test_a_file_that_rolls_on_by_the_hour_loses_nothing(tmp_path):
    def from_hour(first):
        hours = range(first, first + 10)
        return HEADER + "".join(f"u,s{hour},2024-01-01 {hour:02}:00:00,radio\n" for hour in hours)

    folder = project(tmp_path, KEEP, events=from_hour(0))
    for first in (1, 2):
        write_files(folder / "input", events=from_hour(first))
        assert load(folder) == [f"01-01 {hour:02}" for hour in range(first + 10)]


@pytest.mark.parametrize("clock", [" {hour}:00:00", ""], ids=["timed", "dates"])
@pytest.mark.parametrize("gone", [4, 14])
def test_a_rolling_file_is_cut_within_a_day_and_after_a_weekend(tmp_path, clock, gone):
    lines = [
        f"u,s{day}-{hour},2024-01-{day:02}{clock.format(hour=hour)},radio\n"
        for day in (5, 8, 9, 10, 11)
        for hour in range(10, 20)
    ]
    folder = project(tmp_path, KEEP, events=HEADER + "".join(lines[:40]))
    corrected = "".join(lines[gone:]).replace("s9-15", "corrected")
    write_files(folder / "input", events=HEADER + corrected)
    assert len(load(folder)) == 50


def test_a_backfill_does_not_hide_that_a_file_was_split(tmp_path):
    folder = project(tmp_path, events=HEADER + month(1) + month(2) + month(3))
    write_files(folder / "input", events=HEADER + month(2) + month(3), events_1=HEADER + month(1))
    load(folder, window=FEBRUARY)
    (folder / "input/events_1.csv").unlink()
    with pytest.raises(EarspanError, match=r"events_1.csv: .* 10 rows"):
        load(folder)


def test_kept_counts_are_not_taken_for_those_of_a_later_file(tmp_path):
    folder = project(tmp_path, KEEP, events="user_id,item_id,plays\nu,a,5\nu,b,3\n")
    (folder / "input/events.csv").unlink()
    write_files(folder / "input", events_2="user_id,item_id,plays\nu,a,2\nu,b,1\n")
    build(folder, only=["interactions"])
    assert rows(folder, "SELECT sum(plays) FROM interactions") == [(11,)]


def test_a_rotation_to_other_headings_keeps_the_earlier_events(tmp_path):
    folder = project(tmp_path, KEEP)
    write_files(
        folder / "input", events="user,track_id,timestamp,context\n" + month(2, range(9, 19))
    )
    assert load(folder) == times(1, 10) + times(2, 10, range(9, 19))


@pytest.mark.parametrize("days", [range(4, 10), range(4, 12)], ids=["unchanged", "grown"])
def test_a_file_that_is_read_with_its_dates_in_another_order_counts_once(tmp_path, days):
    spelled = "0{month}/{day:02}/2024 10:00"
    events = HEADER + month(1, range(4, 10), spelled)
    folder = project(tmp_path, KEEP, "reading.date_order=day_first", events=events)
    write_files(folder / "input", events=HEADER + month(1, days, spelled))
    change(folder, "reading.date_order", "month_first")
    assert load(folder, window=FEBRUARY) == times(1, 10, days)


@pytest.mark.parametrize(
    ("time", "hour"),
    [
        ("2024-0{month}-{day:02} 10:00:00", 15),
        ("{day} Jan 2024 10:00", 15),
        ("2024-0{month}-{day:02}", 5),
        ("2024-0{month}-{day:02}T00:00:00Z", 5),
        ("2024-0{month}-{day:02}T10:00:00Z", 10),
        ("{day} Jan 2024 12:00 +02:00", 10),
    ],
)
def test_kept_events_take_a_new_zone_as_their_file_would(tmp_path, time, hour):
    events = HEADER + month(1, time=time)
    folder = project(tmp_path, events=events)
    (folder / "input/events.csv").rename(folder / "input/events_1.csv")
    change(folder, "timezone", "Asia/Tokyo")
    assert len(load(folder)) == 10

    (folder / "input/events_1.csv").unlink()
    change(folder, "refresh.missing_files", "keep")
    change(folder, "timezone", "America/New_York")
    assert load(folder) == times(1, hour)
    write_files(folder / "input", events_2=events)
    assert load(folder) == times(1, hour)


def test_kept_events_of_a_source_with_its_own_zone_follow_only_that(tmp_path):
    def source(path, **reading):
        return [{"format": "plain", "path": path, "input": "events", "reading": reading}]

    folder = project(tmp_path, KEEP)
    change(folder, "sources", source("input/*.csv", timezone=BERLIN))
    assert load(folder) == times(1, 9)
    (folder / "input/events.csv").unlink()
    change(folder, "sources", source("input/*.csv", timezone="Asia/Tokyo"))
    assert load(folder) == times(1, 1)
    write_files(folder / "later", events=HEADER + month(2))
    change(folder, "sources", source("later/events.csv"))
    assert load(folder) == times(1, 1) + times(2, 10)


def test_a_backfill_after_a_change_of_channels_gives_each_context_one_channel(tmp_path):
    folder = project(tmp_path, events=HEADER + month(1) + month(2))
    change(folder, "channels", {"organic": ["radio"], "programmed": [], "algorithmic": []})
    load(folder, window=FEBRUARY)
    assert rows(folder, "SELECT channel, count(*) FROM interactions GROUP BY 1") == [
        ("organic", 20)
    ]


def test_a_play_that_a_lost_file_had_twice_and_its_successor_once_counts_twice(tmp_path):
    play = "u,x,2024-01-11 10:00:00,radio\n"
    folder = project(tmp_path, KEEP, events=HEADER + month(1) + play * 2)
    write_files(folder / "input", events=HEADER + play + month(2))
    for _ in range(2):
        assert load(folder) == times(1, 10) + ["01-11 10"] * 2 + times(2, 10)


@pytest.mark.parametrize("choice", ["stop", "keep"])
def test_a_first_time_that_is_corrected_while_the_file_grows_is_no_rotation(tmp_path, choice):
    folder = project(tmp_path, f"refresh.missing_files={choice}")
    grown = month(1, range(1, 12)).replace("01-01 10:00", "01-01 11:05")
    write_files(folder / "input", events=f"{HEADER}{grown}late,s1,2024-01-01 12:00:00,radio\n")
    assert load(folder) == ["01-01 11", "01-01 12", *times(1, 10, range(2, 12))]


@pytest.mark.parametrize("is_away", [False, True], ids=["renamed", "back later"])
def test_an_hour_that_the_earlier_zone_skipped_counts_once(tmp_path, is_away):
    events = HEADER + "".join(f"u,s{hour},2024-03-31 0{hour}:30:00,radio\n" for hour in range(6))
    folder = project(tmp_path, KEEP, f"timezone={BERLIN}", events=events)
    (folder / "input/events.csv").unlink()
    change(folder, "timezone", "UTC")
    if is_away:
        load(folder)
    write_files(folder / "input", events_1=events)
    assert load(folder) == [f"03-31 0{hour}" for hour in range(6)]


@pytest.mark.parametrize("later", ["streaming", "streaming-2"], ids=["overwritten", "renamed"])
def test_kept_events_of_an_export_with_local_times_take_a_new_zone(tmp_path, later):
    def export(name, days):
        header = "artist_name,track_title,entry_date,stream_duration_ms\n"
        plays = (f"A,T{day},2024-01-{day:02} 10:07,90000\n" for day in days)
        write_files(tmp_path / "input", **{name: header + "".join(plays)})

    export("streaming", range(1, 21))
    folder = project_from(tmp_path, KEEP, "timezone=Asia/Tokyo")
    change(folder, "sources", [{"format": "tidal", "path": "input/*.csv", "user": "me"}])
    assert load(folder) == times(1, 1, range(1, 21))
    (folder / "input/streaming.csv").unlink()
    export(later, range(2, 22))
    change(folder, "timezone", "America/Los_Angeles")
    for _ in range(2):
        assert load(folder) == times(1, 18, range(1, 22))


def test_songs_on_repeat_are_not_taken_for_the_same_plays_in_another_zone(tmp_path):
    lines = [f"u,s{hour % 4},2024-01-01 {hour + 1:02}:00:00,radio\n" for hour in range(12)]
    folder = project(tmp_path, KEEP, events=HEADER + "".join(lines[:8]))
    write_files(folder / "input", events=HEADER + "".join(lines[2:]))
    change(folder, "timezone", BERLIN)
    assert load(folder) == [f"01-01 {hour:02}" for hour in range(12)]


def test_a_file_of_the_latest_plays_that_gains_a_column_loses_nothing(tmp_path):
    folder = project(tmp_path, KEEP)
    later = month(1, range(9, 19)).replace("\n", ",false\n")
    write_files(folder / "input", events=HEADER.replace("\n", ",skipped\n") + later)
    assert load(folder) == times(1, 10, range(1, 19))


@pytest.mark.parametrize("is_gone", [False, True], ids=["both there", "first gone"])
def test_an_overlapping_export_that_adds_lengths_doubles_nothing(tmp_path, is_gone):
    folder = project(tmp_path, KEEP)
    if is_gone:
        (folder / "input/events.csv").unlink()
    later = month(1, range(6, 16)).replace("\n", ",90000\n")
    write_files(folder / "input", events_2=HEADER.replace("\n", ",ms_played\n") + later)
    assert load(folder) == times(1, 10, range(1, 16))
    assert rows(folder, "SELECT count(ms_played) FROM interactions") == [(10,)]


def test_lengths_are_not_lost_to_an_export_without_them(tmp_path):
    skips = HEADER.replace("\n", ",ms_played\n") + month(1).replace("\n", ",4000\n")
    folder = project(tmp_path, events=skips + "u,a,2024-01-01 09:00:00,radio,90000\n")
    (folder / "input/events.csv").unlink()
    write_files(folder / "input", events_2=HEADER + month(1, range(1, 13)))
    with pytest.raises(EarspanError, match="11 rows"):
        load(folder)
    change(folder, "refresh.missing_files", "keep")
    for _ in range(2):
        load(folder)
        assert rows(folder, "SELECT count(*), sum(plays) FROM interactions") == [(13, 3)]


def test_a_source_of_another_format_does_not_set_a_files_zone(tmp_path):
    folder = project(tmp_path, KEEP)
    header = "artist_name,track_title,entry_date,stream_duration_ms\n"
    write_files(folder / "input", streaming=f"{header}A,T,2024-02-01 10:00,90000\n")
    plain = {"format": "plain", "path": "input/e*", "input": "events"}
    plain["reading"] = {"timezone": BERLIN}
    change(folder, "sources", [plain, {"format": "tidal", "path": "input/*.csv", "user": "me"}])
    load(folder)
    write_files(folder / "input", events=HEADER + month(1, range(1, 12)))
    assert load(folder) == [*times(1, 9, range(1, 12)), "02-01 10"]


@pytest.mark.parametrize("choice", ["keep", "stop"])
def test_a_drop_that_was_stopped_is_not_finished_by_the_next_run(tmp_path, choice):
    folder = project(tmp_path, "refresh.missing_files=drop")
    write_files(folder / "input", events=HEADER + month(2))
    with opened(folder) as unpublished:
        assert run_asset(interactions, unpublished, "stopped").rebuilt
    change(folder, "refresh.missing_files", choice)
    if choice == "keep":
        assert load(folder) == times(1, 10) + times(2, 10)
    else:
        with pytest.raises(EarspanError, match="10 rows"):
            load(folder)


class Log:
    """Files of a growing log. Each event's item is its number, which also gives its clock time."""

    def __init__(self, folder, seed):
        self.folder, self.chance = folder, random.Random(seed)
        self.numbers, self.names = count(), count()
        self.files = {"events": self._new(12)}

    @staticmethod
    def clock(number):
        return datetime(2024, 1, 1) + timedelta(hours=25 * number)

    def _new(self, events):
        return [next(self.numbers) for _ in range(events)]

    def change(self):
        files, new = self.files, self._new(self.chance.randint(2, 30))
        current, other = files["events"], f"events_{next(self.names)}"
        older = [name for name in files if name != "events"]
        files |= self.chance.choice(
            [
                {"events": current + new},
                {"events": new},
                {"events": current[1:] + new},
                {"events": new, other: current},
                {other: [n for name in older for n in files[name]], **dict.fromkeys(older)},
                dict.fromkeys(older[:1]),
            ]
        )
        self.files = {name: own for name, own in files.items() if own}

    def write(self):
        for file in self.folder.glob("*.csv"):
            file.unlink()
        for name, own in self.files.items():
            lines = "".join(f"u,{number},{self.clock(number)},radio\n" for number in own)
            write_files(self.folder, **{name: HEADER + lines})


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(HISTORIES))
def test_whatever_happens_to_a_log_each_event_that_was_loaded_stays_once(tmp_path, seed):
    folder = project(tmp_path, KEEP, events=f"{HEADER}u,0,2024-01-01 00:00:00,radio\n")
    log, zone, loaded = Log(folder / "input", seed), "UTC", set()
    for _ in range(10):
        log.write()
        if log.chance.random() < 0.3:
            zone = log.chance.choice(["UTC", "Asia/Tokyo", "Asia/Kolkata", "America/Phoenix"])
            change(folder, "timezone", zone)
        present = {number for own in log.files.values() for number in own}
        some_month = Span.of("month", log.clock(log.chance.choice(sorted(present))).date())
        window = log.chance.choice([EVERYTHING, some_month])
        load(folder, window=window)
        found = rows(
            folder, f"SELECT item_id::INTEGER, played_at AT TIME ZONE '{zone}' FROM interactions"
        )
        loaded |= {number for number in present if window.holds(log.clock(number).date())}
        assert sorted(found) == [(n, log.clock(n)) for n in sorted(loaded | {*dict(found)})]
        loaded |= {*dict(found)}
        log.change()
