"""Spotify's histories and playlists, and the Million Playlist Dataset."""

import json
from datetime import UTC, datetime

import pytest

from earspan import EarspanError
from tests.ingest.export_fixtures import START, account_row, outcomes, plays, save, stream
from tests.support import inspected, shared, staged


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("spotify_duplicates_offline", (8, 6, 4, {"duplicate": 1, "near_duplicate": 1})),
        ("spotify_two_exports_overlap", (6, 3, 2, {"duplicate": 2, "podcast": 1})),
        ("same_recording_many_uris", (4, 4, 2, {})),
        ("nothing_usable/podcasts_only", (1, 0, 0, {"podcast": 1})),
        ("nothing_usable/empty", (0, 0, 0, {})),
    ],
)
def test_shared_cases(case, expected):
    found = inspected(shared(f"cases/{case}"))
    assert (found["rows_read"], found["plays"], found["items"], found["dropped"]) == expected


def test_skips_follow_the_reason_for_ending_and_there_is_no_context():
    query = """
        SELECT year(played_at), avg(skipped::INT), count(*) FILTER (ms_played >= 30000),
            count(context)
        FROM staged_events GROUP BY ALL ORDER BY ALL"""
    found = staged([shared("cases/spotify_skipped_flag")], query)
    assert found == [(2019, 0.5, 1, 0), (2023, 0.5, 1, 0)]


def test_a_shared_export_that_is_cut_short_is_named():
    with pytest.raises(EarspanError, match=r"Audio_2024\.json is incomplete JSON"):
        inspected(shared("cases/nothing_usable/cut_short"))


@pytest.mark.parametrize(("name", "length"), [("renamed.json", -40), ("endsong_0.json", 9)])
def test_an_export_that_is_cut_short_is_still_recognised(tmp_path, name, length):
    save(tmp_path / name, json.dumps([stream("09:00:00"), stream("09:10:00")])[:length])
    with pytest.raises(EarspanError, match=f"{name} is incomplete JSON"):
        inspected(tmp_path)


def test_every_row_has_one_outcome(tmp_path):
    nameless = {"title": None, "artist": None}
    extended = {
        "kept": stream("09:00:00"),
        "podcast": stream("09:10:00", **nameless, episode_name="One"),
        "audiobook": stream("09:20:00", **nameless, audiobook_title="Book"),
        "unidentified": stream("09:30:00", artist=None),
        "bad_time": stream("25:61:00"),
        "bad_ms_played": stream("09:40:00", ms=-1),
        "missing_ms_played": stream("09:50:00", ms=float("nan")),
        "bad_json": None,
        "bad_record": {"note": 1},
    }
    account_data = {
        "kept": account_row("11:00"),
        "unidentified": account_row("11:10", "Unknown Track", artist="Unknown Artist"),
        "audiobook": {"endTime": "2023-06-14 12:00", "audiobookName": "Book", "msPlayed": 9},
    }
    save(tmp_path / "endsong_0.json", [*extended.values()])
    save(tmp_path / "StreamingHistory0.json", [*account_data.values()])
    save(tmp_path / "Streaming_History_Video_2023.json", [stream("09:00:00")])
    save(tmp_path / "Streaming_History_Video_2022.json", [])
    assert outcomes(tmp_path) == {
        "endsong_0.json": [*extended],
        "StreamingHistory0.json": [*account_data],
        "Streaming_History_Video_2023.json": ["video"],
    }


def test_every_vintage_is_in_utc_however_it_is_saved(tmp_path):
    reordered = json.dumps([stream("09:00:07")], sort_keys=True, indent=4)
    save(tmp_path / "endsong_0.json", "\ufeff" + reordered.replace("\n", "\r\n"))
    save(tmp_path / "StreamingHistory0.json", json.dumps([account_row("10:00")], separators=",:"))
    oldest = {"artistName": "MARL", "trackName": "Ebb", "time": "2018-05-02 11:00:30"}
    save(tmp_path / "StreamingHistory.json", [oldest])
    assert plays(tmp_path, "timezone=Asia/Tokyo") == [
        ("listener1", "marl | ebb", time)
        for time in ("2018-05-02 11:00:30", "2023-06-14 09:00:07", "2023-06-14 10:00:00")
    ]


def test_overlapping_exports_count_a_play_once_and_true_repeats_stay(tmp_path):
    def offline(at):
        return stream("12:00:00", "Neap", offline=True, offline_timestamp=at)

    show = {"episode_show_name": "Talk", "episode_name": "One"}
    older = [
        (stream("09:00:05", ms=40_000), "kept"),
        (stream("10:00:00", "Flood", spotify_track_uri="u1"), "kept"),
        (offline(START), "kept"),
        (stream("13:00:10", None, artist=None, **show), "podcast"),
        (stream("14:00:00", "Loop"), "kept"),
        (stream("14:02:57", "Loop"), "kept"),
        (stream("14:03:01", "Loop"), "near_duplicate"),
        (stream("14:02:57", "Loop"), "duplicate"),
        (stream("15:00:00", "Upload", offline=True), "kept"),
        (stream("15:00:00", "Upload", offline=True), "kept"),
    ]
    newer = [
        (stream("09:00:45", ms=40_000), "kept"),
        (stream("10:00:00", "Flood - Remastered", spotify_track_uri="u1"), "duplicate"),
        (offline(START * 1000 + 250), "duplicate"),
        (offline((START + 180) * 1000), "kept"),
    ]
    account_data = [
        (account_row("09:00", ms=40_000), "duplicate"),
        (account_row("09:00", ms=40_000), "duplicate"),
        (account_row("09:00", ms=2_000), "kept"),
        (account_row("10:00", "Flood (Live)"), "duplicate"),
        (account_row("13:00", "One", artist="Talk"), "podcast"),
    ]
    files = {"endsong_0.json": older, "endsong_1.json": newer}
    files["StreamingHistory0.json"] = account_data
    for name, rows in files.items():
        save(tmp_path / name, [row for row, _ in rows])
    assert outcomes(tmp_path) == {name: [end for _, end in rows] for name, rows in files.items()}


def test_a_long_history_keeps_each_time_with_its_track(tmp_path):
    def row(n):
        end = datetime.fromtimestamp(START + 60 * n, UTC)
        return account_row("", str(n)) | {"endTime": f"{end:%Y-%m-%d %H:%M}"}

    save(tmp_path / "StreamingHistory0.json", json.dumps([*map(row, range(70_000))]))
    query = f"SELECT count(*) FROM staged_events WHERE epoch(played_at) = {START} + 60 * title::INT"
    assert staged([tmp_path], query) == [(70_000,)]


def test_playlists_are_learned_from_once_and_local_files_are_counted(tmp_path):
    def track(title):
        return {"track": {"trackName": title, "artistName": "Marl"}, "episode": None}

    items = [track("Ebb"), {"episode": {"showName": "Talk"}}, {"localTrack": {}}, track("Flood")]
    mix = {"name": "Mix", "lastModifiedDate": "2023-01-01", "items": items}
    save(tmp_path / "StreamingHistory0.json", [account_row("09:00")])
    save(tmp_path / "Playlist1.json", {"playlists": [mix]})
    save(tmp_path / "Playlist2.json", {"playlists": [mix | {"name": "Renamed"}]})
    found = outcomes(tmp_path)
    assert found["Playlist1.json"] == ["kept", "podcast", "unidentified", "kept"]
    assert found["Playlist2.json"] == ["duplicate", "podcast", "unidentified", "duplicate"]


def million_playlist_slice(*playlists):
    def tracks(titles):
        return [{"pos": n, "artist_name": "Marl", "track_name": t} for n, t in enumerate(titles)]

    listed = [{"name": "Mix", "pid": pid, "tracks": tracks(t)} for pid, t in enumerate(playlists)]
    return {"info": {"slice": "0-999"}, "playlists": listed}


def test_million_playlist_tracks_have_the_ids_of_a_personal_export(tmp_path):
    save(tmp_path / "StreamingHistory0.json", [account_row("09:00")])
    save(tmp_path / "slice.json", million_playlist_slice(["Flood", "EBB"], ["", "Neap"]))
    query = """
        SELECT playlist_id, place, item_id IN (SELECT item_id FROM staged_events)
        FROM staged_playlists ORDER BY position"""
    assert staged([tmp_path], query) == [
        ("mpd-0", 0, False),
        ("mpd-0", 1, True),
        ("mpd-1", 1, False),
    ]


def test_a_second_copy_of_a_slice_is_refused(tmp_path):
    for name in ("a.json", "b.json"):
        save(tmp_path / name, million_playlist_slice(["Ebb"]))
    with pytest.raises(EarspanError, match="hold the same playlists"):
        inspected(tmp_path)
