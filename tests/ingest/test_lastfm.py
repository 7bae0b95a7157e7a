"""The Last.fm exporters, and tables of one listener's scrobbles."""

import pytest

from earspan import EarspanError
from earspan.settings import Settings
from earspan.settings.file import from_assignments
from earspan.sources.readers import lastfm
from tests.ingest.export_fixtures import START, outcomes, plays, save
from tests.support import inspected, shared, staged

GHAN_HEADER = "uts,utc_time,artist,artist_mbid,album,album_mbid,track,track_mbid\n"


def ghan_row(seconds, artist="Marl"):
    return f'"{START + seconds}","14 Jun 2023, 09:00","{artist}","","","","Ebb",""\n'


def api_track(**more):
    return {"artist": {"#text": "Marl"}, "name": "Ebb", "album": {"#text": ""}, **more}


@pytest.mark.parametrize(("layout", "trio"), [("a", "Pell, Marr"), ("b", "Pell Marr")])
def test_shared_layouts(layout, trio):
    query = """
        SELECT artist, strftime(played_at AT TIME ZONE 'UTC', '%H:%M')
        FROM staged_events ORDER BY played_at"""
    folder = shared(f"cases/lastfm_csv_two_layouts/{layout}")
    *dated, undated = staged([folder], query, "timezone=Asia/Tokyo")
    assert dated == [("Zoë Ångvik", "10:00"), ("NA", "10:04"), (f"{trio} & Dunn", "10:08")]
    assert undated[1] is None


def test_layouts_with_a_zone_are_utc_and_the_others_are_in_the_projects(tmp_path):
    dated = api_track(date={"uts": str(START)})
    flat = {"track": "Ebb", "artist": "Marl", "date": START * 1000}
    layouts = {
        "ghan.csv": GHAN_HEADER + ghan_row(0),
        "ghan_bare.csv": ghan_row(0),
        "benjaminbenben.csv": "Marl,,Ebb,14 Jun 2023 09:00\r\n",
        "stats.csv": f'\ufeffArtist;Album;AlbumId;Track;Date#someone\n"Marl";;;"Ebb";{START}000\n',
        "stats_bare.csv": f"Marl;;;Ebb;{START}000\n",
        "r.csv": '"","date","artist","track","album"\n"1",2023-06-14 18:00:00,"Marl","Ebb",NA\n',
        "pandas.csv": f"track,mbid,artist,timestamp,date\nEbb,,Marl,{START},2023-06-14\n",
        "split.csv": "date,time,artist,title\n14/06/2023,18:00:00,Marl,Ebb\n",
        "pages.json": [{"track": [dated]}],
        "api.json": {"recenttracks": {"track": dated}},
        "stats.json": {"username": "someone", "scrobbles": [flat]},
        "flat.json": [flat],
    }
    for name, content in layouts.items():
        save(tmp_path / name, content)
    # Only if every layout gives the same track and time is this one person's one play.
    query = """
        SELECT count(*), list(DISTINCT user_id), list(epoch(played_at)) FILTER (outcome = 'kept')
        FROM staged_all_events WHERE outcome IN ('kept', 'duplicate')"""
    found = staged([tmp_path], query, "timezone=Asia/Tokyo")
    assert found == [(len(layouts), ["listener1"], [START])]


def test_an_export_without_commas_or_seconds_pairs_off_with_one_that_has_them(tmp_path):
    save(tmp_path / "a.csv", "Oak Ash,,Ebb,14 Jun 2023 09:00\n" * 3)
    exact = [ghan_row(seconds, "Oak, Ash") for seconds in (5, 45)]
    save(tmp_path / "b.csv", GHAN_HEADER + "".join(exact))
    save(tmp_path / "c.csv", GHAN_HEADER + exact[1])
    assert outcomes(tmp_path) == {
        "a.csv": ["duplicate", "duplicate", "kept"],
        "b.csv": ["kept", "kept"],
        "c.csv": ["duplicate"],
    }


def test_scrobbles_from_1970_are_undated_and_a_compact_day_is_not(tmp_path):
    times = ["7", "8", "120000000", "03 Jan 1970 00:00", "20230614"]
    save(tmp_path / "a.csv", "artist,track,date\n" + "".join(f"Marl,Ebb,{t}\n" for t in times))
    assert [time for *_, time in plays(tmp_path)] == ["2023-06-14 00:00:00", None, None, None, None]


def test_rows_that_are_not_scrobbles_are_counted(tmp_path):
    tracks = {
        "now_playing": api_track(**{"@attr": {"nowplaying": "true"}}),
        "kept": api_track(date={"uts": str(START)}),
        "unidentified": api_track(name="", date={"uts": str(START + 200)}),
        "bad_time": api_track(date={"uts": "soon"}),
        "bad_record": {"error": 8},
    }
    save(tmp_path / "pages.json", [{"track": [*tracks.values()]}])
    assert outcomes(tmp_path) == {"pages.json": [*tracks]}


def test_a_date_that_reads_two_ways_names_the_setting(tmp_path):
    save(tmp_path / "a.csv", "artist,track,date\nMarl,Ebb,01/02/2023 09:00\n")
    with pytest.raises(EarspanError, match=r"row 2.*reading\.date_order"):
        inspected(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "user,artist,track,date\nu,Marl,Ebb,2023-06-14\n"),
        ("a.csv", "Participant No,artist,track,date\n1,Marl,Ebb,2023-06-14\n"),
        ("a.csv", "playlist,artist,track,date\n1,Marl,Ebb,2023-06-14\n"),
        ("a.csv", "artist,track,play_count,date\nMarl,Ebb,9,2023-06-14\n"),
        ("a.csv", "u1,Marl,Ebb,2023-06-14 09:00\n"),
        ("a.csv", "Title,,,\nuser,artist,track,time\n" + "u,Marl,Ebb,14 Jun 2023 09:00\n" * 3),
        ("lovedtracks-someone-1686733200.csv", GHAN_HEADER + ghan_row(0)),
        ("a.json", {"artist": "Marl", "title": "Ebb", "timestamp": "2011-08-02", "tags": []}),
        ("a.json", "[" * 100_000),
        ("a.csv", ""),
        ("a.pdf", '%PDF\0\1"\r\n'),
    ],
    ids=lambda value: str(value)[:20],
)
def test_other_tables_are_left_to_other_readers(tmp_path, name, content):
    assert lastfm.recognise([save(tmp_path / name, content)], Settings()) == []


def test_a_user_column_named_in_the_settings_makes_a_table_plain(tmp_path):
    file = save(tmp_path / "a.csv", "who,artist,track,date\nu,Marl,Ebb,2023-06-14\n")
    settings = from_assignments(Settings, ["columns.events.user_id=who"])
    assert lastfm.recognise([file], settings) == []
