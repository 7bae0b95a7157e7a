"""A table as people really save it gives the rows of a clean one, or a message with the cause."""

import bz2
import gzip
import json
import lzma
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from earspan import EarspanError
from earspan.sources import limits
from earspan.sources.names import name_key
from tests.support import earspan, inspected, staged, write_files

CLEAN = """user_id,item_id,played_at,plays
7,Café,2024-03-21 07:05:00,1200
007,NA,2024-04-02 18:30:00,1
"""
ROWS = [
    ("7", "Café", datetime(2024, 3, 21, 7, 5, tzinfo=UTC), 1200),
    ("007", "NA", datetime(2024, 4, 2, 18, 30, tzinfo=UTC), 1),
]
EVENTS = "SELECT user_id, item_id, played_at, plays FROM staged_events ORDER BY position"
OUTCOMES = "SELECT position, outcome FROM staged_rows ORDER BY position"
RECORDS = [
    {"user_id": 7, "item_id": "Café", "played_at": 1711004700, "plays": 1200},
    {"userId": "007", "item_id": "NA", "played_at": "2024-04-02T20:30:00+02:00"},
]


def read(tmp_path, content, query=EVENTS, *settings):
    file = tmp_path / "download"
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return staged([file], query, *settings)


SAVED_AS = {
    "windows": b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";").replace("1200", "1.200,00"),
    "titles and blanks": "My plays, 2024\n\n" + CLEAN.replace("\n", "\n,,,\n \n"),
    "other headers": CLEAN.replace(
        "user_id,item_id,played_at,plays", "User ID, TrackId,ts,Play Count"
    ),
    "trailing separators": CLEAN.replace("0\n", "0,\n").replace("1\n", "1,,\n"),
    "joined files": CLEAN.replace("\n007", "\n\ufeffuser_id,item_id,played_at,plays\n007"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "exponent": CLEAN.replace("1200", "1.200E+03"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "json array": json.dumps(RECORDS, indent=2),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_saved_forms(tmp_path, content):
    assert read(tmp_path, content) == ROWS


def test_typed_files(tmp_path):
    table = pd.DataFrame(ROWS, columns=["user_id", "item_id", "played_at", "plays"])
    table.assign(played_at=table.played_at.dt.tz_convert("Asia/Kolkata")).to_parquet(tmp_path / "p")
    table = table.assign(played_at=table.played_at.dt.tz_localize(None), user_id=[7, "007"])
    with pd.ExcelWriter(tmp_path / "w.xlsx") as book:
        pd.DataFrame(["Notes"]).to_excel(book, sheet_name="About")
        table[:1].to_excel(book, sheet_name="March", startrow=2)
        table[1:].to_excel(book, sheet_name="April", index=False)
    assert staged([tmp_path / "p"], EVENTS) == staged([tmp_path / "w.xlsx"], EVENTS) == ROWS


def test_another_encoding_is_asked_for_and_not_guessed(tmp_path):
    with pytest.raises(EarspanError, match=r"Set reading\.encoding"):
        read(tmp_path, CLEAN.encode("cp1252"))
    assert read(tmp_path, CLEAN.encode("cp1252"), EVENTS, "reading.encoding=cp1252") == ROWS


def times(tmp_path, cells, *settings):
    content = "user_id\titem_id\tplayed_at\n" + "".join(f"u\ta\t{cell}\n" for cell in cells)
    query = "SELECT outcome, played_at FROM staged_all_events ORDER BY position"
    return [
        time if outcome == "kept" else outcome
        for outcome, time in read(tmp_path, content, query, *settings)
    ]


def test_spellings_of_one_time(tmp_path):
    spellings = [
        *(
            "2024-03-21T19:05:00Z",
            "2024-03-21 19:05",
            "2024-03-21 14:05:00 -0500",
            "2024/3/21 19:05",
        ),
        *(
            "2024-03-21 19:05:00.000 UTC",
            "21.03.2024 19:05",
            "21/03/24 7:05 PM",
            "21 Mar 2024, 19:05",
        ),
        *("March 21, 2024 7:05:00 pm", "Thu, 21 Mar 2024 19:05:00 GMT", "20240321190500"),
        *(
            "1711047900",
            "1711047900.0",
            "1,711,047,900",
            "1711047900000",
            "1711047900000000",
            "1711047900000000000",
        ),
    ]
    assert set(times(tmp_path, spellings)) == {datetime(2024, 3, 21, 19, 5, tzinfo=UTC)}


def test_a_placeholder_is_undated_and_a_broken_time_is_rejected(tmp_path):
    assert set(times(tmp_path, ["", "NA", "0", "0000-00-00 00:00:00", "1970-01-01T00:00:00Z"])) == {
        None
    }
    broken = [
        "2024-02-30",
        "1.71105E+12",
        "4537",
        "24-03-21",
        "2024-03-21 19:05 CET",
        "9" * 19,
    ]
    assert set(times(tmp_path, broken)) <= {"bad_time", "implausible_time"}
    assert times(tmp_path, ["2204-03-21"]) == ["implausible_time"]


def test_a_date_that_reads_two_ways(tmp_path):
    with pytest.raises(EarspanError, match=r"row 3: 01/02/2024 .* Set reading\.date_order"):
        times(tmp_path, ["01/01/2024", "01/02/2024"])
    with pytest.raises(EarspanError, match=r"reading\.date_order"):
        times(tmp_path, ["13/02/2024", "02/13/2024"])
    assert times(tmp_path, ["01/02/2024"], "reading.date_order=day_first")[0].month == 2
    assert times(tmp_path, ["01/02/2024", "01/31/2024"])[0].month == 1


def test_a_time_without_an_offset_is_in_the_projects_zone_unless_set(tmp_path):
    noon, paris = ["2024-07-01 12:00"], "timezone=Europe/Paris"
    assert times(tmp_path, noon, paris) == [datetime(2024, 7, 1, 10, tzinfo=UTC)]
    assert times(tmp_path, noon, paris, "reading.timezone=UTC") == [
        datetime(2024, 7, 1, 12, tzinfo=UTC)
    ]


def test_the_machines_zone_and_locale_change_nothing(tmp_path, monkeypatch):
    file = write_files(tmp_path, events=CLEAN) / "events.csv"
    for name, value in {"TZ": "Pacific/Kiritimati", "LC_ALL": "th_TH", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    found = json.loads(earspan("inspect", file, "--json").stdout)
    assert found.pop("tables")[0]["unused"] == []
    assert found == {
        "format": "plain",
        **{"rows_read": 2, "rows_kept": 2, "users": 2, "items": 2, "plays": 1201},
        **{
            "first": "2024-03-21T07:05:00Z",
            "last": "2024-04-02T18:30:00Z",
            "dropped": {},
            "notes": [],
        },
    }


@pytest.mark.parametrize(
    "content", ["user_id;item_id;plays\nu;a;1.200\n", "user_id,item_id,ms_played\nu,a,215.000\n"]
)
def test_a_number_that_reads_two_ways(tmp_path, content):
    with pytest.raises(EarspanError, match=r"row 2: .* Set reading\.decimal"):
        read(tmp_path, content)


def test_every_row_has_an_outcome_at_its_position(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 64)  # so that the rows span several batches
    lines = {
        "u,a,1": "kept",
        "u,a": "ragged_row",
        "u,a,1,extra": "ragged_row",
        ",a,1": "missing_user",
        "u, ,1": "missing_item",
        "u,a,-1": "bad_plays",
        "u,a,1.5": "bad_plays",
        'u,12" mix,2.0': "kept",
        "u": "ragged_row",
    }
    content = "user_id,item_id,plays\n\n" + "\n".join([*lines] * 5)
    assert read(tmp_path, content, OUTCOMES) == list(enumerate([*lines.values()] * 5, 3))


def test_an_unclosed_quote_does_not_swallow_rows(tmp_path):
    content = 'user_id,item_id,note\nu,a,"oops\nu,b,fine\nu,c,fine\n'
    with pytest.raises(EarspanError, match="row 2: a quote opens here"):
        read(tmp_path, content)
    assert len(read(tmp_path, content.replace(",", "\t"))) == 3  # tabs have no quoting
    assert len(read(tmp_path, 'user_id,item_id,note\nu,a,"two\nlines"\n')) == 1


def test_broken_json_lines_are_counted(tmp_path):
    lines = ['{"user_id": "u", "item_id": "a"}', '{"user_id": ', "[" * 100_000, "7"]
    assert read(tmp_path, "\n".join(lines), OUTCOMES) == [
        (1, "kept"),
        *((n, "bad_json") for n in (2, 3, 4)),
    ]


def test_a_track_is_its_artist_and_title(tmp_path):
    content = "user,artist,track\nu,Low,Words\nu,LOW,  words\nu,Ride,Words\nu,a | b,c\nu,a,b | c\n"
    ids = [item for _, item, *_ in read(tmp_path, content)]
    assert ids[:3] == ["low | words", "low | words", "ride | words"]
    assert ids[3] != ids[4]


def test_a_missing_column_is_named_and_no_row_is_quoted_in_the_message(tmp_path):
    with pytest.raises(
        EarspanError, match=r"no column for user_id.*columns\.events\.user_id"
    ) as error:
        read(tmp_path, "alice,song1\nbob,song2\n")
    assert "alice" not in str(error.value)
    assert "alice" in error.value.private


def test_a_folder_is_sorted_into_inputs(tmp_path):
    write_files(tmp_path / "events" / "year=2024", **{"part-0": CLEAN})
    write_files(
        tmp_path,
        likes=CLEAN.replace("1200", "5"),
        recommendations="ranker,user_id,rank,item_id\nr,u,1,a\n",
        genres="track_id,genre\na,pop\n",
        embeddings=",item_id,v1,v0\n0,a,2,1\n",
    )
    assert staged(
        [tmp_path], "SELECT DISTINCT input, parse_filename(file) FROM staged_rows ORDER BY 1"
    ) == [
        ("events", "part-0.csv"),
        ("item_tags", "genres.csv"),
        ("item_vectors", "embeddings.csv"),
        ("recommendations", "recommendations.csv"),
    ]
    assert staged([tmp_path], "SELECT vector FROM staged_item_vectors") == [([1, 2],)]
    assert inspected(tmp_path, tmp_path / "events")["rows_read"] == 2


def test_tag_keys():
    spellings = ["Hip-Hop", "hip hop", "\uff28\uff29\uff30\uff28\uff2f\uff30!"]
    assert {*map(name_key, spellings)} == {"hiphop"}
    assert [*map(name_key, ["Straße", "80's", "हिन्दी", "♥"])] == ["strasse", "80s", "हिन्दी", ""]


def test_two_digit_years_that_may_come_first(tmp_path):
    days = ["24/03/01", "24/03/02", "24/03/28"]
    with pytest.raises(EarspanError, match="year_first"):
        times(tmp_path, days)
    assert {time.year for time in times(tmp_path, days, "reading.date_order=year_first")} == {2024}


def test_day_and_time_in_two_columns(tmp_path):
    assert read(tmp_path, CLEAN.replace("played_at", "date,time").replace(" ", ",")) == ROWS


def test_what_spark_and_pandas_write(tmp_path):
    moment = datetime(2024, 1, 1, 2, tzinfo=UTC)
    table = pd.DataFrame({"user_id": [7.0], "item_id": "a", "ts": moment, "context": "radio"})
    table.assign(ms_played=pd.Timedelta(seconds=2).as_unit("ns")).to_parquet(
        tmp_path / "events", partition_cols=["context"], use_deprecated_int96_timestamps=True
    )
    (tmp_path / "events" / "part-1.csv").touch()
    query = "SELECT user_id, played_at, ms_played, context FROM staged_events"
    assert staged([tmp_path], query, "timezone=America/New_York") == [("7", moment, 2000, "radio")]


@pytest.mark.parametrize(("cell", "separator"), [("rock|pop", "|"), ("\"['rock', 'pop']\"", ",")])
def test_several_tags_in_a_cell_are_never_one_tag(tmp_path, cell, separator):
    write_files(tmp_path, events=CLEAN, item_tags=f"item_id,tag\na,{cell}\n")
    tags, setting = (
        "SELECT tag FROM staged_item_tags ORDER BY 1",
        f"reading.tag_separator={separator}",
    )
    with pytest.raises(EarspanError, match=r"row 2: .*reading\.tag_separator"):
        staged([tmp_path], tags)
    assert staged([tmp_path], tags, setting) == [("pop",), ("rock",)]
    assert staged([tmp_path], "SELECT count(*) FROM staged_rows", setting) == [(3,)]


def test_overlapping_logs_count_a_play_once_and_keep_true_repeats(tmp_path):
    header, first, second = CLEAN.splitlines(keepends=True)
    daily = "u,a,2024-05-01,1\n"  # with no time of day, these may be two plays
    write_files(tmp_path, events_1=header + first, events_2=CLEAN + first + second)
    write_files(tmp_path, events_3=header + daily, events_4=header + daily + daily)
    summary = inspected(tmp_path)
    assert (summary["rows_kept"], summary["dropped"]) == (7, {"duplicate": 1})


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_exports_with_other_columns_give_each_play_all_its_cells(
    tmp_path, seed, monkeypatch
):
    monkeypatch.setattr("earspan.store.batches.ROWS_AT_A_TIME", 150)
    rng, size, optional = np.random.default_rng(seed), 200, ["ms_played", "context", "skipped"]
    log = pd.DataFrame({"user_id": rng.choice([*"uv"], size), "item_id": rng.choice([*"ab"], size)})
    log["played_at"] = pd.date_range("2024-03-01 00:07", periods=size, freq="h", tz="UTC")
    log["ms_played"] = rng.integers(1000, 200_000, size)
    log["context"], log["skipped"] = rng.choice(["radio", "search"], size), rng.random(size) < 0.3
    known = pd.DataFrame(False, log.index, optional)
    for number, columns in enumerate([*([name] for name in optional), optional[1:], []]):
        rows = log.index[rng.random(size) < 0.5] if columns else log.index
        export = log.loc[rows, [*log.columns[:3], *columns]]
        export.to_csv(tmp_path / f"events_{number}.csv", index=False)
        known.loc[rows, columns] = True
    query = f"SELECT {', '.join(optional)} FROM staged_events ORDER BY played_at"
    wanted = log[optional].astype(object).where(known, None)
    assert staged([tmp_path], query) == [*wanted.itertuples(index=False, name=None)]


def test_a_play_takes_no_context_on_which_its_copies_differ(tmp_path):
    header, play = "user_id,item_id,played_at,", "u,a,2024-03-21 07:05,"
    write_files(tmp_path, events_1=f"{header}ms_played\n{play}4000\n{play}50000\n")
    write_files(tmp_path, events_2=f"{header}context\n{play}radio\n{play}search\n")
    query = "SELECT ms_played, context FROM staged_events ORDER BY 1"
    assert staged([tmp_path], query) == [(4000, None), (50000, None)]


def test_likes_are_not_taken_for_listening(tmp_path):
    write_files(tmp_path, log=CLEAN, mine="user_id,playlist_id,item_id\nu,p,a\n")
    assert inspected(tmp_path)["rows_read"] == 2
    write_files(tmp_path, likes="user_id,item_id\nu,a\n")
    with pytest.raises(EarspanError, match="could be the listening log"):
        inspected(tmp_path)


def test_an_artists_id_is_not_taken_for_a_tracks(tmp_path):
    write_files(tmp_path, events=CLEAN, tracks="artist_id,id,name\n2,1,Words\n")
    assert staged([tmp_path], "SELECT item_id FROM staged_items") == [("1",)]
    write_files(tmp_path, tags="artist_id,tag\n2,rock\n")
    with pytest.raises(EarspanError, match=r"columns\.item_tags\.item_id"):
        inspected(tmp_path)


def test_an_unknown_column_may_hold_the_users(tmp_path):
    content = "pseudonym,artist,track,timestamp\n" + "".join(
        f"{who},Low,Words,1711004700\n" for who in "ab"
    )
    users = "SELECT DISTINCT user_id FROM staged_events ORDER BY 1"
    with pytest.raises(EarspanError, match="all one person's"):
        read(tmp_path, content)
    assert read(tmp_path, content, users, "columns.events.user_id=pseudonym") == [("a",), ("b",)]
    assert read(tmp_path, content, users, "columns.events.user_id=none") == [("listener1",)]
    # With one value throughout, it tells nobody apart.
    assert read(tmp_path, content.replace("b,Low,Words", "a,Low,Lazy"), users) == [("listener1",)]


def test_donated_spotify_histories_stay_apart(tmp_path):
    def play(who):
        return {
            "endTime": f"2024-01-0{who} 10:00",
            "artistName": "A",
            "trackName": "T",
            "msPlayed": 99_000,
        }

    merged = json.dumps([play(who) | {"user_id": who} for who in (1, 2)])
    assert [(user, time.day) for user, _, time, _ in read(tmp_path, merged)] == [("1", 1), ("2", 2)]
    for who in (1, 2):
        (tmp_path / f"StreamingHistory_music_0_10{who}.json").write_text(json.dumps([play(who)]))
    assert inspected(tmp_path)["users"] == 2


@pytest.mark.parametrize(
    ("header", "message"), [(True, "repeats another"), (False, "lacks its header")]
)
def test_no_sheet_is_doubled_or_lost(tmp_path, header, message):
    table = pd.DataFrame({"user_id": list("uvw"), "item_id": "a"})
    with pd.ExcelWriter(tmp_path / "events.xlsx") as book:
        table.to_excel(book, sheet_name="one", index=False)
        table.to_excel(book, sheet_name="two", index=False, header=header)
    with pytest.raises(EarspanError, match=f"sheet two .*{message}"):
        inspected(tmp_path)
