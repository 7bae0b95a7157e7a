"""Telling `init` what each file is, and what it makes of files that it is not told about."""

import pytest

from earspan import EarspanError
from earspan.project import Project
from earspan.sources.staging import Staging
from tests.support import build, inspected, project_from, quiet, rows, shared, value, write_files

LOG = "user_id,item_id\nu,1\nv,2\n"
CATALOGUE = "track_id,artist,genre\n1,Band,dub\n2,Other,folk\n"
TAGGED = "SELECT item_id, artist, tag FROM items JOIN source_tags USING (item_id) ORDER BY ALL"


def test_flags_name_roles_and_take_several_paths(tmp_path, cli):
    write_files(
        tmp_path, users=LOG, b="user_id,item_id\nw,1\n", radio="user_id,item_id\nx,1\n", c=CATALOGUE
    )
    users, more, radio, catalogue = (
        tmp_path / f"{name}.csv" for name in ("users", "b", "radio", "c")
    )
    flags = ("--events", users, more, "--tags", catalogue, "--items", catalogue)
    folder = tmp_path / "p"
    assert cli("init", folder, *flags, "--context", f"radio={radio}")[0] == 0
    build(folder, up_to=["ingest_ledger", "interactions", "items", "source_tags"])
    channels = rows(folder, "SELECT user_id, channel FROM interactions ORDER BY 1")
    assert channels == [*((user, "unknown") for user in "uvw"), ("x", "programmed")]
    assert rows(folder, TAGGED) == [("1", "Band", "dub"), ("2", "Other", "folk")]


@pytest.mark.parametrize(
    "files",
    [
        {"tracks": CATALOGUE},
        {"item_tags": CATALOGUE},
        {
            "items": "item_id,artist\n1,Band\n2,Other\n",
            "genres": "artist,genre\nBAND,dub\nOther,folk\n",
        },
    ],
)
def test_one_catalogue_gives_tags_and_artists_and_artists_tag_their_songs(tmp_path, files):
    folder = project_from(tmp_path, events=LOG, **files)
    build(folder, up_to=["ingest_ledger", "items", "source_tags"])
    assert rows(folder, TAGGED) == [("1", "Band", "dub"), ("2", "Other", "folk")]


def test_an_artists_tags_are_only_for_songs_without_their_own(tmp_path):
    events = "user_id,artist,title\nu,Band,One\nu,Band,Two\n"
    own, of_artists = "artist,title,tag\nBand,One,dub\n", "artist,tag\nBand,folk\n"
    folder = project_from(tmp_path, events=events, item_tags=own, artist_tags=of_artists)
    build(folder, up_to=["source_tags"])
    found = rows(folder, "SELECT item_id, tag FROM source_tags ORDER BY 1")
    assert found == [("band | one", "dub"), ("band | two", "folk")]


def test_columns_of_a_file_without_a_header_are_numbered(tmp_path):
    write_files(tmp_path, log="a;u;3\nb;u;4\n")
    places = [f"columns.events.{own}" for own in ("user_id=2", "item_id=1", "plays=3")]
    found = inspected(tmp_path / "log.csv", settings=places)
    assert (found["users"], found["items"], found["plays"]) == (1, 2, 7)


def test_a_named_file_is_not_passed_over_in_silence(tmp_path, cli):
    write_files(tmp_path, events=LOG, march=LOG, notes="Nothing to see\n")
    status, _, error = cli(
        "init", tmp_path / "p", "--from", tmp_path / "events.csv", tmp_path / "march.csv"
    )
    assert (status, "--events" in error) == (1, True)
    status, output, _ = cli(
        "init", tmp_path / "p", "--from", tmp_path / "events.csv", tmp_path / "notes.csv"
    )
    assert (status, "notes.csv: not used, as" in output) == (0, True)


def test_a_log_is_found_under_any_name_or_its_fault_is_named(tmp_path):
    assert inspected(write_files(tmp_path / "a", tracks=LOG))["plays"] == 2
    with pytest.raises(EarspanError, match=r"log\.csv has no column for user_id"):
        project_from(tmp_path / "b", log="member,item_id\nu,1\n", item_tags="item_id,tag\n1,dub\n")
    with pytest.raises(EarspanError, match=r"val\.csv may be the listening log.* --events"):
        project_from(
            tmp_path / "c",
            val="user_id,item_id,tag\nu,1,dub\n",
            items="item_id\n1\n",
            tags="item_id,tag\n1,a\n",
        )


def test_many_small_files_are_read_together_and_each_is_accounted_for(tmp_path):
    header = "user_id,item_id,played_at\n"
    days = {f"events_{day:02}": f"{header}u,a,2024-01-{day:02} 10:00\n" for day in range(1, 31)}
    days["events_31"] = days["events_30"] + "u,b,2024-01-31 10:00\n"
    folder = project_from(tmp_path, **days)
    build(folder, up_to=["ingest_ledger", "interactions"])
    assert len(Staging(Project.open(folder), quiet).parts(["events"])) < 3
    assert value(folder, "SELECT count(*) FROM interactions") == 31
    assert value(folder, "SELECT count(DISTINCT file) FROM ingest_ledger") == 31
    assert rows(folder, "SELECT file, position FROM rejected_rows") == [("input/events_31.csv", 2)]


def test_ambar_loads_as_it_comes(tmp_path, cli):
    data = shared("data/ambar-sample")
    flags = ["--events", data / "ratings_head.csv", "--users", data / "users_info.csv"]
    flags += ["--tags", data / "tracks_head.csv", "--items", data / "tracks_head.csv"]
    assert cli("init", tmp_path, *flags, "--set", "reading.tag_separator=|")[0] == 0
    build(tmp_path, up_to=["ingest_ledger", "interactions", "source_tags", "user_attributes"])
    known = """SELECT count(*), count(DISTINCT user_id)
        FROM interactions SEMI JOIN user_attributes USING (user_id)"""
    # One listener has two countries and two genders in the users file.
    assert rows(tmp_path, known) == [(108_273 - 200, 1288 - 1)]
    assert value(tmp_path, "SELECT count(*) FROM interactions") == 108_273
    assert (
        value(
            tmp_path,
            "SELECT avg((item_id IN (SELECT item_id FROM source_tags))::INT) FROM interactions",
        )
        > 0.9
    )


def test_kuairand_loads_as_it_comes(tmp_path, cli):
    data = shared("data/kuairand-sample")
    flags = ["--events", data / "val.parquet", data / "test.parquet"]
    flags += [
        "--tags",
        data / "video_features_basic_pure.csv",
        "--users",
        data / "user_features_pure.csv",
    ]
    settings = ["columns.events.context=tab", "reading.tag_separator=,"]
    assert (
        cli("init", tmp_path, *flags, *(part for own in settings for part in ("--set", own)))[0]
        == 0
    )
    build(tmp_path, up_to=["ingest_ledger", "interactions", "source_tags"])
    loaded = """SELECT count(*), count(DISTINCT user_id), count(ms_played), min(year(played_on))
        FROM interactions"""
    # Two views are in both files.
    assert rows(tmp_path, loaded) == [(228_329 - 2, 25_156, 228_329 - 2, 2022)]
