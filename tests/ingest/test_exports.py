"""What all personal exports share: whose they are, and what stays private."""

import pyarrow.parquet as pq
import pytest

from earspan import EarspanError
from earspan.scaffold import init_project
from earspan.settings import Settings, Source
from earspan.sources.readers import spotify
from tests.ingest.export_fixtures import (
    PRIVATE,
    START,
    account_row,
    lines,
    listen,
    outcomes,
    save,
    save_zip,
    stream,
)
from tests.support import build, change_setting, inspected, rows, staged


def users_of(files):
    return [source.user for source in spotify.recognise(files, Settings())]


def hours(*titles):
    return [stream(f"{hour:02}:00:10", title) for hour, title in enumerate(titles, 9)]


def test_exports_are_one_persons_if_most_plays_in_their_common_period_agree(tmp_path):
    files = [
        save(tmp_path / "a/endsong_0.json", hours("A", "B", "C")),
        save(tmp_path / "friend/endsong_0.json", hours("X", "B", "Z")),
        save(tmp_path / "b/StreamingHistory0.json", [account_row("11:00", "C")]),
        save(tmp_path / "b/StreamingHistory1.json", [account_row("20:00", "D")]),
    ]
    assert users_of(files) == ["listener1", "listener2", "listener1", "listener1"]


def test_files_renamed_for_their_donors_are_separate_people(tmp_path):
    names = ("p1_endsong_0.json", "p1_endsong_1.json", "p2_endsong_0.json")
    files = [save(tmp_path / name, hours(name)) for name in names]
    assert users_of(files) == ["listener1", "listener1", "listener2"]


def test_a_source_with_no_user_joins_its_person_or_gets_a_new_name(tmp_path):
    exports = {"stranger": ("X", None), "named": ("A", "listener1"), "again": ("A", None)}
    files = {
        save(tmp_path / folder / "endsong_0.json", hours(title)): Source(
            format="spotify", path=folder, user=user
        )
        for folder, (title, user) in exports.items()
    }
    found = [
        [(row["user_id"], row["problem"]) for batch in part.batches() for row in batch.to_pylist()]
        for part in spotify.parts(files, Settings())
    ]
    assert found == [[("listener2", None)], [("listener1", None), ("listener1", "duplicate")]]


def test_a_folder_source_skips_other_files_but_not_a_damaged_history(tmp_path):
    source = Source(format="spotify", path=str(tmp_path), user="ana")
    history = save(tmp_path / "endsong_0.json", hours("A"))
    files = dict.fromkeys([history, save(tmp_path / "Userdata.json", PRIVATE)], source)
    assert [(part.file, part.needs) for part in spotify.parts(files, Settings())] == [(history, ())]
    files[save(tmp_path / "endsong_1.json", "\0" * 99)] = source
    with pytest.raises(EarspanError, match=r"endsong_1\.json is in none of the spotify layouts"):
        spotify.parts(files, Settings())


def test_two_services_for_one_person_are_refused(tmp_path):
    save(tmp_path / "endsong_0.json", hours("Ebb"))
    save(tmp_path / "scrobbles.csv", "Marl,,Ebb,14 Jun 2023 08:57\n")
    with pytest.raises(EarspanError, match="listener1 may have both lastfm and spotify"):
        inspected(tmp_path)


def test_nothing_private_reaches_a_built_project(tmp_path):
    mix = {"name": "Hidden mix", "description": "Hidden words", "lastModifiedDate": "2023-01-01"}
    mix["items"] = [{"track": {"trackName": "Ebb", "artistName": "Marl"}}]
    podcast = stream("20:00:00", None, artist=None, episode_name="Hidden", episode_show_name="Talk")
    spotify_files = {
        "MyData/endsong_0.json": [*hours("Ebb", "Flood"), podcast, stream("99:00:00")],
        "MyData/Playlist1.json": {"playlists": [mix]},
        "MyData/Userdata.json": PRIVATE,
    }
    listens = {"listens/2023/6.jsonl": lines(listen(0, user_name="hidden_account"))}
    exports = [
        save_zip(tmp_path / "spotify.zip", spotify_files),
        save_zip(tmp_path / f"listenbrainz_hidden_account_{START}.zip", listens),
        save(tmp_path / "stats.csv", f"Artist;Track;Date#hidden_account\nMarl;Neap;{START}000\n"),
    ]
    folder = tmp_path / "project"
    init_project(folder, [*map(str, exports)], ["streams.max_rejected_share=0.5"])
    settings = folder / "earspan.toml"
    for user in ("ana", "ben"):
        settings.write_text(settings.read_text().replace('"listener1"', f'"{user}"', 1))
    change_setting(folder, '"listener1"', '"cy"')
    build(folder, only=("ingest_ledger", "interactions", "items", "playlists"))

    counts = "SELECT user_id, count(*) FROM interactions GROUP BY ALL ORDER BY ALL"
    assert rows(folder, counts) == [("ana", 1), ("ben", 1), ("cy", 2)]
    topics = rows(folder, "SELECT DISTINCT topic FROM source_notes ORDER BY ALL")
    assert topics == [("channel",), ("identity",), ("time",)]
    # The settings must name the user's own files. Compression could hide text from a search.
    stored = [file for file in folder.rglob("*") if file.is_file() and file != settings]
    unpacked = [pq.read_table(file).to_pylist() for file in stored if file.suffix == ".parquet"]
    unpacked += [rows(folder, f"FROM {table}") for table in ("ingest_ledger", "rejected_rows")]
    everything = b"".join(file.read_bytes() for file in stored) + repr(unpacked).encode()
    assert b"flood" in everything
    assert b"hidden" not in everything.lower()
    assert b"198.51.100" not in everything


def test_apple_music_counts_the_ends_of_plays_and_needs_artists(tmp_path):
    header = "Apple Id Number,{},Song Name,End Reason Type,Event Start Timestamp,Event Type,"
    header += "Play Duration Milliseconds\n"
    body = "".join(
        f"1,Marl,{song},{ending},2024-03-04T09:0{minute}:10Z,{event},{ms}\n"
        for song, ending, minute, event, ms in (
            ("Ebb", "", 1, "PLAY_START", 0),
            ("Ebb", "NATURAL_END_OF_TRACK", 1, "PLAY_END", 200_000),
            ("Neap", "TRACK_SKIPPED_FORWARDS", 5, "PLAY_END", 900),
            ("Neap", "", 6, "LYRIC_DISPLAY", ""),
        )
    )
    save(tmp_path / "activity.csv", header.format("Artist Name") + body)
    found = staged([tmp_path], "SELECT title, ms_played, skipped FROM staged_events ORDER BY 1")
    assert found == [("Ebb", 200_000, False), ("Neap", 900, True)]
    save(tmp_path / "activity.csv", header.format("Album Name") + body)
    with pytest.raises(EarspanError, match="no column Artist Name"):
        staged([tmp_path], "FROM staged_events")


def test_two_tidal_exports_count_a_play_once(tmp_path):
    rows = "artist_name,track_title,entry_date,stream_duration_ms\nMarl,Ebb,14/03/2024 9:01,9e4\n"
    save(tmp_path / "streaming.csv", rows)
    save(tmp_path / "streaming (1).csv", rows + "Marl,Ebb,15/03/2024 9:01,1200.0\n")
    found = staged([tmp_path], "SELECT day(played_at), ms_played FROM staged_events ORDER BY 1")
    assert found == [(14, 90_000), (15, 1200)]


def test_the_playing_track_and_a_music_video(tmp_path):
    page = "Marl,,Playing,\nMarl,,Song {0},0{0} Mar 2024 10:10\n"
    save(tmp_path / "a/scrobbles.csv", page.format(2) + page.format(1) + "Marl,,Undated,\n")
    assert outcomes(tmp_path / "a") == {"scrobbles.csv": ["now_playing", "kept"] * 2 + ["kept"]}
    videos = [stream("10:00:00", spotify_track_uri="u1"), stream("11:00:00", None, artist=None)]
    save(tmp_path / "b/Streaming_History_Video_2023.json", videos)
    assert [*outcomes(tmp_path / "b").values()] == [["kept", "video"]]
