"""The figures' numbers, against the per-user tables and the input."""

import json
import re
import shutil
from itertools import combinations

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from earspan import connect
from earspan.assets.answers import report
from earspan.assets.registry import OPTIONAL_TABLES, TABLES
from earspan.report.contents import contents, tables_read
from earspan.report.figures.catalogue import OF_MANY, OF_ONE
from earspan.report.figures.charts import log
from earspan.report.figures.labels import labels
from earspan.report.wording import median_of
from earspan.store import writing
from tests.report.projects import FLOOR, specs
from tests.support import frame, opened, rows, value


def data(folder, name):
    return pd.DataFrame(specs(folder)[name]["data"]["values"])


def names(sections):
    return {figure.name for figures in sections.values() for figure in figures}


def test_each_project_gets_the_figures_that_suit_it(crowd, person):
    assert names(OF_MANY) - specs(crowd).keys() <= {"outcome_effects", "ranker_curve"}
    assert specs(person).keys() == names(OF_ONE)


def test_no_mark_stands_for_a_small_group(crowd):
    for name in specs(crowd):
        assert data(crowd, name)["users"].min() >= FLOOR, name
    query, note = rows(crowd, "SELECT query, note FROM report WHERE name = 'saturation'")[0]
    bins = frame(crowd, query)
    assert (small := (bins.users < FLOOR).sum())
    assert f"{small} of the query's {len(bins)} rows" in note


def test_each_query_runs_in_a_plain_client(crowd, person):
    for folder in (crowd, person):
        with duckdb.connect(folder / "warehouse.duckdb", read_only=True) as db:
            for (query,) in db.sql("SELECT query FROM report WHERE query IS NOT NULL").fetchall():
                assert "getvariable" not in query
                assert db.sql(query).fetchall()


def test_histograms_count_every_user_where_they_are(crowd):
    users = frame(crowd, "FROM user_diversity")
    for (query,) in rows(
        crowd, "SELECT query FROM report WHERE name IN ('user_orders', 'gs_scores')"
    ):
        for measure, bars in frame(crowd, query).groupby("measure"):
            coverage = users["vector_coverage" if measure == "gs_score" else "tag_coverage"]
            scores = users[measure][(users.plays * coverage).round() >= 10].astype(float)
            inner = np.searchsorted(bars.bin_from[1:] - 1e-9, scores, "right")
            assert list(np.bincount(inner)) == list(bars.users)
            assert bars.users.min() >= FLOOR
            assert np.ptp(bars._height * (bars.bin_to - bars.bin_from) / bars.share) < 1e-9


def test_the_heat_map_has_organic_across_and_broad_at_the_top(crowd):
    users = frame(crowd, "FROM user_channel_gap WHERE measure = 'gs_score'")
    middle = np.median([*users.organic, *users.programmed])
    cells = data(crowd, "channels").set_index(["measure", "organic", "programmed"]).users
    assert cells["gs_score", 2, 1] == ((users.organic < middle) & (users.programmed > middle)).sum()


@pytest.mark.parametrize("users", [5, 6, 7, 20, 101, 1000])
def test_the_interval_of_a_median_is_the_exact_one(users):
    scores = pd.DataFrame({"x": np.random.default_rng(users).exponential(size=users)})
    with duckdb.connect() as db:
        db.register("scores", scores)
        found = median_of(db, "x", "scores")
    exact = stats.quantile_test(scores.x).confidence_interval()
    assert [found["median_low"], found["median_high"]] == [None if users < 6 else e for e in exact]


def test_one_persons_fixation_is_found(person):
    (export,) = (person / "input").glob("*.json")
    plays = pd.DataFrame(json.loads(export.read_text()))["master_metadata_album_artist_name"]
    shares, others = plays.value_counts(normalize=True), plays[plays != "Marl"]
    without = 1 / (others.value_counts(normalize=True) ** 2).sum()
    said = value(person, "SELECT string_agg(text, ' ') FROM report WHERE NOT withheld")
    assert "artists was lowest in 2021" in said
    assert f"Marl, has {shares['Marl']:.0%} of plays" in said
    assert f"would be {without:.1f} in place of {1 / (shares**2).sum():.1f}" in said
    assert data(person, "listener_discovery").groupby("period").share.sum().to_list() == (
        pytest.approx([1] * 6, abs=1e-5)
    )


def test_the_experiments_sentence_has_the_tables_lift(crowd):
    said = value(crowd, "SELECT string_agg(text, ' ') FROM report WHERE section = 'Experiments'")
    users = frame(crowd, "FROM experiment_users")
    streams = users.groupby("arm").streams.mean()
    for control, treatment in combinations(value(crowd, "SELECT arms FROM experiments"), 2):
        lift = streams[treatment] / streams[control] - 1
        finding = re.escape(f"Streams per assigned user change by {lift:+.1%} (95%")
        assert re.search(re.escape(f"{treatment} over {control} ") + r"[a-z ]+\. " + finding, said)


def test_labels_touch_no_label_and_no_point():
    points = np.random.default_rng(0).lognormal(size=(200, 2))
    named = [{"name": f"tag {n}", "x": x, "y": y} for n, (x, y) in enumerate(points)]
    x, y = log("x", "", points[:, 0]), log("y", "", points[:, 1])
    placed = pd.DataFrame(labels(named, "name", x, y, 300)[0]["data"]["values"])

    def places(rows):
        return (
            np.interp(np.log(rows[a["field"]]), np.log(a["scale"]["domain"]), [0, 1])
            for a in (x, y)
        )

    (across, up), (every_across, every_up) = places(placed), places(pd.DataFrame(named))
    for width in (200, 400, 800):
        length = 6 * placed.name.str.len()
        start = width * across + placed._dx - length * (placed._dx < 0)
        boxes = list(np.c_[start, start + length, 300 * up - placed._dy][placed._width <= width])
        assert len(boxes) > 5
        while boxes:
            left, right, level = boxes.pop()
            assert all(b[1] < left or b[0] > right or abs(b[2] - level) > 12 for b in boxes)
            between = (width * every_across > left - 4) & (width * every_across < right + 4)
            assert (abs(300 * every_up[between] - level) > 10).all()


def test_a_saved_figure_says_how_to_read_it_and_has_a_key(crowd, person):
    for folder in (crowd, person):
        for name, spec in specs(folder).items():
            assert spec["title"]["subtitle"], name
            shown = json.dumps(spec["vconcat"][0])
            if re.search(r'"type": "(area|errorband)"|strokeDash', shown):
                assert len(spec["vconcat"]) > 1 or '"legend": {' in shown, name


def test_a_figures_query_runs_as_an_argument(crowd, cli):
    query = value(crowd, "SELECT min(query) FROM report WHERE query ^@ '--'")
    status, printed, _ = cli("sql", crowd, query, "--format", "csv")
    assert (status, len(printed.splitlines())) == (0, len(rows(crowd, query)) + 1)


@pytest.fixture
def working(crowd, tmp_path):
    """A copy of the working database, with the optional tables empty as the asset sees them."""
    with opened(shutil.copytree(crowd, tmp_path / "copy")) as context:
        db = context.handed_to(report).db
        for name in OPTIONAL_TABLES:
            writing.create(db, TABLES[name])
        yield db


def test_the_asset_declares_all_that_it_reads_and_threads_change_nothing(working, crowd):
    for (name,) in working.execute("SHOW TABLES").fetchall():
        if name not in tables_read():
            working.execute(f"DROP TABLE {name}")
    working.execute("SET threads = 7")
    with connect(crowd) as db:
        stored = db.sql("SELECT text, spec FROM report ORDER BY position").fetchall()
    assert [(row.get("text"), row.get("spec")) for row in contents(working, FLOOR)] == stored


def test_the_size_does_not_grow_with_users(working):
    def size_with(times):
        for table in ("user_diversity", "user_level_diversity"):
            working.execute(
                f"CREATE OR REPLACE TABLE {table} AS SELECT * EXCLUDE (n) REPLACE "
                "(user_id || '-' || n AS user_id, plays + n AS plays, "
                f"herfindahl + n / 100 AS herfindahl) FROM {table}, range({times}) AS copies(n)"
            )
        return len(json.dumps(list(contents(working, FLOOR))))

    four_thousand = size_with(45)
    assert size_with(25) < 1.05 * four_thousand < 1_000_000
