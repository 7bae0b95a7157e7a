"""Files that could give a plausible wrong number give the right one, or a message."""

import gzip
import json

import duckdb
import pandas as pd
import pytest

from earspan import EarspanError
from earspan.scaffold import init_project
from tests.support import (
    build,
    earspan,
    inspected,
    project_from,
    rows,
    shared,
    staged,
    value,
    write_files,
)

TIME = "2024-03-04T09:01:00Z"


def read(folder, text, columns, *settings):
    write_files(folder, events=text)
    return staged([folder], f"SELECT {columns} FROM staged_events ORDER BY position", *settings)


@pytest.mark.parametrize(
    ("header", "cell", "column"),
    [
        ("artist,recording_title", "A,B", "title"),
        ("artist_id,media_id", "1,2", "title"),
        ("track,performer", "A,B", "artist"),
        ("item_id,listenedOn", "a,someday", "played_at"),
        ("item_id,zeitpunkt", f"a,{TIME}", "played_at"),
        ("item_id,date,event_timestamp", f"a,2024-03-04,{TIME}", "played_at"),
        ("item_id,duration_ms", "a,100", "ms_played"),
        ("item_id,Secs Heard", "a,100", "ms_played"),
        ("item_id,total_plays", "a,100", "plays"),
        ("item_id,skip_flag", "a,1", "skipped"),
    ],
)
def test_an_unused_column_that_could_fill_a_role_stops_the_load(tmp_path, header, cell, column):
    text, own = f"user_id,{header}\nu,{cell}\n", header.rpartition(",")[2]
    with pytest.raises(EarspanError, match=rf"column {own} .*columns\.events\.{column}"):
        read(tmp_path, text, "user_id")
    assert read(tmp_path, text, "user_id", f"columns.events.{column}=none") == [("u",)]


def test_columns_about_the_song_or_the_export_raise_no_doubt(tmp_path):
    text = (
        f"user_id,item_id,release_date,track_duration_ms,loaded_at,rating\nu,a,{TIME},9,{TIME},5\n"
    )
    assert read(tmp_path, text, "played_at, ms_played") == [(None, None)]
    (table,) = inspected(tmp_path)["tables"]
    assert table["columns"] == {"user_id": "user_id", "item_id": "item_id"}
    assert table["unused"] == ["release_date", "track_duration_ms", "loaded_at", "rating"]


def test_a_plan_with_an_unknown_end_column_is_not_taken_as_endless(tmp_path):
    plans = "user_id,plan,start,{}\nu,premium,2024-01-01,2024-02-01\nv,free,2024-01-01,infinity\n"
    write_files(tmp_path, events="user_id,item_id\nu,a\n", subscriptions=plans.format("churned"))
    query = "SELECT ended_at::DATE::TEXT FROM staged_subscriptions ORDER BY position"
    with pytest.raises(EarspanError, match=r"columns\.subscriptions\.ended_at"):
        staged([tmp_path], query)
    write_files(tmp_path, subscriptions=plans.format("expires_at"))
    assert staged([tmp_path], query) == [("2024-02-01",), (None,)]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *((marker, None) for marker in ("\\N", "NULL", "nan", "<NA>", "#N/A", "None")),
        *(("101.0", "101"), ("1e+05", "100000"), ('"=""007"""', "007"), (' "a b"', "a b")),
        *((same, same) for same in ("NA", "007", "1.10", "12E45", "v1.0", "Null")),
        (r'"say \"hi\", ok"', 'say "hi", ok'),
        (r'"C:\"', "C:\\"),
    ],
)
def test_an_id_as_an_exporter_writes_it(tmp_path, cell, expected):
    text = f"item_id,user_id,context\na,{cell},radio\nb,other,radio\n"
    assert read(tmp_path, text, "user_id") == [(own,) for own in (expected, "other") if own]


@pytest.mark.parametrize("cell", ["4.82011E+15", "4.82011e+15", "48201100000000008.0"])
def test_rounded_ids_stop_the_load(tmp_path, cell):
    folder = project_from(tmp_path, events=f"user_id,item_id\n{cell},a\n7,b\n")
    with pytest.raises(EarspanError, match="rounded as numbers"):
        build(folder, up_to=["ingest_ledger"])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("45355", "45355.375"), ("2024-03-04 00:00", "2024-03-04 09:00")),
        (("1709510400", "1709596800"), ("2024-03-04 00:00", "2024-03-05 00:00")),
        (("1709510400", "1709596860"), ("2024-03-03 16:00", "2024-03-04 16:01")),
    ],
)
def test_a_date_stays_its_day_in_any_zone(tmp_path, cells, expected):
    text = "user_id,item_id,played_at\n" + "".join(f"u,a,{cell}\n" for cell in cells)
    shown = "strftime(played_at, '%Y-%m-%d %H:%M')"
    assert read(tmp_path, text, shown, "timezone=America/Los_Angeles") == [*zip(expected)]


def test_rows_that_are_no_plays_and_redelivered_ones_do_not_count(tmp_path):
    events = [(1, "play", 40), (2, "like", ""), (1, "play", 40), (3, "PLAY_START", 0)]
    events += [(4, "play_end", 4.5), ("", "play", 31), ("", "play", 31)]
    lines = "".join(f"{own},u,a,{TIME},{kind},{seconds}\n" for own, kind, seconds in events)
    write_files(tmp_path, events="event_id,user_id,item_id,ts,event_type,seconds_played\n" + lines)
    found = inspected(tmp_path)
    assert (found["plays"], found["dropped"]) == (3, {"duplicate": 1, "not_a_listen": 2})


def test_repeats_are_found_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("earspan.sources.reader.ROWS_PER_BATCH", 3)
    monkeypatch.setattr("earspan.sources.reader.ROWS_PER_GROUP", 3)
    ids = [number * number % 37 for number in range(100)]
    lines = (json.dumps({"event_id": own, "user_id": "u", "item_id": own}) for own in ids)
    (tmp_path / "events.jsonl").write_text("\n".join(lines))
    found = staged([tmp_path], "SELECT item_id::INT FROM staged_events ORDER BY position")
    assert found == [*zip(dict.fromkeys(ids))]


def test_a_delta_table_is_read_as_it_stands(tmp_path):
    import deltalake

    table = tmp_path / "lake/listening"
    frame = pd.DataFrame({"user_id": ["a", "b", "c"], "item_id": "x", "day": "2024-03-04"})
    deltalake.write_deltalake(table, frame, partition_by=["day"])
    deltalake.DeltaTable(table).delete("user_id = 'b'")
    (table / "_delta_log/_commit_left_behind.json").write_text("{}")
    folder = init_project(tmp_path / "p", [str(tmp_path / "lake")]).project.root
    listeners = (
        "SELECT string_agg(user_id, '' ORDER BY user_id), min(played_on)::TEXT FROM interactions"
    )
    for expected in ("ac", "aabcc"):
        build(folder, up_to=["interactions"])
        assert rows(folder, listeners) == [(expected, "2024-03-04")]
        deltalake.write_deltalake(table, frame, partition_by=["day"], mode="append")
        deltalake.DeltaTable(table).optimize.compact()


def test_other_table_formats_are_refused_by_name(tmp_path):
    write_files(tmp_path / "events/data", part="user_id,item_id\nu,a\n")
    (tmp_path / "events/metadata").mkdir()
    (tmp_path / "events/metadata/v1.metadata.json").write_text("{}")
    with pytest.raises(EarspanError, match="Iceberg"):
        inspected(tmp_path)


def test_pieces_without_an_ending_are_read_beside_other_files(tmp_path):
    write_files(tmp_path, item_tags="item_id,tag\na,dub\n")
    (tmp_path / "events").mkdir()
    for name in ("000000_0", "20240310_q7xk2", "part-0.parquet"):
        pd.DataFrame({"user_id": [name], "item_id": "a"}).to_parquet(tmp_path / "events" / name)
    (tmp_path / "events/_SUCCESS").touch()
    assert inspected(tmp_path)["users"] == 3


@pytest.mark.parametrize("name", ["events.csv", "events.csv.gz"])
def test_a_line_over_the_limit_is_refused_and_the_process_ends_well(tmp_path, name):
    text = b"user_id,item_id\nu,a\nu," + b"x" * (20 << 20) + b"\n" + b"u,b\n" * 2_000_000
    (tmp_path / name).write_bytes(gzip.compress(text, 1) if name.endswith("gz") else text)
    ended = earspan("inspect", tmp_path / name)
    assert (ended.returncode, "longer than 16 MB" in ended.stderr) == (1, True)


def test_a_few_users_with_two_countries_have_none_and_many_stop_the_load(tmp_path):
    users = "user_id,country\n" + "".join(f"u{n},FR\n" for n in range(30)) + "u1,DE\nu2,FR\n"
    folder = project_from(tmp_path, events="user_id,item_id\nu1,a\n", users=users)
    build(folder, only=["ingest_ledger", "user_attributes"])
    assert value(folder, "SELECT count(*) FROM user_attributes") == 29
    assert value(folder, "SELECT note FROM source_notes").endswith(": 1.")
    write_files(folder / "input", users=users + "u3,DE\n")
    with pytest.raises(EarspanError, match=r"users\.csv row 3"):
        build(folder, only=["ingest_ledger"])


@pytest.mark.slow
def test_ids_that_match_nothing_are_named_and_a_control_character_is_drawn(tmp_path):
    events = "".join(f"u{n},s{n * m % 7}\n" for n in range(40) for m in range(1, 12))
    tags = "".join(f"s{n},a\x01{n % 3}\x1b\n" for n in range(7))
    users = "user_id,age\nuser-0,31\n"
    folder = project_from(
        tmp_path, events="user_id,item_id\n" + events, item_tags="item_id,tag\n" + tags, users=users
    )
    ended = earspan("run", folder)
    assert ended.returncode == 0
    assert "Only 0 of the 1 user ids in the users" in ended.stdout
    assert ended.stdout.count("Warning") == 1
    assert value(folder, "SELECT count(*) FROM report WHERE name = 'tags_by_volume'") == 1


# ../shared/cases: a folder or file, and what `earspan inspect` must give.
CASES = {
    "tidal_streaming/streaming.csv": {
        "rows_kept": 6,
        "items": 5,
        "plays": 4,
        "first": "2024-03-14T19:01:00Z",
    },
    "apple_play_activity": {"items": 4, "plays": 3, "first": "2024-03-04T09:01:00Z"},
    "subscription_ends/infinity/subscriptions.csv": {"rows_kept": 24, "dropped": {}},
    "delta_removed_files/deleted": {"users": 2, "items": 4, "plays": 4},
    "delta_removed_files/compacted": {"rows_kept": 4, "plays": 10},
    **{
        f"extensionless_parts/{own}": {"plays": 12, "items": 12}
        for own in ("alone", "with_tags", "mixed")
    },
    "null_marker_ids/events.tsv": {"users": 4, "items": 8, "dropped": {"missing_user": 2}},
    "ids_as_numbers/floats": {"rows_kept": 59, "users": 3, "items": 4},
    "ids_as_numbers/rounded": {"rows_kept": 0},
    "redelivered_events/events.csv": {"plays": 10, "dropped": {"duplicate": 4}},
    "listenbrainz_dump_two_clients/dump": {"plays": 2, "dropped": {"duplicate": 2}},
    "lastfm_csv_now_playing/input": {"items": 6, "plays": 6, "dropped": {"now_playing": 3}},
    "spotify_music_videos/input": {"plays": 3},
    "lastfmstats_undated_19000/input": {"rows_kept": 5, "dropped": {}},
}


@pytest.mark.parametrize("case", CASES)
def test_reported_cases(case):
    found = inspected(shared(f"cases/{case}"))
    assert {key: found[key] for key in CASES[case]} == CASES[case]


@pytest.mark.parametrize(
    ("case", "setting", "table", "query", "expected"),
    [
        (
            "amazon_dates_are_days/input",
            "timezone=America/Los_Angeles",
            "interactions",
            "SELECT played_on::TEXT FROM interactions ORDER BY 1",
            [("1997-01-01",), ("2014-01-01",), ("2014-07-01",), ("2017-01-01",)],
        ),
        (
            "amazon_store_sections/input",
            "seed=0",
            "user_diversity",
            "SELECT richness, note LIKE '%Deals in Music%' FROM user_diversity, source_notes "
            "WHERE topic = 'shop_sections'",
            [(1, True)] * 2,
        ),
        *(
            (
                f"subscription_ends/{name}",
                "seed=0",
                "user_outcomes",
                "SELECT sum(happened::INT), count(*) FROM user_outcomes WHERE outcome = 'churn'",
                [(6, 24)],
            )
            for name in ("infinity", "expiry_column")
        ),
        (
            "multiple_exposures",
            'exclude.users=["u00", "u01"]',
            "experiment_effects",
            "SELECT control_users, round(control_mean, 6), round(treatment_mean, 6) FROM "
            "experiment_effects WHERE metric = 'streams' AND segment = 'all'",
            [(29, 9.896552, 7.551724)],
        ),
    ],
)
def test_reported_cases_that_take_a_run(tmp_path, case, setting, table, query, expected):
    folder = init_project(tmp_path, [str(shared(f"cases/{case}"))], [setting]).project.root
    build(folder, up_to=["ingest_ledger", table])
    assert rows(folder, query) == expected


def test_the_old_movielens_is_refused_by_name(tmp_path):
    (tmp_path / "ratings.dat").write_text("1::10::5::978300760\n")
    (tmp_path / "users.dat").write_text("1::F::1::10::00000\n")
    with pytest.raises(EarspanError, match="MovieLens 1M"):
        inspected(tmp_path)


def test_a_query_of_a_duckdb_file_can_read_no_other_file(tmp_path, cli):
    with duckdb.connect(tmp_path / "logs.duckdb") as db:
        db.execute(
            "CREATE TABLE plays AS SELECT 7 AS user_id, 'a' AS item_id, DATE '2024-03-04' AS day"
        )
        db.execute("CREATE TABLE songs AS SELECT 'a' AS item_id, 'dub' AS genre")
    tables = (
        f"--{flag}={tmp_path}/logs.duckdb/{name}"
        for flag, name in (("events", "plays"), ("tags", "songs"))
    )
    folder = tmp_path / "p"
    assert cli("init", folder, *tables)[0] == 0
    build(folder, up_to=["ingest_ledger", "item_tags"])
    assert rows(
        folder, "SELECT user_id, tag_key FROM interactions JOIN item_tags USING (item_id)"
    ) == [("7", "dub")]
    other = write_files(tmp_path, other="item_id,tag\na,rock\n") / "other.csv"
    settings = (folder / "earspan.toml").read_text()
    (folder / "earspan.toml").write_text(settings.replace('\\"songs\\"', f"'{other}'"))
    with pytest.raises(EarspanError, match="cannot be read with its query"):
        build(folder, up_to=["item_tags"])


def test_a_null_marker_is_no_tag(tmp_path):
    write_files(
        tmp_path, events="user_id,item_id\nu,a\n", tags="item_id,tag\na,\\N\na,NULL\na,dub\n"
    )
    assert staged([tmp_path], "SELECT tag FROM staged_item_tags") == [("dub",)]


def test_amazons_days_and_shop_sections(tmp_path):
    (tmp_path / "ratings.csv").write_text("AINVENTED1,B0INVENT01,5.0,1404172800\n")
    product = {"asin": "B0INVENT01", "category": ["CDs & Vinyl", "CDs Under $7", "Dub"]}
    (tmp_path / "meta.json").write_text(json.dumps(product))
    query = "SELECT played_at::DATE::TEXT, tag FROM staged_events, staged_item_tags"
    assert staged([tmp_path], query, "timezone=America/Denver") == [("2014-07-01", "Dub")]
    assert any("CDs Under $7" in note for note in inspected(tmp_path)["notes"])


def test_two_clients_submit_one_listen_and_a_numbered_scrobble_is_undated(tmp_path):
    track = {"artist_name": "Marl", "track_name": "Ebb"}
    listen = {"user_id": 7, "timestamp": 1_710_000_000, "track_metadata": track}
    lines = (json.dumps(listen | {"recording_msid": own}) + "\n" for own in "ab")
    (dump := tmp_path / "3.listens").write_text("".join(lines))
    assert inspected(dump)["dropped"] == {"duplicate": 1}
    (stats := tmp_path / "stats.csv").write_text("Artist;Track;Date#me\nMarl;Ebb;20101000\n")
    assert staged([stats], "SELECT played_at FROM staged_events") == [(None,)]


def test_scrobbles_with_only_whole_day_numbers_are_refused(tmp_path):
    (stats := tmp_path / "stats.csv").write_text("Artist;Track;Date#me\nA;B;45356\nA;C;45357\n")
    with pytest.raises(EarspanError, match="45356, which may be a spreadsheet's day"):
        staged([stats], "FROM staged_events")


def test_a_scrobble_at_midnight_keeps_its_day_number_from_a_spreadsheet(tmp_path):
    scrobbles = "Artist;Track;Date#me\nMarl;Ebb;45356.5\nMarl;Flow;45357\nMarl;Tide;12\n"
    (stats := tmp_path / "stats.csv").write_text(scrobbles)
    times = staged([stats], "SELECT played_at::TEXT FROM staged_events ORDER BY 1")
    assert times == [("2024-03-05 12:00:00+00",), ("2024-03-06 00:00:00+00",), (None,)]
