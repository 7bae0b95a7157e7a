"""The tables built on the walks, and the pages that document them."""

import re

import numpy as np
import pandas as pd
import pytest

from earspan.measures.hill import NAMED_ORDERS
from earspan.scaffold import init_project
from tests.support import (
    CHECKOUT,
    build,
    frame,
    project_from,
    rows,
    shared,
    value,
)

TABLES = ("user_profiles", "narrowness", "saturation", "collective_diversity")


def documented_queries(page):
    return re.findall(r"```sql\n(.*?)```", (CHECKOUT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("weighting", ["uniform", "strength"])
def test_six_orders_and_collective_values_match_triversity(tmp_path, weighting):
    events, tags = (
        shared(f"reference/weighted30_{name}.csv").read_text().partition("\n")[2]
        for name in ("plays", "tags")
    )
    project_from(
        tmp_path,
        f"tags.weighting={weighting.replace('uniform', 'equal')}",
        "diversity.shuffles=60",
        events="user_id,item_id,plays\n" + events,
        item_tags="item_id,tag,strength\n" + tags,
    )
    build(tmp_path, up_to=["user_profiles", "collective_diversity"])
    reference = pd.read_csv(shared("reference/weighted30_triversity.csv"), index_col="node")
    for side, key, path in (("user", "user_id", "u-s-t"), ("tag", "tag_key", "t-s-u")):
        expected = reference[(reference.tag_weights == weighting) & (reference.path == path)]
        profiles = frame(tmp_path, f"FROM {side}_profiles")
        found = profiles.pivot_table("diversity", key, "hill_order")
        whole = frame(
            tmp_path, f"FROM collective_diversity WHERE side = '{side}' ORDER BY hill_order"
        )
        found.loc["(collective)"] = whole.gamma.to_numpy()
        found.loc["(geometric mean)"] = whole.geometric_mean.to_numpy()
        assert list(found.columns) == [0, 0.5, 1, 2, 3, np.inf]
        assert len(found) == len(expected)
        np.testing.assert_allclose(found.loc[expected.index], expected.filter(like="order"), 1e-9)

        errors_off = (
            "SELECT max(abs(calibrated - herfindahl_calibrated) / (calibrated_high - calibrated)) "
            f"* 2 FROM {side}_profiles JOIN {side}_diversity USING ({key}) WHERE hill_order = 2"
        )
        assert value(tmp_path, errors_off) < 4


def test_every_figure_has_a_query_that_gives_rows(built_service):
    page = (CHECKOUT / "docs/paper.md").read_text("utf-8")
    headings = " ".join(re.findall(r"^### Figures? (.*?):", page, re.MULTILINE))
    assert sorted(map(int, re.findall(r"\d+", headings))) == list(range(3, 18))
    queries = documented_queries("paper.md")
    assert len(queries) == len(re.findall(r"^### (Figure|Section)", page, re.MULTILINE))
    assert all(rows(built_service, query) for query in queries)


def test_the_artists_shares_add_up(built_service):
    exposure = frame(built_service, documented_queries("exposure.md")[-1])
    assert exposure.groupby(["year", "channel"]).share.sum().to_numpy() == pytest.approx(1)


def test_distributions_and_curves_match_the_rows_they_summarise(built_service):
    links = frame(
        built_service, "FROM interactions SEMI JOIN item_tags USING (item_id) WHERE plays > 0"
    )
    edges = frame(built_service, "FROM item_tags")
    users, tags = (frame(built_service, f"FROM {side}_diversity") for side in ("user", "tag"))
    values = {
        ("user", "plays"): links.groupby("user_id").plays.sum(),
        ("user", "items"): links.groupby("user_id").item_id.nunique(),
        ("item", "plays"): links.groupby("item_id").plays.sum(),
        ("item", "users"): links.groupby("item_id").user_id.nunique(),
        ("item", "tags"): edges.groupby("item_id").size(),
        ("tag", "items"): edges.groupby("tag_key").size(),
        **{("user", name): users[name] for name in ("volume", *NAMED_ORDERS)},
        **{("tag", name): tags[name] for name in ("volume", *NAMED_ORDERS)},
    }
    bins = frame(built_service, "FROM distributions")
    assert set(zip(bins.node, bins.measure, strict=True)) == set(values)
    for row in bins.itertuples():
        found = values[row.node, row.measure].round(9)
        assert row.nodes == found.between(row.bin_from, row.bin_to, inclusive="left").sum()
        assert row.share_at_least == pytest.approx((found >= row.bin_from).mean())

    users = users.merge(frame(built_service, "FROM user_null_models"))
    for row in frame(built_service, "FROM volume_curves").itertuples():
        found = users[row.measure][users.volume.between(row.volume_from, row.volume_to)]
        expected = [len(found), found.mean(), *np.percentile(found, [5, 30, 70, 95])]
        assert [row.users, row.mean, row.p5, row.p30, row.p70, row.p95] == pytest.approx(expected)


def test_what_the_simulator_planted_is_found(built_service):
    assert value(built_service, "SELECT factor_high FROM narrowness WHERE cause = 'taste'") < 0.7
    by_kind = dict(rows(built_service, "SELECT kind, share_above_style FROM tag_kind_diversity"))
    assert by_kind["generic"] > 0.9
    slices = frame(
        built_service, "FROM collective_diversity WHERE hill_order = 2 AND side = 'user'"
    )
    years = slices[slices.grain == "year"].dropna(subset="matched_users")
    assert years.channel.tolist() == ["programmed", "all", "programmed"]
    assert (years.individual_ratio_high < 1).tolist() == [True, False, True]
    taste = "SELECT verdict, users, sentence LIKE '%n = 30%' FROM answers WHERE question = 'taste'"
    assert rows(built_service, taste) == [("lower", 30, True)]


def test_slices_agree_with_the_users_own_tables(built_service):
    for table, label, ours in (
        ("user_year_diversity", "year", "year(first_day)"),
        ("user_month_diversity", "month", "first_day"),
        ("user_channel_diversity", "channel", "channel"),
    ):
        where = "grain = 'overall' AND channel <> 'all'"
        where = where if label == "channel" else f"grain = '{label}' AND channel = 'all'"
        found = f"SELECT {ours}, alpha FROM collective_diversity WHERE hill_order = 2 AND {where}"
        expected = f"SELECT {label}, 1 / avg(1 / herfindahl) FROM {table} GROUP BY 1"
        assert dict(rows(built_service, found)) == pytest.approx(
            dict(rows(built_service, expected))
        )


@pytest.mark.parametrize(
    ("files", "filled"),
    [
        ({"events": "user_id,item_id\nu,a\n"}, 0),
        ({"events": "user_id,item_id\nu,a\n", "item_tags": "item_id,tag\na,x\n"}, 1),
        ({"events": "user_id,item_id\nu,a\nv,a\nw,b\n", "item_tags": "item_id,tag\na,x\n"}, 2),
    ],
    ids=["no tags", "one user", "one tagged item"],
)
def test_the_smallest_inputs(tmp_path, files, filled):
    build(project_from(tmp_path, "diversity.shuffles=10", **files), up_to=TABLES)
    assert value(tmp_path, "SELECT count(baseline) FROM user_null_models") == filled
    assert value(tmp_path, "SELECT count(calibrated) FROM user_profiles") == 6 * filled
    assert rows(tmp_path, "FROM narrowness") == []
    assert rows(tmp_path, "SELECT DISTINCT verdict FROM saturation") == [("too little data",)]


# Each gives numbers that docs/paper.md quotes, and the words around them.
QUOTED = [
    (
        "to {:,} users, {:,} artists and {:,} tags",
        "SELECT users, items, tags FROM cleaning_funnel WHERE step = 5",
    ),
    (
        "Mean {:.1f}, median {:.1f}, largest {:.1f}",
        "SELECT avg(herfindahl), median(herfindahl), max(herfindahl) FROM tag_diversity",
    ),
    (
        "= {:.2f} ({:.2f} to {:.2f})",
        "SELECT spearman, spearman_low, spearman_high FROM measure_agreement "
        "WHERE side = 'tag' AND measure = 'volume' AND other_measure = 'herfindahl_calibrated'",
    ),
    (
        "higher in {:.0%} of pairs",
        "SELECT share_above_style FROM tag_kind_diversity WHERE kind = 'generic'",
    ),
    (
        "(p = {:.3f}), but without times",
        "SELECT p_value FROM saturation "
        "WHERE measure = 'herfindahl' AND verdict = 'too little data'",
    ),
    (
        "Medians {:.1f}, {:.1f}, {:.1f} and {:.1f}, against",
        "SELECT median(baseline), median(song_uniform), median(tag_related), "
        "median(user_dependent) FROM user_null_models",
    ),
    (
        "taste by {:.2f} ({:.2f} to {:.2f})",
        "SELECT factor, factor_low, factor_high FROM narrowness WHERE cause = 'taste'",
    ),
]


def test_the_page_quotes_the_current_hetrec_results(tmp_path):
    source = str(shared("data/hetrec2011-lastfm-2k"))
    init_project(tmp_path, [source], ["tags.weighting=equal", "embeddings.epochs=1"])
    build(tmp_path, up_to=["narrowness", "saturation"])
    page = (CHECKOUT / "docs/paper.md").read_text("utf-8")
    for words, query in QUOTED:
        (numbers,) = rows(tmp_path, query)
        assert words.format(*numbers) in page
