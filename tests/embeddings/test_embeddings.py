import numpy as np
import pandas as pd
import pytest

from earspan.assets.embeddings import corpora
from tests.support import QUICK_TRAINING, build, opened, project_from, rows, value, write_files

CHOSEN = "SELECT origin, level, method FROM embedding_space"


def test_playlists_come_first(built_service):
    assert rows(built_service, "SELECT origin, usable FROM embedding_space") == [
        ("playlists", True)
    ]
    assert value(built_service, "SELECT min(len(vector)) FROM item_embeddings") == 40


def listening(users=24, songs=120, sessions=20, seed=0):
    """Each session keeps to one of four styles. Song s has style s % 4 and artist s % 60."""
    rng = np.random.default_rng(seed)
    session = np.arange(users * sessions).repeat(10)
    style = rng.integers(4, size=users * sessions)[session]
    minutes = 24 * 60 * (session % sessions) + np.arange(len(session)) % 10
    return pd.DataFrame(
        {
            "user_id": session // sessions,
            "item_id": style + 4 * rng.integers(songs // 4, size=len(session)),
            "played_at": pd.Timestamp("2024-01-01") + pd.to_timedelta(minutes, "m"),
            "context": np.where(session % 3, "search", "radio"),
        }
    )


def artists_of(songs):
    return "item_id,artist\n" + "".join(f"{song},a{song % 60}\n" for song in range(songs))


def fitted(folder, events, *settings, **files):
    project_from(folder, QUICK_TRAINING, *settings, events=events.to_csv(index=False), **files)
    return refitted(folder)


def refitted(folder):
    build(folder, up_to=["item_embeddings"])
    return {int(item): vector for item, vector in rows(folder, "FROM item_embeddings")}


def test_the_space_does_not_depend_on_which_channel_played_what(tmp_path):
    events = listening()
    swapped = events.replace({"context": {"search": "radio", "radio": "search"}})
    vectors = fitted(tmp_path / "one", events)
    assert len(vectors) == 120
    assert vectors == fitted(tmp_path / "other", swapped)
    assert rows(tmp_path / "one", CHOSEN) == [("sessions", "item", "word2vec")]


def test_channels_with_catalogues_of_their_own_are_noticed(tmp_path):
    events, separation = listening(), "SELECT channel_separation FROM embedding_space"
    fitted(tmp_path / "shared", events)
    assert value(tmp_path / "shared", separation) == pytest.approx(0, abs=0.05)
    events["item_id"] += 120 * (events["context"] == "radio")
    fitted(tmp_path / "apart", events)
    assert value(tmp_path / "apart", separation) == 1


def test_half_of_the_sessions_are_dealt_anew_within_their_user(tmp_path):
    events = listening(users=40)
    events["item_id"] = events.index  # each is played once
    build(project_from(tmp_path, events=events.to_csv(index=False)), up_to=["interactions"])
    with opened(tmp_path) as context:
        (shard,) = context.listening().shards
        _, item, user = corpora._sessions(1, context.events.item_ids.astype(int).to_numpy(), shard)
        assert (item // 200 == context.events.user_ids.astype(int).to_numpy()[user]).all()
    assert sorted(item) == list(range(len(events)))
    as_played = (np.diff(item.reshape(-1, 10)) == 1).all(axis=1)
    assert as_played.mean() == pytest.approx(0.5, abs=0.06)


def test_undated_listening_is_trained_on_each_users_items(tmp_path):
    events = listening(users=300, sessions=1).drop(columns="played_at")
    vectors = fitted(tmp_path, events, "embeddings.method=svd")
    assert rows(tmp_path, CHOSEN) == [("user_items", "item", "svd")]
    assert np.dot(vectors[0], vectors[4]) > np.dot(vectors[0], vectors[1]) + 0.2


def test_sparse_songs_take_their_artists_vectors_once_the_artists_are_known(tmp_path):
    assert fitted(tmp_path, listening(songs=9000)) == {}
    write_files(tmp_path / "input", items=artists_of(9000))
    (tmp_path / "earspan.toml").unlink()
    project_from(tmp_path, QUICK_TRAINING)
    vectors = refitted(tmp_path)
    assert rows(tmp_path, CHOSEN) == [("sessions", "artist", "word2vec")]
    assert len(vectors) == value(tmp_path, "SELECT count(DISTINCT item_id) FROM interactions")
    assert len({(song % 60, *vector) for song, vector in vectors.items()}) == 60


def test_songs_in_no_playlist_take_the_vectors_of_artists_who_are(tmp_path):
    playlists = listening(users=240, sessions=1).rename(columns={"user_id": "playlist_id"})
    files = {"playlists": playlists.iloc[:, :2].to_csv(index=False), "items": artists_of(600)}
    vectors = fitted(tmp_path, listening(users=1, songs=600), **files)
    assert rows(tmp_path, CHOSEN) == [("playlists", "artist", "word2vec")]
    assert max(vectors) > 500
    assert all(vector == vectors[song % 60] for song, vector in vectors.items())


def test_one_listener_is_too_few_however_much_they_play(tmp_path):
    assert fitted(tmp_path, listening(users=1, sessions=300), items=artists_of(120)) == {}
    assert "by 3 listeners" in value(tmp_path, "SELECT reason FROM embedding_space")


def test_a_large_log_is_trained_on_a_share_of_its_sessions_however_it_is_sharded(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(corpora, "MOST_TOKENS", 3000)
    vectors = fitted(tmp_path / "whole", listening(users=60))
    assert value(tmp_path / "whole", "SELECT tokens FROM embedding_space") == pytest.approx(
        3000, rel=0.2
    )
    assert len(vectors) == 120
    monkeypatch.setattr("earspan.store.listening.EVENTS_PER_SHARD", 2500)
    assert fitted(tmp_path / "sharded", listening(users=60)) == vectors


def test_a_space_that_learned_nothing_withholds_only_the_measures_that_need_it(service):
    file = service / "input/playlists.csv"
    playlists = pd.read_csv(file)
    dealt = playlists["item_id"].sample(frac=1, random_state=0).to_numpy()
    playlists.assign(item_id=dealt).to_csv(file, index=False)
    build(service, up_to=["analyses", "space_agreement"])
    assert value(service, "SELECT count(*) FROM space_agreement") == 0
    assert value(service, "SELECT count(*) FROM item_embeddings") == 0
    assert "learned nothing" in value(
        service, "SELECT reason FROM analyses WHERE analysis = 'gs_score'"
    )
    assert rows(service, "SELECT count(gs_score), count(herfindahl) FROM user_diversity") == [
        (0, 30)
    ]
    assert rows(service, "SELECT measure FROM channel_gap UNION SELECT measure FROM stability") == [
        ("herfindahl",)
    ]


@pytest.mark.parametrize(("second", "kept"), [("0.1,7", 2), ("2,4", 0)])
def test_given_vectors_are_used_as_they_are_unless_they_all_point_one_way(tmp_path, second, kept):
    vectors = f"item_id,v0,v1\na,1,2\nb,{second}\n"
    build(
        project_from(tmp_path, events="user_id,item_id\nu,a\n", item_vectors=vectors),
        up_to=["item_embeddings"],
    )
    assert (
        rows(tmp_path, "FROM item_embeddings ORDER BY 1") == [("a", [1, 2]), ("b", [0.1, 7])][:kept]
    )
