"""ListenBrainz exports, API pages and public dumps."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from earspan import EarspanError
from tests.ingest.export_fixtures import START, lines, listen, outcomes, plays, save, save_zip
from tests.support import inspected, shared


def dumped(user, seconds, title="Ebb"):
    whose = {"user_id": user, "user_name": "hidden_account", "recording_msid": f"msid-{title}"}
    return listen(seconds, title, "timestamp", **whose)


@pytest.mark.parametrize(
    ("shape", "user"), [("dump", "1"), ("new_export", "listener1"), ("old_export", "listener1")]
)
def test_shared_shapes_give_the_same_plays(shape, user):
    assert plays(shared(f"cases/listenbrainz_shapes/{shape}"), "timezone=Asia/Tokyo") == [
        (user, "oskett drift | tune 2", "2024-03-05 10:04:00"),
        (user, "velmor quay | tune 1", "2024-03-05 10:00:00"),
    ]


def test_exports_and_api_pages_of_one_person_count_a_listen_once(tmp_path):
    whose = {"user_name": "hidden_account"}
    pinned = {"created": START, "track_metadata": listen(0)["track_metadata"]}
    members = {
        "listens/2023/6.jsonl": lines(listen(0.0), listen(40.0)),
        "listens/2023/7.jsonl": lines(listen(2_000_000)),
        "pinned_recording.jsonl": lines(pinned, pinned),
    }
    save_zip(tmp_path / "a.zip", members)
    save(tmp_path / "old.json", [listen(0, **whose), listen(-500, **whose)])
    page = [listen(-900, **whose), listen(0, "", **whose), listen(0, playing_now=True)]
    save(tmp_path / "page.json", {"payload": {"count": 3, "listens": page}})
    save(tmp_path / "wrapped.json", {"listens": [listen(-900, **whose)]})
    assert outcomes(tmp_path) == {
        "6.jsonl": ["kept", "kept"],
        "7.jsonl": ["kept"],
        "old.json": ["duplicate", "kept"],
        "page.json": ["kept", "unidentified", "now_playing"],
        "wrapped.json": ["duplicate"],
    }


def test_overlapping_dumps_count_a_listen_once_under_numeric_ids(tmp_path):
    rows = lines(dumped(7, 0), dumped(8.0, 0)) + "{damaged\n" + lines(dumped(8, 99, ""))
    save(tmp_path / "full/listens/2023/6.listens", rows)
    spark = {
        "listened_at": pa.array([START * 1000, (START + 60) * 1000], pa.timestamp("ms")),
        "user_id": [7, 7],
        "recording_msid": ["msid-Ebb"] * 2,
        "artist_name": ["Marl"] * 2,
        "recording_name": ["Ebb (matched)"] * 2,
    }
    pq.write_table(pa.table(spark), tmp_path / "spark.parquet")
    assert outcomes(tmp_path) == {
        "6.listens": ["kept", "kept", "bad_json", "unidentified"],
        "spark.parquet": ["duplicate", "kept"],
    }
    assert plays(tmp_path, "timezone=Asia/Tokyo") == [
        ("7", "marl | ebb", "2023-06-14 09:00:00"),
        ("7", "marl | ebb (matched)", "2023-06-14 09:01:00"),
        ("8", "marl | ebb", "2023-06-14 09:00:00"),
    ]


def test_lines_that_are_cut_short_are_refused(tmp_path):
    save(tmp_path / "6.jsonl", lines(*map(listen, range(0, 9000, 200)))[:-20])
    with pytest.raises(EarspanError, match=r"6\.jsonl is incomplete JSON.*line 45"):
        inspected(tmp_path)


def test_several_accounts_in_one_file_are_not_merged_or_named(tmp_path):
    save(tmp_path / "a.json", [listen(0, user_name="hidden_a"), listen(9, user_name="hidden_b")])
    with pytest.raises(EarspanError, match="second account's listens at row 2") as refusal:
        inspected(tmp_path)
    assert "hidden" not in str(refusal.value)
