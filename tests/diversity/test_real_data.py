"""Public data sets, against independent values."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.embeddings.neighbours import tag_overlap
from earspan.scaffold import init_project
from tests.support import build, change_setting, earspan, frame, rows, shared, value

ORDERS = ["richness", "shannon", "herfindahl", "berger_parker"]


def assert_matches_triversity(folder, weighting):
    file = shared("reference/hetrec_triversity.csv")
    reference = pd.read_csv(file, dtype={"node": str}, keep_default_na=False, index_col="node")
    for side, key, size in (("user", "user_id", 1890), ("tag", "tag_key", 1000)):
        expected = reference[(reference.weighting == weighting) & (reference.side == side)]
        found = frame(folder, f"FROM {side}_diversity WHERE richness IS NOT NULL").set_index(key)
        assert len(found) == len(expected) == size
        np.testing.assert_allclose(
            found.loc[expected.index, ORDERS].astype(float), expected[ORDERS], rtol=1e-9, atol=0
        )


@pytest.mark.slow
def test_hetrec(tmp_path):
    folder = tmp_path / "hetrec"
    assert earspan("init", folder, "--from", shared("data/hetrec2011-lastfm-2k")).returncode == 0
    assert earspan("run", folder).returncode == 0
    assert_matches_triversity(folder, "strength")
    assert rows(folder, "SELECT count(DISTINCT item_id), count(*) FROM item_tags") == [
        (11619, 87050)
    ]
    assert value(folder, "SELECT count(*) FROM user_diversity WHERE tag_coverage = 0") == 2
    assert (
        value(folder, "SELECT sum(row_count) FROM ingest_ledger") == 92834 + 186479 + 17632 + 11946
    )
    assert value(folder, "SELECT count(*) FROM items WHERE title LIKE '\"Weird Al\" %'") == 1

    tags = frame(folder, "FROM tag_diversity").set_index("tag_key")
    calibrated = {
        "favorites": 0.6078,
        "love": 0.522,
        "rock": 0.4895,
        "metal": 0.2499,
        "country": 0.1257,
    }
    assert tags.herfindahl_calibrated[list(calibrated)].round(4).to_dict() == calibrated
    with_volume = tags[["herfindahl", "herfindahl_calibrated"]].corrwith(
        tags.volume, method="spearman"
    )
    assert with_volume.round(3).tolist() == [0.763, 0.105]

    change_setting(folder, 'weighting = "strength"', 'weighting = "equal"')
    assert "item_embeddings" not in build(folder)
    assert_matches_triversity(folder, "equal")


@pytest.mark.slow
def test_movielens_backfills_and_yields_stability(tmp_path, cli):
    source = shared("data/ml-latest-small")
    folder = init_project(tmp_path, [str(source)]).project.root
    assert cli("run", folder, "--from", "1996-01-01", "--to", "2018-12-31")[0] == 0

    ratings = pd.read_csv(source / "ratings.csv")
    ratings["year"] = pd.to_datetime(ratings.timestamp, unit="s").dt.year
    by_year = rows(folder, "SELECT year, sum(plays) FROM user_year_diversity GROUP BY year")
    assert dict(by_year) == ratings.groupby("year").size().to_dict()
    assert value(folder, "SELECT count(*) FROM tag_diversity") == 19

    assert "Too little data" in value(
        folder, "SELECT reason FROM analyses WHERE analysis = 'inactivity'"
    )

    years = frame(folder, "FROM user_year_diversity WHERE round(plays * tag_coverage) >= 10")
    years = years.pivot_table("herfindahl", "user_id", "year")
    stability = rows(
        folder, "SELECT year, users, spearman, complete FROM stability WHERE measure = 'herfindahl'"
    )
    assert len(stability) >= 10
    # The last pair leaves out the open month, which the yearly table has.
    for year, users, spearman, _ in (row for row in stability if row[0] < 2017):
        both = years[[year, year + 1]].dropna()
        assert (users, spearman) == pytest.approx((len(both), both.corr("spearman").iloc[0, 1]))
    assert {year: complete for year, *_, complete in stability if year >= 2016} == {
        2016: True,
        2017: False,
    }


@pytest.mark.slow
def test_yes_radio_neighbours_share_tags(tmp_path):
    source = shared("data/yes-radio")
    folder = init_project(tmp_path, [str(source)]).project.root
    build(folder)
    tags = pd.read_csv(source / "item_tags.csv", keep_default_na=False)
    assert tag_overlap(frame(folder, "FROM item_embeddings"), tags) >= 0.20
    agreement = dict(rows(folder, "SELECT compared_with, spearman FROM space_agreement"))
    assert agreement["tags"] > 0.7
    assert abs(agreement["popularity"]) <= 0.35


@pytest.mark.slow
def test_songs_that_nobody_else_plays_do_not_make_a_listener_narrow(tmp_path):
    folder = init_project(tmp_path, [str(shared("data/lastfm-1k-2009"))]).project.root
    build(folder, up_to=["user_diversity"])
    assert rows(folder, "SELECT origin, level FROM embedding_space") == [("sessions", "artist")]
    narrowest_first = frame(
        folder,
        "SELECT count(DISTINCT artist) AS artists FROM user_diversity JOIN interactions "
        "USING (user_id) JOIN items USING (item_id) WHERE gs_score IS NOT NULL "
        "GROUP BY user_id, gs_score ORDER BY gs_score DESC",
    )["artists"]
    assert narrowest_first[:10].max() < 300
