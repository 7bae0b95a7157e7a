"""An export with only artists and titles: its own measures, exclusions, flags and borrowing."""

from datetime import date

import pytest

from earspan import EarspanError, connect
from earspan.report.findings import findings
from earspan.scaffold import init_project
from tests.support import build, project_from, rows, shared, value, write_files

LOG = """user,artist,track,played_at,plays
me,Low,Words,2023-05-01,2
me,LOW,Lazy,2024-01-01,1
me,Ride,Words,2024-01-02,1
me,Artist 0,Rare,2024-01-03,4
bot,Low,Words,2024-01-02,2000
"""
MINE = (
    "SELECT level, plays, richness, herfindahl FROM user_level_diversity "
    "WHERE user_id = 'me' ORDER BY 1"
)


def summary(folder):
    with connect(folder) as db:
        return " ".join(line for lines in findings(db).values() for line in lines)


def test_measures_flags_and_reversible_exclusions(tmp_path, cli):
    folder = project_from(tmp_path, events=LOG)
    build(folder, up_to=["user_level_diversity", "user_month_level_diversity", "flagged_users"])
    whole = [("artist", 8, 3, pytest.approx(64 / 26)), ("item", 8, 4, pytest.approx(64 / 22))]
    assert rows(folder, MINE) == whole
    months = (
        "SELECT month, richness FROM user_month_level_diversity "
        "WHERE user_id = 'me' AND level = 'item' ORDER BY 1"
    )
    assert rows(folder, months) == [(date(2023, 5, 1), 1), (date(2024, 1, 1), 3)]
    assert rows(folder, "SELECT user_id, days FROM flagged_users") == [("bot", 1)]
    assert value(folder, "SELECT artist FROM items WHERE item_id = 'low | words'") == "Low"

    names = ("--user", "bot", "--artist", "artist  0", "--artist", "O'Typo", "--item", "low | lazy")
    assert cli("exclude", folder, *names)[0] == 0
    build(folder, up_to=["report"])
    assert rows(folder, MINE) == [(level, 3, 2, pytest.approx(1.8)) for level in ("artist", "item")]
    assert dict(rows(folder, "SELECT outcome, row_count FROM ingest_ledger")) == {
        **{"kept": 2, "excluded_user": 1, "excluded_artist": 1, "excluded_item": 1}
    }
    assert "Rows left out of the events: 3." in summary(folder)
    assert "Excluding the artist O'Typo left nothing out" in summary(folder)

    assert cli("exclude", folder, "--undo", *names)[0] == 0
    build(folder, up_to=["user_level_diversity"])
    assert rows(folder, MINE) == whole
    assert "is not in exclude.users" in cli("exclude", folder, "--undo", "--user", "bot")[2]


def test_an_artist_is_excluded_through_the_items_file(tmp_path):
    files = {
        "events": "user_id,item_id\nu,1\nu,2\n",
        "items": "item_id,artist\n1,Lullabies\n1,Lullabies\n",
    }
    build(project_from(tmp_path, 'exclude.artists=["lullabies"]', **files), only=["interactions"])
    assert rows(tmp_path, "SELECT item_id FROM interactions") == [("2",)]


def borrowing(tmp_path, lender):
    log = write_files(tmp_path / "input", events=LOG)
    return init_project(tmp_path, [str(log)], borrow=[str(lender)]).project


def test_borrowing_from_a_data_set(tmp_path):
    lender = write_files(
        tmp_path / "lender",
        events="user_id,item_id\nstranger,1\n",
        items="item_id,artist\n1,low\n2,Low\n3,Ride\n",
        item_tags="item_id,tag,strength\n1,slowcore,3\n2,slowcore,1\n2,indie,4\n3,shoegaze,1\n",
        item_vectors="item_id,v0,v1\n1,1,0\n2,3,0\n3,0,1\n",
    )
    folder = borrowing(tmp_path, lender).root
    build(folder, up_to=["report"])
    assert value(folder, "SELECT users FROM dataset") == 2
    # Half of the plays are covered: three of Low, at (2, 0), and one of Ride, at (0, 1).
    assert rows(
        folder,
        "SELECT herfindahl, tag_coverage, gs_score FROM user_diversity WHERE user_id = 'me'",
    ) == [pytest.approx((64 / 22, 0.5, 19 / 4 / 37**0.5))]
    assert "Borrowed tags reach 2 of 3 artists" in summary(folder)
    assert value(folder, "SELECT origin FROM embedding_space") == "borrowed"


def test_borrowing_from_a_project(tmp_path, built_service):
    project = borrowing(tmp_path, built_service)
    assert project.settings.simulated
    build(project.root, up_to=["borrowed_coverage"])
    assert rows(
        project.root, "SELECT borrowed, matched_artists FROM borrowed_coverage ORDER BY 1"
    ) == [("tags", 1), ("vectors", 1)]


def test_a_lender_must_have_something_to_lend(tmp_path):
    with pytest.raises(EarspanError, match="no tags or vectors to borrow"):
        borrowing(tmp_path, write_files(tmp_path / "lender", events=LOG))


ARTISTS = "SELECT herfindahl, herfindahl_by_time FROM user_level_diversity WHERE level = 'artist'"


def test_a_sleep_loop_is_excluded(tmp_path, cli):
    case = shared("cases/excluded_artist_reload")
    folder = init_project(tmp_path, [str(case)]).project.root
    build(folder, up_to=["user_level_diversity"])
    assert rows(folder, ARTISTS) == [pytest.approx((1.2270, 1.7574), abs=1e-4)]
    cli("exclude", folder, "--artist", (case / "exclude_artists.txt").read_text().strip())
    build(folder, up_to=["report"])
    assert rows(folder, ARTISTS) == [(2, 2)]
    assert "18 of artists that you excluded" in summary(folder)


def test_one_recording_under_many_uris(tmp_path):
    folder = init_project(tmp_path, [str(shared("cases/same_recording_many_uris"))]).project.root
    build(folder, up_to=["report"])
    assert (
        rows(folder, "SELECT richness, herfindahl FROM user_level_diversity")
        == [(2, pytest.approx(1.6))] * 2
    )
    assert "artist and title" in summary(folder)
    assert "Spotify" in value(folder, "SELECT reason FROM analyses WHERE analysis = 'channel_gap'")
