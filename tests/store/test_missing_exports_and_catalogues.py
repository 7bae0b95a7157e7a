"""Archives, personal exports, items and subscriptions that are renamed or removed."""

import json
from zipfile import ZipFile

import pytest

from earspan import EarspanError
from tests.store.test_kept_events_and_settings import HEADER, KEEP, change, month
from tests.support import build, project_from, rows, write_files

LOADING = ["ingest_ledger", "interactions", "items", "user_attributes"]


def export(folder, person, days=range(10, 20)):
    plays = [
        {"endTime": f"2024-01-{day} 10:00", "artistName": person[:3], "trackName": f"Song {day}"}
        | {"msPlayed": 100_000}
        for day in days
    ]
    (folder / "input").mkdir(exist_ok=True)
    with ZipFile(folder / f"input/{person}.zip", "w") as archive:
        archive.writestr("MyData/StreamingHistory0.json", json.dumps(plays))


def loaded(folder, query="SELECT count(*) FROM interactions GROUP BY user_id ORDER BY user_id"):
    build(folder, only=LOADING)
    return [value for (value,) in rows(folder, query)]


def test_an_archive_can_be_renamed_for_good(tmp_path):
    export(tmp_path, "ann")
    assert loaded(project_from(tmp_path)) == [10]
    (tmp_path / "input/ann.zip").rename(tmp_path / "input/2024.zip")
    assert loaded(tmp_path) == loaded(tmp_path) == [10]


def test_a_kept_listener_is_continued_by_their_own_export_and_no_other(tmp_path):
    export(tmp_path, "ann")
    assert loaded(project_from(tmp_path, KEEP)) == [10]
    (tmp_path / "input/ann.zip").unlink()
    export(tmp_path, "ann again", range(15, 25))
    assert loaded(tmp_path) == loaded(tmp_path) == [15]

    for person in ("bob", "cat"):
        export(tmp_path, person)
    assert loaded(tmp_path) == [15, 10, 10]
    (tmp_path / "input/bob.zip").unlink()
    with pytest.raises(EarspanError, match=r"cat\.zip.*with a `user`"):
        loaded(tmp_path)


def test_names_and_exclusions_outlive_an_items_file(tmp_path):
    items = "item_id,artist,title\ns1,Loud,One\ns2,Calm,Two\n"
    events = "user_id,item_id,artist\nu,s1,\nu,s2,Calm\n"
    folder = project_from(tmp_path, 'exclude.artists=["Loud"]', events=events, items=items)
    assert loaded(folder) == [1]
    (folder / "input/items.csv").unlink()
    with pytest.raises(EarspanError, match=r"items.csv: .* 2 rows"):
        loaded(folder)
    change(folder, "refresh.missing_files", "keep")
    assert loaded(folder) == [1]
    assert loaded(folder, "SELECT title FROM items ORDER BY item_id") == ["One", "Two"]
    change(folder, "refresh.missing_files", "drop")
    assert (
        loaded(folder)
        == loaded(folder, "SELECT sum(row_count) FROM ingest_ledger WHERE outcome = 'kept'")
        == [2]
    )


def test_a_renamed_subscription_is_the_same_in_another_zone_and_an_earlier_one_is_not(tmp_path):
    header = "user_id,plan,started_at,ended_at\n"
    free, premium = "u0,free,2023-01-01,2023-06-01\n", "u0,premium,2023-07-01,\n"
    folder = project_from(tmp_path, events=HEADER + month(1), subscriptions=header + free + premium)
    loaded(folder)
    (folder / "input/subscriptions.csv").unlink()
    write_files(folder / "input", subscriptions_2=header + premium)
    change(folder, "timezone", "Asia/Tokyo")
    with pytest.raises(EarspanError, match=r"subscriptions.csv: .* 1 row "):
        loaded(folder)
    change(folder, "refresh.missing_files", "keep")
    assert loaded(folder, "SELECT plan FROM subscriptions ORDER BY 1") == ["free", "premium"]


def test_a_later_subscription_does_not_stand_in_for_one_that_is_gone(tmp_path):
    spell = "user_id,plan,started_at\nu0,premium,2023-0{}-01\n"
    folder = project_from(tmp_path, events=HEADER + month(1), subscriptions=spell.format(1))
    loaded(folder)
    (folder / "input/subscriptions.csv").unlink()
    write_files(folder / "input", subscriptions_2=spell.format(6))
    with pytest.raises(EarspanError, match=r"subscriptions.csv: .* 1 row "):
        loaded(folder)
