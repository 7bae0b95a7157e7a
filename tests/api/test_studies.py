"""Vectors, the channel gap and stability from frames are a project's."""

import numpy as np
import pandas as pd
import pytest

import earspan
from tests.support import build, frame, project_from

QUICK = {"embeddings.epochs": 10}


@pytest.fixture(scope="module")
def given(built_service):
    def read(name):
        files = sorted(built_service.glob(f"input/**/{name}*.*"))
        return pd.concat(
            map(pd.read_parquet if files[0].suffix == ".parquet" else pd.read_csv, files)
        )

    return {name: read(name) for name in ("events", "item_tags", "playlists")}


def assert_same_vectors(vectors, folder):
    stored = frame(folder, "FROM item_embeddings ORDER BY item_id")
    assert [*vectors["item_id"].astype(str)] == [*stored["item_id"]]
    np.testing.assert_array_equal(vectors.iloc[:, 1:], np.stack(stored["vector"]))


def test_they_give_the_projects_tables(built_service, given):
    vectors = earspan.train_vectors(playlists=given["playlists"], settings=QUICK)
    assert_same_vectors(vectors, built_service)
    for name, order in (("channel_gap", "measure"), ("stability", "measure, year")):
        function = getattr(earspan, name)
        found = function(given["events"], item_tags=given["item_tags"], item_vectors=vectors)
        assert len(found) >= 2
        expected = frame(built_service, f"FROM {name} ORDER BY {order}")
        pd.testing.assert_frame_equal(found, expected, rtol=1e-9)


def test_vectors_from_sessions_keep_a_projects_doubt_about_channels(tmp_path):
    """Each channel has songs of its own, so a space from these sessions cannot compare them."""
    rng, size = np.random.default_rng(0), 12_000
    session = np.arange(size) // 10
    radio = session // 40 % 2
    events = pd.DataFrame(
        {
            "user_id": session % 40,
            "item_id": 1000 + 100 * radio + 10 * rng.integers(5, size=size // 10)[session],
            "played_at": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(session // 40 * 1440 + np.arange(size) % 10, "min"),
            "context": np.where(radio, "radio", "library"),
        }
    )
    events["item_id"] += rng.integers(10, size=size)
    folder = project_from(tmp_path, "embeddings.method=svd", events=events.to_csv(index=False))
    build(folder, up_to=["channel_gap"])
    vectors = earspan.train_vectors(events, settings={"embeddings.method": "svd"})
    assert vectors["item_id"].dtype == np.int64
    assert_same_vectors(vectors, folder)
    found = earspan.channel_gap(events, item_vectors=vectors)
    assert [*found["withheld"]] == ["space"]
    pd.testing.assert_frame_equal(found, frame(folder, "FROM channel_gap"), rtol=1e-9)
    assert earspan.gs_score(events, vectors)["gs_score"].notna().all()


def test_what_is_missing_is_said():
    events = pd.DataFrame({"user_id": ["a", "b"], "item_id": [1, 2]})
    tags = pd.DataFrame({"item_id": [1, 2], "tag": ["jazz", "folk"]})
    for function, words in ((earspan.channel_gap, "contexts"), (earspan.stability, "times")):
        with pytest.warns(UserWarning, match=words):
            assert function(events, item_tags=tags).empty
        with pytest.raises(earspan.EarspanError, match="Give item_tags"):
            function(events)
        with pytest.raises(earspan.EarspanError, match="listened_when is not used"):
            function(events.assign(listened_when="2024-01-01"), item_tags=tags)
    with pytest.raises(earspan.EarspanError, match="too little to train"):
        earspan.train_vectors(events)
    with pytest.raises(earspan.EarspanError, match="must be a pandas data frame, not str"):
        earspan.train_vectors("events.csv")
