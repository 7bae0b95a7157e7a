"""The sentences that describe breadth: whom they count, and what they leave unsaid."""

import re

import numpy as np
import pandas as pd
import pytest

from earspan.assets.answers import report
from earspan.report import audiences, breadth, coverage, listener
from earspan.report.figures import tags, users
from earspan.report.figures.figure import Figure
from tests.support import build, opened, project_from, value

LABELLED = 20
CATALOGUE = {
    "items": "item_id,artist\n" + "".join(f"{i},band {i // 2}\n" for i in range(LABELLED)),
    "item_tags": "item_id,tag\n" + "".join(f"{i},tag {i // 4}\n" for i in range(LABELLED)),
    "item_vectors": "item_id,v0,v1\n" + "".join(f"{i},{i % 2},{1 - i % 2}\n" for i in range(20)),
}


def described(folder, plays, *settings, subject=breadth, **files):
    """The medians and such, and the figures, for users and the items that they play once each."""
    events = "".join(f"{user},{item}\n" for user, items in plays.items() for item in items)
    files = CATALOGUE | {"events": f"user_id,item_id\n{events}"} | files
    project_from(folder, "comparisons.min_group_size=5", *settings, **files)
    figures = [f for of in (users, tags) for f in vars(of).values() if isinstance(f, Figure)]
    build(
        folder,
        up_to=[*subject.READS, *coverage.READS, *(name for f in figures for name in f.reads)],
    )
    with opened(folder) as context:
        db = context.handed_to(report).db
        said = subject.sentences(db)
        drawn = {figure.name: figure.drawn(db, 5, simulated=False) for figure in figures}
        return [sentence.text for sentence in said], drawn


def test_users_with_a_play_or_two_set_no_median(tmp_path):
    plays = {f"regular{n}": range(25) for n in range(5)} | {f"once{n}": [0] for n in range(30)}
    said, figures = described(tmp_path, plays | {"unlabelled": range(19, 39)})
    assert said == [
        "The median user played 10 different artists, as broadly as 10.0 played equally often "
        "(n = 5, leaving out 31 with fewer than 10 plays with a known artist; artists cover 75% "
        "of plays).",
        "The median user played 25 different items, as broadly as 25.0 played equally often (95% "
        "interval 20.0 to 25.0; n = 6, leaving out 30 with fewer than 10 plays).",
        "The median user's listening spreads over 5.0 effective tags (n = 5, leaving out 31 with "
        "fewer than 10 plays with a known tag; tags cover 75% of plays).",
        "The median user's GS-score is 0.71, where 1 is narrowest (n = 5, leaving out 31 with "
        "fewer than 10 plays with a known vector; vectors cover 75% of plays).",
    ]
    assert "5.0 (Herfindahl)" in figures["user_orders"].reading
    assert "0.71" in figures["gs_scores"].reading


@pytest.mark.parametrize(
    ("heavy", "covered"),
    [(0, "14% of plays"), (200, "85% of plays, but 14% of the median user's")],
)
def test_labels_on_a_seventh_of_plays_give_no_figure(tmp_path, heavy, covered):
    plays = {f"u{n}": range(140) for n in range(6)} | {"heavy": [*range(LABELLED)] * heavy}
    (artist, item, tag, vector), figures = described(tmp_path, plays)
    assert [artist, tag, vector] == [
        f"Breadth by {label} is not given: {label} cover {covered}, too few to speak for the rest."
        for label in ("artists", "tags", "vectors")
    ]
    assert "140 different items" in item
    for name in ("user_orders", "gs_scores", "gs_by_activity", "user_richness"):
        assert figures[name] is None


def test_a_log_where_nobody_has_enough_plays(tmp_path):
    said, figures = described(tmp_path, {f"u{n}": range(9) for n in range(6)})
    assert said == ["No user has 10 plays (comparisons.min_streams), so breadth is not given."]
    assert figures["user_orders"] is None


def test_one_person_with_enough_plays_but_too_few_that_are_labelled(tmp_path):
    said, _ = described(tmp_path, {"me": range(12, 24)})
    assert said[:2] == [
        "This user does not have 10 plays with a known artist (comparisons.min_streams), so "
        "breadth by artists is not given.",
        "This user played 12 different items, as broadly as 12.0 played equally often "
        "(n = 12 plays).",
    ]


def test_one_persons_years_count_items_where_artists_are_seldom_known(tmp_path):
    events = "user_id,item_id,played_at\n" + "".join(
        f"me,{item % items},{pd.Timestamp(year, 1, 1, 12) + pd.Timedelta(days=item)}\n"
        for year, items in ((2021, 140), (2022, 70))
        for item in range(140)
    )
    said, _ = described(tmp_path, {}, "diversity.sample_size=20", subject=listener, events=events)
    assert re.search("number of items was lowest in 2022, .* highest in 2021", said[0])
    assert "artist" not in " ".join(said)


def test_identical_users_are_compared_with_no_chance(tmp_path):
    """Simulated: every play comes from one distribution, and only activity differs."""
    random = np.random.default_rng(0)
    popularity = 1 / np.arange(1, 301)
    plays = {
        f"u{n}": random.choice(300, int(size), p=popularity / popularity.sum())
        for n, size in enumerate(1 + random.lognormal(4, 1, 200))
    }
    item_tags = "item_id,tag\n" + "".join(f"{i},tag {i % 30}\n" for i in range(300))
    said, figures = described(tmp_path, plays, subject=audiences, item_tags=item_tags)
    with opened(tmp_path) as context:
        said += [sentence.text for sentence in breadth.sentences(context.handed_to(report).db)]
    misleading = value(
        tmp_path,
        "SELECT spearman FROM measure_agreement WHERE side = 'tag' "
        "AND measure = 'volume' AND other_measure = 'herfindahl_calibrated'",
    )
    assert misleading < -0.3

    assert said[0].startswith("A tag's effective number of listeners has a rank correlation of 0.")
    drawn = [figure for figure in figures.values() if figure]
    assert len(drawn) == len(figures)
    text = " ".join([*said, *(figure.reading for figure in drawn)])
    assert f"{misleading:.2f}" not in text
    assert not re.search(
        "random|chance|times the|taste|broadest|generalist|specialist|dominat", text
    )
    assert "random audience" not in str([figure.spec for figure in drawn])
