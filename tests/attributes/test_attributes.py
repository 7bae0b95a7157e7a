"""Attributes of items and artists, from files to shares, worked by hand."""

import numpy as np
import pandas as pd
import pytest

from earspan import EarspanError, walk_diversity
from tests.support import build, frame, project_from, rows, shared, simulated_project, value

EVENTS = """user_id,item_id,played_at,plays,context
ann,a,2024-01-05,4,search
ann,b,2024-01-06,2,radio
ann,c,2024-02-06,2,radio
bo,d,2024-02-07,1,radio
bo,a,,1,search
"""
ITEMS = """item_id,artist,language,year,country
a,Ayla,EN,1999,
b,Bror,en | sv,2001,
c,ayla,en,2002,FR
d,Nobody,unknown,2003,
"""
ARTISTS = "artist,country\nAyla,NA\nBROR,SE\n"
FILES = {"events": EVENTS, "items": ITEMS, "artists": ARTISTS}
TABLES = ["ingest_ledger", "attribute_exposure", "user_attribute_diversity", "attribute_gap"]
SHARES = "SELECT value, share, share_at_least, share_at_most FROM attribute_exposure WHERE"


def shares(folder, condition):
    return {own[0]: own[1:] for own in rows(folder, f"{SHARES} {condition}")}


def test_shares_and_their_bounds(tmp_path):
    folder = project_from(tmp_path, **FILES)
    build(folder, up_to=TABLES)
    overall = "grain = 'all' AND channel = 'all' AND attribute ="
    # Of ten plays one has no label. The song in two languages gives half of its two to each.
    assert shares(folder, f"{overall} 'language'") == {
        "en": pytest.approx((8 / 9, 0.8, 0.9)),
        "sv": pytest.approx((1 / 9, 0.1, 0.2)),
    }
    # An item's own country comes before its artist's, and NA is Namibia.
    assert shares(folder, f"{overall} 'country'") == {
        "NA": pytest.approx((5 / 9, 0.5, 0.6)),
        "SE": pytest.approx((2 / 9, 0.2, 0.3)),
        "FR": pytest.approx((2 / 9, 0.2, 0.3)),
    }
    february = "attribute = 'country' AND channel = 'programmed' AND first_day = '2024-02-01'"
    assert shares(folder, february) == {
        "FR": pytest.approx((1, 2 / 3, 1)),
        "NA": pytest.approx((0, 0, 1 / 3)),
        "SE": pytest.approx((0, 0, 1 / 3)),
    }
    assert value(folder, "SELECT count(*) FROM item_attributes WHERE attribute = 'year'") == 0


def test_diversity_is_that_of_the_walk_over_tags(tmp_path):
    folder = project_from(tmp_path, 'diversity.item_attributes=["Year", "language"]', **FILES)
    build(folder, up_to=TABLES)
    assert rows(folder, "SELECT DISTINCT attribute FROM item_attributes ORDER BY 1") == [
        ("language",),
        ("year",),
    ]
    found = frame(folder, "FROM user_attribute_diversity WHERE attribute = 'language' ORDER BY 1")
    assert [*found["herfindahl"]] == pytest.approx([1 / ((7 / 8) ** 2 + (1 / 8) ** 2), 1])
    assert [*found["coverage"]] == [1, 0.5]
    tags = pd.DataFrame({"item_id": [*"abbc"], "tag": ["en", "en", "sv", "en"]})
    as_tags = walk_diversity(pd.read_csv(folder / "input/events.csv"), tags).users
    for column in ("volume", "shannon", "herfindahl_calibrated"):
        np.testing.assert_allclose(found[column].astype(float), as_tags[column])


def test_a_misspelt_attribute_stops_the_run(tmp_path):
    folder = project_from(tmp_path, 'diversity.item_attributes=["langauge"]', **FILES)
    with pytest.raises(EarspanError, match=r"langauge.*The files have: country, language, year"):
        build(folder, up_to=TABLES)


def test_a_lost_artists_file_is_not_unloaded_in_silence(tmp_path):
    folder = project_from(tmp_path, **FILES)
    build(folder, up_to=TABLES)
    (folder / "input/artists.csv").unlink()
    for _ in range(2):
        with pytest.raises(EarspanError, match=r"artists.csv: gone"):
            build(folder, up_to=TABLES)


def test_a_catalogue_with_lists_and_records_loads(tmp_path):
    (inputs := tmp_path / "input").mkdir()
    items = {"item_id": [*"ab"], "language": [["en", "sv"], ["fi"]], "audio": [{"bpm": 90}] * 2}
    pd.DataFrame(items | {"cover": [b"\xff"] * 2}).to_parquet(inputs / "items.parquet")
    build(project_from(tmp_path, events=EVENTS), up_to=["item_attributes"])
    assert rows(tmp_path, "SELECT item_id, value, weight FROM item_attributes") == [
        ("a", "en", 0.5),
        ("a", "sv", 0.5),
        ("b", "fi", 1),
    ]


def test_the_gap_is_a_mean_over_users_of_their_own_months(tmp_path):
    folder = simulated_project(
        tmp_path, attributes=True, favouring=0.5, songs_per_style=60, years=1
    )
    build(folder, up_to=TABLES)
    streams = frame(
        folder,
        """SELECT user_id, date_trunc('month', played_on) AS month, channel,
            value = 'US' AS hit
        FROM interactions JOIN item_attributes USING (item_id)
        WHERE attribute = 'country' AND plays > 0 AND channel <> 'unknown'""",
    )
    gaps = []
    for _, own in streams.groupby("user_id"):
        months = own.pivot_table("hit", "month", "channel", ["mean", "size"]).dropna()
        if months["size"].shape[1] == 2 and months["size"].sum().min() >= 10:
            gap = months["mean"]["programmed"] - months["mean"]["organic"]
            gaps.append(np.average(gap, weights=months["size"].min(axis=1)))
    (row,) = frame(folder, "FROM attribute_gap WHERE value = 'US'").itertuples()
    assert (row.users, row.gap) == (len(gaps), pytest.approx(np.mean(gaps)))
    assert row.gap_at_least < row.gap < row.gap_at_most
    assert row.gap_low > 0


def test_a_rankers_lists_have_the_same_shares(tmp_path):
    lists = "ranker,user_id,rank,item_id\nr,ann,1,b\nr,ann,2,d\nr,bo,1,b\nr,bo,2,c\n"
    build(project_from(tmp_path, recommendations=lists, **FILES), up_to=["ranker_audit"])
    query = "SELECT COLUMNS('^share') FROM ranker_attribute_exposure WHERE value = 'SE'"
    assert rows(tmp_path, query) == [pytest.approx((2 / 3, 0.5, 0.75))]


def test_ambar_against_pandas(tmp_path, cli):
    data = shared("data/ambar-sample")
    names = {"events": "ratings_head", "items": "tracks_head", "artists": "artists_info"}
    flags = [part for role, name in names.items() for part in (f"--{role}", data / f"{name}.csv")]
    assert cli("init", tmp_path, *flags)[0] == 0
    build(tmp_path, up_to=["attribute_exposure"])
    ratings, tracks, artists = (pd.read_csv(data / f"{name}.csv") for name in names.values())
    gender = ratings.merge(tracks, "left").merge(artists[["artist_id", "gender"]], "left")["gender"]
    gender = gender.mask(gender == "undefined")
    found = shares(tmp_path, "attribute = 'gender' AND channel = 'all'")["female"]
    assert found[:2] == pytest.approx(
        [(gender == "female").sum() / gender.count(), (gender == "female").mean()]
    )
