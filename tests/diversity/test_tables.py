"""Small inputs whose tables are worked out by hand."""

from datetime import date

import pytest

from tests.support import build, change_setting, project_from, rows, shared, value

EVENTS = """user_id,item_id,played_at,plays,ms_played,context
7,a,2023-12-31T23:30:00Z,2,,Search
7,b,2024-02-01T10:00:00Z,1,30000,radio
7,c,,1,,editorial playlist
007,a,2024-02-02T10:00:00Z,1,29999,podcast_shelf
NA,untagged,2024-02-03T10:00:00Z,3,,
"""
TAGS = """item_id,tag,strength
a,Hip-Hop,2
a,hiphop,1
a,Jazz,1
b,Hip-Hop,5
b,faint,0
c,jazz,1
c,Jazz,1
c,!!!,9
never_played,polka,1
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's [odd] a=b")
    build(project_from(folder, "timezone=Europe/Paris", events=EVENTS, item_tags=TAGS))
    return folder


def test_the_report_accounts_for_events_that_are_no_plays(small):
    said = [text for (text,) in rows(small, "SELECT text FROM report WHERE kind = 'data'")]
    assert "Events too short to count as plays: 1 of 5." in said


def test_interactions(small):
    query = "SELECT user_id, played_on, plays, channel, kind FROM interactions"
    assert rows(small, f"{query} ORDER BY user_id, item_id") == [
        ("007", date(2024, 2, 2), 0, "unknown", None),
        ("7", date(2024, 1, 1), 2, "organic", None),
        ("7", date(2024, 2, 1), 1, "programmed", "algorithmic"),
        ("7", None, 1, "programmed", "editorial"),
        ("NA", date(2024, 2, 3), 3, "unknown", None),
    ]


def test_ledger_and_rejects(small):
    assert rows(small, "SELECT file, outcome, row_count FROM ingest_ledger") == [
        ("input/events.csv", "kept", 5),
        ("input/item_tags.csv", "empty_tag", 1),
        ("input/item_tags.csv", "kept", 8),
    ]
    assert rows(small, "SELECT position, content ->> 'tag' FROM rejected_rows") == [(9, "!!!")]


def test_tag_keys_and_weights(small):
    assert rows(small, "FROM tag_vocabulary") == [("hiphop", "Hip-Hop", 2), ("jazz", "Jazz", 2)]
    assert rows(small, "FROM item_tags") == [
        ("a", "hiphop", 3),
        ("a", "jazz", 1),
        ("b", "hiphop", 5),
        ("c", "jazz", 2),
    ]


def test_every_user_keeps_a_row(small):
    # User 7 reaches hip-hop with 2/4 * 3/4 + 1/4 = 5/8, and jazz with 3/8.
    query = "SELECT user_id, plays, volume, herfindahl, tag_coverage FROM user_diversity ORDER BY 1"
    assert rows(small, query) == [
        ("007", 0, None, None, None),
        ("7", 4, 6, pytest.approx(64 / 34), 1),
        ("NA", 3, None, None, 0),
    ]


def test_slices_follow_the_projects_zone_and_leave_out_undated_rows(small):
    of_seven = "SELECT {}, plays, herfindahl FROM user_{}_diversity WHERE user_id = '7' ORDER BY 1"
    assert rows(small, of_seven.format("year", "year")) == [(2024, 3, pytest.approx(36 / 26))]
    assert rows(small, of_seven.format("month", "month")) == [
        (date(2024, 1, 1), 2, pytest.approx(1.6)),
        (date(2024, 2, 1), 1, 1),
    ]
    assert rows(small, of_seven.format("channel", "channel")) == [
        ("organic", 2, pytest.approx(1.6)),
        ("programmed", 2, 2),
    ]
    assert rows(small, "SELECT complete FROM periods ORDER BY grain, first_day") == [
        (True,),
        (False,),
        (False,),
    ]


def test_analyses_say_what_is_lacking(small):
    lacking = dict(rows(small, "SELECT analysis, reason FROM analyses WHERE NOT available"))
    assert lacking.keys() == {
        *("artist_diversity", "gs_score", "channel_gap", "stability", "saturation", "narrowness"),
        *("breadth_distribution", "channel_contrasts", "stability_details", "context_shifts"),
        *("attribute_gap", "attribute_exposure", "stability_by_lag", "listening_mix", "adoption"),
        *("segments", "churn", "conversion", "inactivity"),
        *("experiments", "experiment_segments", "experiment_skips", "experiment_diversity"),
        *("ranker_evaluation", "ranker_curve", "ranker_audit"),
    }
    assert "too little to train" in lacking["gs_score"]
    assert "10 scorable streams" in lacking["channel_gap"]
    assert value(small, "SELECT count(gs_score) + count(vector_coverage) FROM user_diversity") == 0
    assert rows(small, "SELECT check_name, blocking FROM check_results WHERE NOT passed") == [
        ("usable_space", False)
    ]


def test_every_table_and_column_has_a_comment(small):
    for catalogue in ("duckdb_tables()", "duckdb_columns()"):
        query = f"SELECT comment FROM {catalogue} WHERE database_name = 'warehouse'"
        assert value(small, f"SELECT bool_and(comment IS NOT NULL) FROM ({query})")


def test_equal_weights_and_the_cut(tmp_path):
    folder = project_from(tmp_path, "tags.weighting=equal", events=EVENTS, item_tags=TAGS)
    build(folder, up_to=["user_diversity"])
    assert rows(folder, "SELECT tag_key, weight FROM item_tags WHERE item_id = 'b'") == [
        ("faint", 1),
        ("hiphop", 1),
    ]
    change_setting(folder, "top = 1000", "top = 1")
    build(folder, up_to=["user_diversity"])
    assert rows(folder, "SELECT tag_key FROM tag_vocabulary") == [("hiphop",)]  # ties go by key
    assert value(folder, "SELECT tag_coverage FROM user_diversity WHERE user_id = '7'") == 0.75


def test_edge_cases_of_the_measures(tmp_path):
    case = shared("cases/diversity_edges")
    folder = project_from(
        tmp_path,
        events=(case / "plays.csv").read_text(),
        item_vectors=(case / "vectors.csv").read_text(),
        item_tags="item_id,tag\n" + "".join(f"{item},{item}\n" for item in "abcdz"),
    )
    build(folder, up_to=["user_diversity"])
    columns = (
        "richness, shannon, herfindahl, berger_parker, gs_score, vector_coverage, item_entropy"
    )
    found = {
        user: rest for user, *rest in rows(folder, f"SELECT user_id, {columns} FROM user_diversity")
    }
    assert found == {
        "empty": [None] * 7,
        "solo": [1, 1, 1, 1, 1, 1, 0],
        "mixed": pytest.approx([3, 8**0.5, 8 / 3, 2, 0.5**0.5, 1, 1.5]),
        "opposed": [2, 2, 2, 2, None, 1, 1],
        "zero_vec": [2, 2, 2, 2, 1, 0.5, 1],
    }


def test_a_small_channel_is_not_called_narrow(tmp_path):
    events = shared("cases/method_unequal_samples/plays.csv").read_text()
    items = {line.split(",")[1] for line in events.splitlines()[1:]}
    tags = "item_id,tag\n" + "".join(f"{item},{item}\n" for item in items)
    build(project_from(tmp_path, events=events, item_tags=tags), up_to=["answers"])
    ((share, raw, sampling),) = rows(
        tmp_path, "SELECT share_organic_broader, raw_share, sampling FROM channel_gap"
    )
    assert (raw, sampling) == (1, "single streams")
    assert share <= 0.5
    no_two_meet = "SELECT sample_size, programmed_concentration, programmed FROM user_channel_gap"
    assert rows(tmp_path, no_two_meet) == [(20, 0, None)]
    assert value(tmp_path, "SELECT verdict FROM answers") == "cannot_tell"


def test_two_days_across_the_end_of_a_month_are_one_window(tmp_path):
    events = "user_id,item_id,played_at,context\n" + "".join(
        f"u{user},{context}{(user + song) % 3},{day} 12:{song:02}:00,{context}\n"
        for user in range(25)
        for day in ("2024-01-31", "2024-02-01")
        for context in ("radio", "search")
        for song in range(6)
    )
    tags = "item_id,tag\n" + "".join(f"radio{n},same\nsearch{n},tag{n}\n" for n in range(3))
    build(project_from(tmp_path, events=events, item_tags=tags), up_to=["collective_diversity"])
    ratios = "SELECT matched_users, individual_ratio, gamma_ratio FROM collective_diversity"
    assert rows(tmp_path, f"{ratios} WHERE matched_users > 0") == [
        pytest.approx((25, 1 / 3, 1 / 3))
    ]
