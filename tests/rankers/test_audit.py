"""The audit of a recommendations file, on lists small enough to work by hand."""

import pytest

from earspan import EarspanError
from tests.support import build, frame, project_from, rows, value

HEADER = "ranker,user_id,rank,item_id\n"
FILES = {
    "events": "user_id,item_id,plays\nu,a,3\nu,c,1\nv,a,1\nv,b,1\nw,a,1\n",
    # Nobody played d.
    "item_tags": "item_id,tag\na,rock\nb,rock\nc,jazz\nd,jazz\n",
    "item_vectors": "item_id,v0,v1\na,1,0\nb,1,0\nc,0,1\nd,0,1\n",
    "items": "item_id,artist\na,A\nb,a\nc,C\nd,D\n",
}
LISTS = (
    "r,u,10,b\nr,u,0,a\nr,u,20,d\nr,u,30,a\nr,u,40,c\n"
    "r,v,1,d\nr,v,1,d\nr,v,2,typo\nr,v,3,a\nr,stranger,1,a\nr,stranger,2,b\n"
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    settings = "rankers.list_length=3", "rankers.played_share=0.5"
    folder = tmp_path_factory.mktemp("audit")
    project_from(folder, *settings, recommendations=HEADER + LISTS, **FILES)
    build(folder, up_to=["ranker_audit"])
    return folder


def test_lists_are_put_in_order_with_each_song_once(project):
    listed = "SELECT rank, item_id FROM recommendations WHERE user_id = 'u' ORDER BY rank"
    assert rows(project, listed) == [(1, "a"), (2, "b"), (3, "d"), (4, "c")]


def test_a_list_by_hand(project):
    found = frame(project, "FROM user_ranker_audit WHERE user_id = 'u'").iloc[0]
    expected = {
        "items": 3,
        "familiar_items": 1,
        "herfindahl": 9 / 5,  # a, b, d
        "gs_score": 5**0.5 / 3,
        "equal_herfindahl": 1,  # a, b
        "own_herfindahl": 2,  # a, c
        "equal_gs_score": 1,
        "own_gs_score": 0.5**0.5,
        "herfindahl_change": 24**2 / (17**2 + 7**2) - 16 / 10,
        "popularity": (2 + 1) / 2,
        "own_popularity": (2 + 0) / 2,
    }
    assert found[list(expected)].to_dict() == pytest.approx(expected)


def test_a_ranker_by_hand(project):
    found = frame(project, "FROM ranker_audit").iloc[0]
    expected = {
        "users": 3,
        "unknown_users": 1,
        "items": 8,
        "unknown_items": 1,
        "herfindahl_users": 2,
        "herfindahl_narrower": 0.5,
        "popularity_bias": (1.5 + 1) / (1 + 1) - 1,
        # Whole lists: a, b, d and d, a and a, b.
        "catalogue_coverage": 2 / 3,
        "effective_artists": 49 / 29,
        # Compared: a, b and d, a against a, c and a, b.
        "equal_catalogue_coverage": 2 / 3,
        "own_catalogue_coverage": 1,
        "artists": 2,
        "equal_effective_artists": 16 / 10,
    }
    assert found[list(expected)].to_dict() == pytest.approx(expected)


def test_coverage_counts_whole_lists_however_little_their_users_play(tmp_path):
    project_from(tmp_path, recommendations=HEADER + "r,w,1,a\nr,w,2,b\nr,w,3,c\n", **FILES)
    build(tmp_path, up_to=["ranker_audit"])
    columns = "catalogue_coverage, equal_catalogue_coverage, artists, equal_artists"
    assert rows(tmp_path, f"SELECT {columns} FROM ranker_audit") == [(1, 1 / 3, 2, 1)]


def test_a_stranger_has_a_score_and_no_comparison(project):
    columns = "known_user, herfindahl, own_herfindahl, herfindahl_change, popularity"
    stranger = f"SELECT {columns} FROM user_ranker_audit WHERE user_id = 'stranger'"
    assert rows(project, stranger) == [(False, 1, None, None, None)]


def test_repeats_and_unknown_ids_are_warned_of(project):
    warned = (
        "SELECT rule, observed FROM check_results WHERE NOT passed "
        "AND table_name IN ('recommendations', 'ranker_audit') ORDER BY rule"
    )
    assert rows(project, warned) == [
        ("at most 5% of a given ranker's items are unknown", 1),
        ("at most 5% of a given ranker's users are unknown", 1),
        ("no list holds a song twice", 2),
    ]


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ("r,u,1,a\nr,u,2,b\nr,u,1,c\n", "several lists for one user.*recommendations.csv"),
        ("r,u,0.93,a\nr,u,0.41,b\n", "bad_rank"),
        ("r,u,2,a\nr,u,3,c\nR.,u,1,b\n", "spelled in two ways.*row 2.*row 4"),
        ("r,u,2,a\n\uff32,u,1,b\n", "spelled in two ways"),
    ],
)
def test_lists_with_no_clear_order_are_refused(tmp_path, lists, message):
    project_from(tmp_path, events=FILES["events"], recommendations=HEADER + lists)
    with pytest.raises(EarspanError, match=message):
        build(tmp_path, only=["ingest_ledger", "recommendations"])


@pytest.mark.slow
def test_ids_that_match_nothing_give_a_reason_and_no_numbers(tmp_path):
    lists = HEADER + "r,x,1,y\nr,x,2,z\n"
    build(project_from(tmp_path, events=FILES["events"], recommendations=lists))
    assert "same ids" in value(
        tmp_path, "SELECT reason FROM analyses WHERE analysis = 'ranker_audit' AND NOT available"
    )
    numbers = "SELECT gs_score, herfindahl, popularity_bias, catalogue_coverage FROM ranker_audit"
    assert rows(tmp_path, numbers) == [(None,) * 4]
