"""The Million Song reader: no play is multiplied, and no tag counts twice."""

import json
import sqlite3
from contextlib import closing

import pytest

from earspan import EarspanError
from earspan.scaffold import init_project
from tests.support import build, inspected, rows, shared, staged, value

USER = "a" * 40
TAGS = "SELECT right(item_id, 1), tag, strength FROM staged_item_tags ORDER BY ALL"
DROPPED = (
    "SELECT parse_filename(file), position, outcome FROM staged_rows WHERE outcome <> 'kept' "
    "ORDER BY ALL"
)


def song(number):
    return f"SO{number:016}"


def track(number):
    return f"TR{number:016}"


def mismatch(song_number, track_number):
    return f"ERROR: <{song(song_number)} {track(track_number)}> A  -  B\x1c  !=  C  -  D\n"


def write_tags(folder, number, tags):
    record = {"artist": "A", "similars": [], "tags": tags, "track_id": track(number)}
    (folder / f"{number}.json").write_text(json.dumps(record))


def write_database(file, tracks, tags, pairs):
    with closing(sqlite3.connect(file)) as db, db:
        db.executescript(
            "CREATE TABLE tids(tid); CREATE TABLE tags(tag); CREATE TABLE tid_tag(tid, tag, val)"
        )
        db.executemany("INSERT INTO tids VALUES (?)", [(track(number),) for number in tracks])
        db.executemany("INSERT INTO tags VALUES (?)", [(tag,) for tag in tags])
        db.executemany("INSERT INTO tid_tag VALUES (?, ?, ?)", pairs)


@pytest.fixture
def folder(tmp_path):
    """Song 1 has tracks 1 and 2, and song 2 has track 3. No file has its published name."""
    (tmp_path / "plays").write_text(f"{USER}\t{song(1)}\t3\n{USER}\t{song(2)}\t1\n")
    lines = [f"{track(t)}<SEP>{song(s)}<SEP>Artist {t}<SEP>\n" for t, s in ((1, 1), (2, 1), (3, 2))]
    (tmp_path / "list").write_text("".join(["track_id<SEP>song_id<SEP>artist<SEP>title\n", *lines]))
    return tmp_path


@pytest.mark.parametrize(
    ("tags", "weighting", "herfindahl"),
    [
        ("lastfm", "equal", 8 / 3),
        ("lastfm", "strength", 2),
        ("lastfm_tags.db", "equal", 8 / 3),
        ("lastfm_tags.db", "strength", 2),
    ],
)
def test_the_join_case(tmp_path, tags, weighting, herfindahl):
    case = shared("cases/msd_join")
    paths = [str(case / "*.txt"), str(case / tags)]
    init_project(tmp_path, paths, [f"tags.weighting={weighting}"])
    build(tmp_path, up_to=["user_diversity"])
    assert rows(tmp_path, "SELECT plays, tag_coverage, herfindahl FROM user_diversity") == [
        pytest.approx((10, 0.4, herfindahl))
    ]
    assert value(tmp_path, "SELECT count(*) FROM source_tags WHERE tag = 'metal'") == 0


def test_the_real_sample_runs_to_tables(tmp_path):
    init_project(tmp_path, [str(shared("data/msd-sample"))], ["embeddings.epochs=1"])
    build(tmp_path, up_to=["user_diversity", "ingest_ledger"])
    read = "SELECT input, sum(row_count) FROM ingest_ledger WHERE input <> 'item_tags' GROUP BY ALL"
    assert dict(rows(tmp_path, read)) == {"events": 42739, "items": 10000, "lookup": 19094}
    tag_files = "SELECT count(DISTINCT file) FROM ingest_ledger WHERE input = 'item_tags'"
    assert value(tmp_path, tag_files) == 159
    tagged = "SELECT count(*) FROM interactions SEMI JOIN source_tags USING (item_id)"
    assert value(tmp_path, tagged) == 580  # 678 if the mismatched tracks were trusted
    assert value(tmp_path, "SELECT sum(plays) FROM user_diversity") == 129149


def test_a_song_has_each_tag_once_from_its_strongest_track(folder):
    write_tags(folder, 1, [["Hip-Hop", "30"], ["hiphop", "30"], ["jazz", "10"], ["jazz", "10"]])
    write_tags(folder, 2, [["hip hop", "50"], ["Jazz", "90"]])
    write_tags(folder, 3, [["folk", "100"]])
    write_database(folder / "db", [3], ["folk"], [(1, 1, 100.0)])
    assert staged([folder], TAGS) == [
        ("1", "Hip-Hop", 30),
        ("1", "Jazz", 90),
        ("1", "hiphop", 30),
        ("2", "folk", 100),
    ]


def test_accepted_matches_are_trusted_again(folder):
    for number, tag in ((1, "wrong"), (3, "right")):
        write_tags(folder, number, [[tag, "1"]])
    (folder / "errors").write_text(mismatch(1, 1) + mismatch(2, 3))
    (folder / "accepted").write_text(f"2d1\n< {mismatch(2, 3)}")
    named = "SELECT i.artist, tag FROM staged_items i LEFT JOIN staged_item_tags USING (item_id)"
    assert sorted(staged([folder], named)) == [("Artist 2", None), ("Artist 3", "right")]


def test_every_dropped_row_has_its_reason(folder):
    with (folder / "plays").open("a") as file:
        file.write(f"{USER}\t{song(3)}\t\n{USER}\tSO12\t1\n{USER}\t{song(3)}\t2\n{USER}\tSO")
    with (folder / "list").open("a") as file:
        file.write("TR12<SEP>")
    (folder / "errors").write_text(mismatch(1, 2) + "ERROR: <SO")
    write_tags(folder, 1, [])
    write_tags(folder, 2, [["metal", "1"]])
    write_tags(folder, 3, [["folk", "1"], "pop"])
    write_tags(folder, 9, [["rock", "1"]])
    write_database(folder / "db", [3], ["folk"], [(1, 1, 5), (1, 7, 5), (7, 1, 5)])
    assert staged([folder], DROPPED) == [
        ("1.json", 1, "untagged_track"),
        ("2.json", 1, "mismatched_track"),
        ("3.json", 1, "repeated_track"),
        ("3.json", 2, "bad_tag"),
        ("9.json", 1, "unlisted_track"),
        ("db", 2, "bad_tag"),
        ("db", 3, "bad_tag"),
        ("errors", 2, "bad_pair"),
        ("list", 3, "mismatched_track"),
        ("list", 5, "bad_track_line"),
        ("plays", 3, "bad_plays"),
        ("plays", 4, "bad_song_id"),
        ("plays", 6, "ragged_row"),
    ]


def test_many_tag_files_are_one_source_and_no_mismatch_list_is_noted(folder):
    for number in range(12):
        write_tags(folder, number, [["rock", "1"]])
    new = init_project(folder / "project", [str(folder)])
    assert len(new.project.settings.sources) == 3
    assert any("mismatches" in part.notes for part in new.parts)


@pytest.mark.parametrize(("name", "message"), [("db", "cut short"), ("1.json", "incomplete JSON")])
def test_a_cut_tag_file_is_refused(folder, name, message):
    write_tags(folder, 1, [["rock", "1"]])
    write_database(folder / "db", [1], ["rock"], [(1, 1, 1)] * 2000)
    whole = (folder / name).read_bytes()
    (folder / name).write_bytes(whole[: -1 if name.endswith("json") else len(whole) // 2])
    with pytest.raises(EarspanError, match=f"{name} .*{message}"):
        inspected(folder)


def test_tags_need_the_track_list(folder):
    write_tags(folder, 1, [["rock", "1"]])
    with pytest.raises(EarspanError, match=r"Add unique_tracks\.txt"):
        inspected(folder / "plays", folder / "1.json")


def test_triplets_with_a_header_are_plain_unless_beside_the_track_list(folder):
    (folder / "plays").write_text(f"user_id,song_id,play_count\n{USER},{song(1)},3\n")
    alone, beside = inspected(folder / "plays"), inspected(folder)
    assert (alone.pop("format"), beside.pop("format")) == ("plain", "million_song")
    assert alone | {"tables": []} == beside
