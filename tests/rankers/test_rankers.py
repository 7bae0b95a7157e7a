"""The rankers in a project: what they may see, and what their tables say."""

import numpy as np
import pandas as pd
import pytest

from earspan import EarspanError
from earspan.measures.rankers import lineup
from earspan.store.database import new_session
from tests.support import build, frame, project_from, rows, value, write_files

USERS, STYLES, SONGS = 70, 4, 120
SETTINGS = ("embeddings.epochs=30", "embeddings.dimensions=8", "rankers.list_length=5")
TEST_FROM = "2024-01-25"
TAGS = "item_id,tag\n" + "".join(f"s{song},t{song % STYLES}\n" for song in range(SONGS + 9))
LISTS = "FROM ranked_lists ORDER BY ALL"


def listening():
    """A session of three songs a day for a month, mostly in the user's own style."""
    random = np.random.default_rng(0)
    user, day, place = np.indices((USERS, 30, 3)).reshape(3, -1)
    style = np.where(random.random(len(user)) < 0.9, user, random.integers(STYLES, size=len(user)))
    song = STYLES * random.integers(SONGS // STYLES, size=len(user)) + style % STYLES
    time = pd.Timestamp("2024-01-01") + pd.to_timedelta(1440 * day + place, unit="min")
    ids = {"user_id": [f"u{n}" for n in user], "item_id": [f"s{n}" for n in song]}
    return pd.DataFrame(ids | {"played_at": time})


def ranked(folder, events, *settings, tables=("ranked_lists",), **files):
    csv = events.to_csv(index=False)
    project_from(folder, *SETTINGS, *settings, events=csv, **{"item_tags": TAGS} | files)
    build(folder, up_to=tables)
    return folder


@pytest.fixture(scope="module")
def dated(tmp_path_factory):
    return ranked(tmp_path_factory.mktemp("dated"), listening(), f"rankers.test_from={TEST_FROM}")


def test_personal_rankers_find_the_planted_taste(dated):
    found = frame(dated, "FROM ranker_evaluation WHERE segment = 'all'").set_index("ranker")
    assert set(found.index) == set(lineup.RANKERS)
    assert (found.loc[["relevance", "learned"], "ndcg_over_popularity_low"] > 0).all()


def test_the_evaluation_is_that_of_the_published_lists(dated):
    events = listening()
    first = events.groupby(["user_id", "item_id"])["played_at"].min()
    wanted = first[first >= TEST_FROM]
    lists, counts = frame(dated, LISTS), wanted.groupby("user_id").size()
    lists["hit"] = pd.MultiIndex.from_frame(lists[["user_id", "item_id"]]).isin(wanted.index)
    lists["gain"] = lists["hit"] / np.log2(lists["rank"] + 1)
    ideal = counts.map(lambda count: (1 / np.log2(np.arange(min(count, 5)) + 2)).sum())
    scores = "SELECT ranker, users, recall, ndcg FROM ranker_evaluation WHERE segment = 'all'"
    for ranker, *found in rows(dated, scores):
        sums = lists[lists["ranker"] == ranker].groupby("user_id")[["hit", "gain"]].sum()
        expected = len(counts), (sums["hit"] / counts).mean(), (sums["gain"] / ideal).mean()
        assert found == pytest.approx(expected)


def test_the_curve_starts_at_the_learned_ranker_and_trades_accuracy_for_breadth(dated):
    query = "FROM ranker_curve WHERE ranker = 'diversity_aware' AND segment = 'all' ORDER BY ALL"
    curve = frame(dated, query)
    assert curve.iloc[0][["ndcg_over_learned", "herfindahl_over_learned"]].tolist() == [0, 0]
    assert curve.iloc[-1]["herfindahl_over_learned_low"] > 0.2
    assert curve.iloc[-1]["ndcg_over_learned_high"] < 0


def test_another_future_gives_the_same_lists(dated, tmp_path, monkeypatch):
    # Nor may they depend on how users are dealt out.
    monkeypatch.setattr("earspan.store.listening.EVENTS_PER_SHARD", 2000)
    monkeypatch.setattr(lineup, "CELLS_PER_BLOCK", 10_000)
    events = listening()
    later = events[events["played_at"] >= TEST_FROM]
    hits = later.assign(item_id=[f"s{SONGS - 3 + row % 12}" for row in range(len(later))])
    changed = pd.concat([events.drop(later.index), hits, hits.assign(user_id="a newcomer")])
    ranked(tmp_path, changed, f"rankers.test_from={TEST_FROM}")
    assert rows(tmp_path, LISTS) == rows(dated, LISTS)
    tuned = "SELECT DISTINCT ranker, segment, trade_off FROM ranker_evaluation ORDER BY ALL"
    assert rows(tmp_path, tuned) == rows(dated, tuned)
    for moved in ("FROM item_embeddings ORDER BY ALL", "FROM ranker_evaluation ORDER BY ALL"):
        assert rows(tmp_path, moved) != rows(dated, moved)


def in_random_test(events):
    drawn = "md5_number_lower(concat('0:part:', user_id, ':', item_id)) / 2 ** 64 >= 0.8"
    with new_session() as db:
        return db.from_df(events).select(f"{drawn} AS held").df()["held"].to_numpy()


@pytest.mark.slow
def test_other_held_out_songs_give_the_same_lists_without_times(tmp_path):
    events = listening().drop(columns="played_at")
    others = events.assign(item_id=[f"s{row * 7 % (SONGS + 9)}" for row in range(len(events))])
    changed = pd.concat([events[~in_random_test(events)], others[in_random_test(others)]])
    first, second = ranked(tmp_path / "a", events), ranked(tmp_path / "b", changed)
    assert value(first, "SELECT holdout FROM ranker_split") == "random"
    assert value(first, "SELECT count(DISTINCT ranker) FROM ranked_lists") == 6
    assert rows(first, LISTS) == rows(second, LISTS)
    assert rows(first, "FROM ranker_evaluation") != rows(second, "FROM ranker_evaluation")


@pytest.mark.slow
def test_a_playlist_is_ranked_whole_with_the_trade_offs_given(tmp_path):
    playlist = f"playlist_id,item_id\nmix,s0\nmix,s1\nmix,s2\nmix,s{SONGS}\nother,s3\n"
    settings = "rankers.playlist=mix", "rankers.holdout=latest", "rankers.generalist_trade_off=0.33"
    ranked(tmp_path, listening(), *settings, "comparisons.min_group_size=5", playlists=playlist)
    songs = "SELECT list(item_id ORDER BY item_id) FROM ranked_lists GROUP BY ranker, user_id"
    assert rows(tmp_path, songs) == [(["s0", "s1", f"s{SONGS}", "s2"],)] * (6 * USERS)
    assert value(tmp_path, "SELECT test_events FROM ranker_split") == USERS * 18
    given = "ranker = 'diversity_aware' AND segment = 'generalists'"
    assert value(tmp_path, f"SELECT trade_off FROM ranker_evaluation WHERE {given}") == 0.33


@pytest.mark.slow
def test_known_songs_take_no_place_in_a_test_where_they_cannot_be_hits(tmp_path):
    events = listening().drop(columns="played_at")
    always, never = (
        ranked(tmp_path / repeats, events, f"rankers.repeats={repeats}")
        for repeats in ("always", "never")
    )
    assert rows(always, LISTS) != rows(never, LISTS)
    scores = "FROM ranker_evaluation ORDER BY ALL"
    assert rows(always, scores) == rows(never, scores)


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["rankers.playlist", "rankers.attribute"])
def test_a_setting_that_names_nothing_is_refused(tmp_path, setting):
    project_from(tmp_path, f"{setting}=typo", events="user_id,item_id\nu,a\n")
    with pytest.raises(EarspanError, match=setting):
        build(tmp_path, up_to=["ranked_lists"])


@pytest.mark.slow
def test_the_audit_holds_our_lists_only_while_they_are_current(tmp_path):
    events, audited = (
        listening(),
        "SELECT origin, count(*) FROM ranker_audit GROUP BY ALL ORDER BY 1",
    )
    verdicts = "SELECT available FROM analyses WHERE analysis LIKE 'ranker%' ORDER BY analysis"
    ranked(tmp_path, events, recommendations="ranker,user_id,rank,item_id\nmmr,u1,1,s1\n")
    copy = frame(tmp_path, "FROM ranked_lists WHERE ranker = 'mmr'").to_csv(index=False)
    write_files(tmp_path / "input", recommendations=copy)
    assert "ranked_lists" not in build(tmp_path)
    assert rows(tmp_path, audited) == [("earspan", 6), ("input", 1)]
    assert rows(tmp_path, verdicts) == [(True,)] * 3
    ours, theirs = rows(tmp_path, "SELECT * EXCLUDE origin FROM ranker_audit WHERE ranker = 'mmr'")
    assert ours == theirs

    write_files(tmp_path / "input", events=events[1:].to_csv(index=False))
    build(tmp_path)
    assert rows(tmp_path, audited) == [("input", 1)]
    assert rows(tmp_path, verdicts) == [(True,), (False,), (False,)]


@pytest.mark.parametrize(
    ("setting", "lists"),
    [
        ("rankers.test_share=0", [("popularity", "v", 1, "b")]),
        pytest.param("rankers.test_from=2000-01-01", [], marks=pytest.mark.slow),
    ],
)
def test_next_to_no_data_gives_what_lists_there_are_and_no_scores(tmp_path, setting, lists):
    events = "user_id,item_id,played_at\nu,a,2024-01-01\nu,b,2024-01-02\nv,a,2024-01-03\n"
    build(project_from(tmp_path, setting, events=events), up_to=["ranked_lists"])
    assert rows(tmp_path, LISTS) == lists
    assert rows(tmp_path, "FROM ranker_evaluation") == []
