"""History outlives its files, unless the user says otherwise."""

import shutil

import pytest

from earspan import EarspanError
from earspan.project import Project
from earspan.store.spans import Span
from tests.support import build, change_setting, contents, project_from, rows, value, write_files

HEADER = "user_id,artist,title,played_at,ms_played,context\n"
LOADING = ["ingest_ledger", "interactions", "items", "source_tags", "user_attributes"]
KEEP = "refresh.missing_files=keep"


def month(number, days=range(1, 7)):
    return "".join(
        f"u{day % 2},Band {day % 3},Song {day},2024-0{number}-0{day}T10:00:00Z,{day}0000,radio\n"
        for day in days
    )


def project(folder, *settings, **files):
    months = {f"events_{n}": HEADER + month(n) for n in (1, 2, 3)}
    tags = "artist,title,tag\nBand 1,Song 1,dub\nBand 2,Song 2,folk\n"
    folder = project_from(folder, *settings, **months | {"item_tags": tags} | files)
    assert load(folder) == 18
    return folder


def load(folder, **options):
    build(folder, only=LOADING, **options)
    return value(folder, "SELECT count(*) FROM interactions")


def choose(folder, choice):
    with Project.open(folder).editing_settings() as document:
        document["refresh"]["missing_files"] = choice


LOSSES = {
    "removed": lambda file: file.unlink(),
    "emptied": lambda file: file.write_text(""),
    "cut to its header": lambda file: file.write_text(HEADER),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lost_file_stops_the_run_until_the_user_chooses(tmp_path, loss):
    folder = project(tmp_path)
    before, published = contents(folder), (folder / "warehouse.duckdb").read_bytes()
    LOSSES[loss](folder / "input/events_1.csv")
    with pytest.raises(EarspanError, match=r"input/events_1.csv: .* 6 rows .*missing_files"):
        load(folder)
    assert (folder / "warehouse.duckdb").read_bytes() == published

    choose(folder, "keep")
    assert load(folder) == load(folder) == 18
    after = contents(folder)
    assert {name for name in before if before[name] != after[name]} == {"source_notes"}
    choose(folder, "stop")
    with pytest.raises(EarspanError, match="6 rows"):
        load(folder)
    choose(folder, "drop")
    assert load(folder) == 12
    choose(folder, "stop")
    assert load(folder) == 12


def test_a_rename_and_a_compaction_lose_nothing(tmp_path):
    folder = project(tmp_path)
    (folder / "input/events_1.csv").rename(folder / "input/events_01.csv")
    (folder / "input/item_tags.csv").rename(folder / "input/item_tags_2.csv")
    assert load(folder) == 18
    for name in ("events_01", "events_2"):
        (folder / f"input/{name}.csv").unlink()
    write_files(folder / "input", events_12=HEADER + month(1) + month(2, range(1, 6)))
    with pytest.raises(EarspanError, match=r"input/events_2.csv: .* 1 row "):
        load(folder)
    write_files(folder / "input", events_12=HEADER + month(1) + month(2))
    assert load(folder) == 18
    assert value(folder, "SELECT count(*) FROM source_tags") == 2


def test_identical_undated_rows_pair_off_one_to_one(tmp_path):
    row = "user_id,item_id\nu,a\n"
    folder = project_from(tmp_path, KEEP, events_1=row + "u,b\n", events_2=row + "u,c\n")
    assert load(folder) == 4
    for name in ("events_1", "events_2"):
        (folder / f"input/{name}.csv").unlink()
    write_files(folder / "input", events_3=row + "u,b\n")
    assert load(folder) == 4
    assert value(folder, "SELECT count(*) FROM interactions WHERE item_id = 'a'") == 2


@pytest.mark.parametrize(
    ("now", "lost"), [(month(4), 6), (month(3, range(3, 9)), 2)], ids=["rotated", "rolling"]
)
def test_a_file_that_is_replaced_under_its_own_name(tmp_path, now, lost):
    folder = project(tmp_path)
    write_files(folder / "input", events_3=HEADER + now)
    with pytest.raises(EarspanError, match=rf"input/events_3.csv: .* {lost} rows"):
        load(folder)
    choose(folder, "keep")
    assert load(folder) == load(folder) == 18 + lost
    write_files(folder / "input", events_3=HEADER + month(5))
    assert load(folder) == 24 + lost


@pytest.mark.parametrize("choice", ["stop", "keep"])
def test_a_correction_is_no_loss(tmp_path, choice):
    folder = project(tmp_path, f"refresh.missing_files={choice}")
    for corrected, events in (
        (month(1).replace("u1,", "u7,"), 18),
        (month(1).replace("u1,", "u7,").replace("T10", "T15"), 18),
        (month(1, range(2, 7)).replace("u1,", "u7,").replace("T10", "T15"), 17),
    ):
        write_files(folder / "input", events_1=HEADER + corrected)
        assert load(folder) == events


def test_kept_events_follow_the_settings_and_count_once_when_their_file_returns(tmp_path):
    folder = project(tmp_path / "rotated", KEEP)
    whole = project(tmp_path / "whole", KEEP)
    (folder / "input/events_1.csv").unlink()
    for old, new in (
        ("min_seconds = 30.0", "min_seconds = 10"),
        ('timezone = "UTC"', 'timezone = "Pacific/Kiritimati"'),
        ("artists = []", 'artists = ["Band 1"]'),
        ('artists = ["Band 1"]', "artists = []"),
    ):
        for own in (folder, whole):
            change_setting(own, old, new)
            shutil.rmtree(own / ".earspan")  # as in a backup
            load(own)
        for table in ("interactions", "items", "exclusions"):
            assert contents(folder)[table] == contents(whole)[table], (new, table)
    write_files(folder / "input", events_old=HEADER + month(1))
    assert load(folder) == 18


def test_a_backfill_of_other_months_does_not_forget_the_loss(tmp_path):
    folder = project(tmp_path, "refresh.missing_files=drop")
    (folder / "input/events_1.csv").unlink()
    february = Span.of("month", value(folder, "SELECT DATE '2024-02-01'"))
    assert load(folder, window=february) == 18
    choose(folder, "stop")
    with pytest.raises(EarspanError, match=r"events_1\.csv"):
        load(folder)


def test_a_restored_backup_with_no_source_keeps_every_table(built_service, tmp_path):
    for name in ("earspan.toml", "warehouse.duckdb"):
        shutil.copy(built_service / name, tmp_path)
    with pytest.raises(EarspanError, match=r"input/events\.csv"):
        build(tmp_path)
    choose(tmp_path, "keep")
    build(tmp_path)
    ours, theirs = contents(tmp_path), contents(built_service)
    differing = {name for name in theirs if ours[name] != theirs[name]}
    assert differing == {"ingest_ledger", "source_notes", "report"}


def test_the_files_of_other_inputs_are_guarded_too(tmp_path):
    folder = project(tmp_path)
    (folder / "input/item_tags.csv").unlink()
    with pytest.raises(EarspanError, match=r"item_tags.csv: .* 2 rows that source_tags"):
        load(folder)
    choose(folder, "keep")
    load(folder)
    assert rows(folder, "SELECT tag FROM source_tags ORDER BY 1") == [("dub",), ("folk",)]
    choose(folder, "drop")
    load(folder)
    assert not rows(folder, "FROM source_tags")


def test_a_mistyped_source_is_an_error_even_where_files_may_go(tmp_path):
    folder = project(tmp_path, KEEP)
    change_setting(folder, 'path = "input/item_tags.csv"', 'path = "input/item_tugs.csv"')
    with pytest.raises(EarspanError, match="No file is at"):
        load(folder)


@pytest.mark.slow
def test_the_flag_holds_for_one_run_and_an_erasure_needs_no_source(tmp_path, cli):
    folder = project(tmp_path)
    (folder / "input/events_3.csv").unlink()
    assert cli("run", folder)[0] == 1
    assert cli("run", folder, "--missing-files", "drop")[0] == 0
    assert value(folder, "SELECT count(*) FROM interactions") == 12
    shutil.rmtree(folder / "input")
    assert cli("erase", folder, "--user", "u1")[0] == 0
    assert rows(folder, "SELECT user_id, count(*) FROM interactions GROUP BY 1") == [("u0", 6)]
    assert rows(folder, "SELECT user_id FROM user_diversity") == [("u0",)]
    assert value(folder, "SELECT count(*) FROM source_tags") == 2
    assert cli("run", folder)[0] == 1
