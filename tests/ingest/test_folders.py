"""Files that come and go in a folder after `init`."""

import gzip
import json
import subprocess
import sys

import pytest

from earspan.project import Project
from earspan.sources.folders import unread_files
from earspan.sources.paths import files_on_disk
from tests.support import build, change_setting, project_from, rows, write_files

HEADER = "user_id,item_id,played_at\n"


def plays(item):
    return f"{HEADER}u,{item},2024-01-05\n"


def loaded(folder):
    build(folder, only=["ingest_ledger", "interactions"])
    return "".join(item for (item,) in rows(folder, "SELECT item_id FROM interactions ORDER BY 1"))


def test_a_new_file_joins_an_input_that_has_files_like_it(tmp_path):
    folder = project_from(tmp_path, events=plays("a"))
    assert loaded(folder) == "a"
    write_files(folder / "input", events_march=plays("b"), item_tags="item_id,tag\na,rock\n")
    write_files(folder / "input", likes=plays("x"), notes="Nothing to see\n")
    (folder / "input/events_april.csv.part").write_text(plays("y"))
    assert loaded(folder) == "ab"
    files = {file for (file,) in rows(folder, "SELECT file FROM ingest_ledger")}
    assert files == {f"input/{name}.csv" for name in ("events", "events_march")}
    unread = "input/item_tags.csv, input/likes.csv, input/notes.csv. Give it a source"
    assert unread in unread_files(Project.open(folder))

    change_setting(folder, "skip = [", 'skip = ["input/*_march.csv", ')
    assert loaded(folder) == "a"


@pytest.mark.parametrize(
    "name",
    [
        *(f"events_2.csv.{end}" for end in ("part", "partial", "TMP", "crdownload", "filepart")),
        "events_2.csv.download/events_2.csv",
        "_temporary/events_2.csv",
        ".events_2.csv",
    ],
)
def test_a_half_downloaded_file_is_in_no_folder_or_glob(tmp_path, name):
    folder = write_files(tmp_path / "drop.tmp", events_1=plays("a"))
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(plays("b"))
    for path in ("drop.tmp", "drop.tmp/**/events*"):
        assert files_on_disk(path, tmp_path) == [folder / "events_1.csv"]
    assert files_on_disk(f"drop.tmp/{name}", tmp_path) == [folder / name]


def test_the_backup_of_a_corrected_file_is_not_read(tmp_path):
    folder = project_from(tmp_path, events=plays("a"))
    for name in ("events.csv.bak", "events.csv~", "events.csv.orig"):
        (folder / "input" / name).write_text(plays("x"))
    assert loaded(folder) == "a"


def test_a_run_does_not_wait_for_its_own_output_or_a_log(tmp_path):
    folder = project_from(tmp_path, events=plays("a"))
    script = (
        "from earspan.project import Project; from earspan.sources import arrivals; "
        f"print(arrivals.being_written(Project.open({str(folder)!r}), 0))"
    )
    with (folder / "input/findings.txt").open("w") as out, (folder / "input/cron.log").open("w"):
        subprocess.run([sys.executable, "-c", script], stdout=out, check=True)
    assert (folder / "input/findings.txt").read_text() == "None\n"


def test_results_that_are_saved_into_the_folder_are_not_read_back(tmp_path, cli):
    folder = project_from(tmp_path, events_1=plays("a"), events_2=plays("b"))
    assert loaded(folder) == "ab"
    query = "SELECT user_id, item_id, played_at FROM interactions"
    for name in ("plays.csv", "users.parquet"):
        assert cli("sql", folder, query, "-o", folder / "input" / name)[0] == 0
    for name in ("events_1.csv", "events_3.csv"):
        assert cli("sql", folder, query, "-o", folder / "input" / name)[0] == 1
    write_files(folder / "input", streams="user_id,item_id,played_at,channel\nu,c,2024-01-05,x\n")
    assert loaded(folder) == "ab"
    assert rows(folder, "SELECT DISTINCT input FROM ingest_ledger") == [("events",)]


def test_a_file_that_the_user_took_out_of_the_sources_stays_out(tmp_path):
    folder = project_from(tmp_path, events=plays("a"))
    write_files(folder / "input", events_fixed=plays("b"))
    change_setting(folder, 'path = "input/events.csv"', 'path = "input/events_fixed.csv"')
    assert loaded(folder) == "b"


def test_a_project_inside_its_own_folder_does_not_read_its_results(tmp_path, cli):
    write_files(tmp_path, events=plays("a"))
    assert cli("init", tmp_path, "--from", tmp_path)[0] == 0
    assert Project.open(tmp_path).settings.refresh.folders == (".",)
    write_files(tmp_path / "report", events_by_month=plays("x"))
    assert loaded(tmp_path) == loaded(tmp_path) == "a"


def test_a_later_file_of_a_personal_export_is_the_same_listener(tmp_path, cli):
    def history(year):
        play = {
            "ts": f"{year}-01-05T10:00:00Z",
            "ms_played": 200_000,
            "master_metadata_track_name": f"Song {year}",
            "master_metadata_album_artist_name": "Band",
            "spotify_track_uri": "spotify:track:1",
        }
        (tmp_path / f"export/Streaming_History_Audio_{year}.json").write_text(json.dumps([play]))

    (tmp_path / "export").mkdir()
    history(2023)
    assert cli("init", tmp_path / "p", "--from", tmp_path / "export")[0] == 0
    change_setting(tmp_path / "p", '"listener1"', '"me"')
    history(2024)
    loaded(tmp_path / "p")
    assert rows(tmp_path / "p", "SELECT user_id, count(*) FROM interactions GROUP BY 1") == [
        ("me", 2)
    ]


def test_an_unread_file_is_reported_though_a_joined_name_starts_with_its_own(tmp_path):
    folder = project_from(tmp_path, events=plays("a"))
    (folder / "input/events_march.csv").write_text("Nothing to see\n")
    (folder / "input/events_march.csv.gz").write_bytes(gzip.compress(plays("b").encode()))
    assert loaded(folder) == "ab"
    assert "input/events_march.csv. Give it" in unread_files(Project.open(folder))
