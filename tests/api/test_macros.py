import shutil

import duckdb
import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import earspan
from tests.support import build, frame, project_from, rows, value

# In Tokyo, Ann's second play and Bo's first are in 2024.
EVENTS = """user_id,item_id,played_at,plays,ms_played
ann,a,2023-12-31T14:59:59Z,2,
ann,b,2023-12-31T15:00:00Z,1,
ann,c,2024-12-31T14:59:59Z,3,
ann,a,,7,
bo,a,2023-12-31T20:00:00Z,1,
bo,opposite,2024-06-01T00:00:00Z,1,
short,a,2024-06-01T00:00:00Z,1,100
untagged,zero,2024-06-01T00:00:00Z,4,
"""
TAGS = "item_id,tag,strength\na,jazz,3\na,folk,1\nb,folk,2\nc,dub,1\n"
VECTORS = "item_id,v0,v1\na,1,0\nb,3,4\nc,0,1\nopposite,-1,0\nzero,0,0\n"
MEASURES = {"user_diversity": "user", "gs_score": "user", "tag_diversity": "tag"}


@pytest.fixture(scope="module")
def tokyo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokyo")
    items = "item_id,title,artist\nb,Song B,Band\n"
    files = {"events": EVENTS, "item_tags": TAGS, "item_vectors": VECTORS, "items": items}
    project_from(folder, "timezone=Asia/Tokyo", **files)
    build(folder, up_to=["user_diversity", "user_year_diversity", "items"])
    return folder


def assert_same(db, macro, table):
    found = db.sql(f"FROM {macro} ORDER BY 1").df()
    assert len(found)
    expected = db.sql(f"SELECT {', '.join(found)} FROM {table} ORDER BY 1").df()
    assert_frame_equal(found, expected, rtol=1e-11, atol=0)


@pytest.mark.parametrize("project", ["tokyo", "built_service"])
@pytest.mark.parametrize(("measure", "side"), MEASURES.items())
def test_macros_agree_with_the_tables_in_any_time_zone(request, project, measure, side):
    file = request.getfixturevalue(project) / "warehouse.duckdb"
    with duckdb.connect(file, read_only=True, config={"autoload_known_extensions": False}) as db:
        db.execute("SET TimeZone = 'America/Los_Angeles'")
        assert_same(db, f"{measure}_between()", f"{side}_diversity")
        for (year,) in db.sql("SELECT DISTINCT year FROM user_year_diversity").fetchall():
            macro = f"{measure}_between('{year}-01-01', '{year}-12-31')"
            assert_same(db, macro, f"{side}_year_diversity WHERE year = {year}")


@pytest.mark.parametrize(("measure", "side"), MEASURES.items())
def test_any_selection_of_plays_can_be_measured(built_service, measure, side):
    with earspan.connect(built_service) as db:
        organic = "FROM interactions WHERE channel = 'organic'"
        macro = f"(WITH chosen AS ({organic}) FROM {measure}_of('chosen'))"
        assert_same(db, macro, f"{side}_channel_diversity WHERE channel = 'organic'")


def test_one_open_end_leaves_out_undated_plays(tokyo):
    query = "SELECT plays FROM gs_score_between({}) WHERE user_id = 'ann'"
    bounds = ("", "first_day := '2024-01-01'", "last_day := DATE '2023-12-31'")
    assert [value(tokyo, query.format(bound)) for bound in bounds] == [13, 4, 2]


def test_a_group_of_users(tokyo):
    with earspan.connect(tokyo) as db:
        for measure in ("user_diversity", "gs_score"):
            macro = f"{measure}_between(user_ids := ['ann', 'stranger'])"
            assert_same(db, macro, "user_diversity WHERE user_id = 'ann'")
    audience = "SELECT tag_key, richness FROM tag_diversity_between(user_ids := ['bo']) ORDER BY 1"
    assert rows(tokyo, audience) == [("folk", 1), ("jazz", 1)]
    nobody = "(SELECT list(user_id) FROM user_diversity WHERE plays > 99)"
    assert rows(tokyo, f"FROM user_diversity_between(user_ids := {nobody})") == []


def test_nearest_items(tokyo):
    found = frame(tokyo, "FROM nearest_items('a')")
    assert found.item_id.tolist() == ["b", "c", "opposite"]
    np.testing.assert_allclose(found.cosine, [0.6, 0, -1])
    assert rows(tokyo, "SELECT title, artist FROM nearest_items('c', 1)") == [("Song B", "Band")]
    with pytest.raises(duckdb.Error, match="has no vector"):
        rows(tokyo, "FROM nearest_items('zero')")


def test_a_macro_never_measures_another_warehouse(tokyo, built_service, tmp_path):
    other = shutil.copy(tokyo / "warehouse.duckdb", tmp_path / "other.duckdb")
    with earspan.connect(built_service) as db:
        db.execute(f"ATTACH '{other}' (READ_ONLY)")
        with pytest.raises(duckdb.Error, match="USE that database"):
            db.sql("SELECT count(*) FROM other.gs_score_between()").fetchall()
        assert db.sql("USE other; SELECT count(*) FROM gs_score_between()").fetchall() == [(4,)]


def test_everything_in_the_warehouse_has_a_comment(built_service):
    described = """
        SELECT database_name, table_name AS name, comment FROM duckdb_tables()
        UNION ALL SELECT database_name, view_name, comment FROM duckdb_views()
        UNION ALL SELECT database_name, table_name || '.' || column_name, comment
            FROM duckdb_columns() WHERE NOT internal
        UNION ALL SELECT database_name, function_name, comment FROM duckdb_functions()"""
    query = f"SELECT name, comment FROM ({described}) WHERE database_name = 'warehouse'"
    comments = dict(rows(built_service, query))
    assert {"table_status", "user_diversity.shannon", "nearest_items"} <= comments.keys()
    assert [name for name, comment in comments.items() if not (comment or "").strip()] == []
