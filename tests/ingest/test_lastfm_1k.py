"""The Last.fm 1K reader: a track is its artist and title, and a quote is a character."""

from earspan.scaffold import init_project
from tests.support import build, inspected, rows, shared, staged

MBID = "00000000-0000-0000-0000-000000000001"


def play(artist, title, mbid="", time="2009-04-08T01:57:47Z"):
    return f"user_000001\t{time}\t{mbid}\t{artist}\t{mbid}\t{title}\n"


def write_log(folder, *lines):
    (folder / "log.tsv").write_text("".join(lines), encoding="utf-8")
    return folder / "log.tsv"


def test_the_real_sample_runs_to_tables(tmp_path):
    init_project(tmp_path, [str(shared("data/lastfm-1k-sample"))], ["embeddings.epochs=1"])
    build(tmp_path, up_to=["user_diversity", "ingest_ledger"])
    assert rows(tmp_path, "SELECT outcome, row_count FROM ingest_ledger") == [("kept", 5000)]
    assert rows(tmp_path, "SELECT count(*), sum(plays) FROM user_diversity") == [(2, 5000)]


def test_a_track_is_its_artist_and_title_and_quotes_are_characters(tmp_path):
    lines = [play("Ann", '"Open'), play("Ann", '"Hero"'), play("ANN", "NA", MBID)]
    log = write_log(tmp_path, *lines, play("Ann", "na"), play("Bo", "na"))
    counts = "SELECT item_id, count(*) FROM staged_events GROUP BY ALL ORDER BY ALL"
    assert staged([log], counts) == [
        ('ann | "hero"', 1),
        ('ann | "open', 1),
        ("ann | na", 2),
        ("bo | na", 1),
    ]


def test_faulty_rows_are_counted_even_at_the_top(tmp_path):
    faults = [play("Ann", "A", time="yesterday"), play("Ann", ""), play("Ann", "A\tB")]
    summary = inspected(write_log(tmp_path, *faults, *[play("Ann", "A")] * 3))
    assert (summary["format"], summary["plays"]) == ("lastfm_1k", 3)
    assert summary["dropped"] == {"bad_time": 1, "missing_item": 1, "ragged_row": 1}


def test_the_profiles_are_not_used(tmp_path):
    write_log(tmp_path, play("Ann", "A"))
    profiles = tmp_path / "userid-profile.tsv"
    profiles.write_text("#id\tgender\tage\tcountry\tregistered\nuser_000001\tm\t\tPeru\t\n")
    assert [*init_project(tmp_path / "project", [str(tmp_path)]).unused_files] == [profiles]


def test_a_table_with_a_header_stays_plain(tmp_path):
    header = "user_id\ttimestamp\tartist_id\tartist\ttrack_id\ttitle\n"
    assert inspected(write_log(tmp_path, header, play("Ann", "A", MBID)))["format"] == "plain"
