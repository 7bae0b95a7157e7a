import warnings

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import earspan
from earspan import EarspanError
from tests.support import build, frame, project_from, shared

ORDERS = ["richness", "shannon", "herfindahl", "berger_parker"]
EVENTS = pd.DataFrame({"user_id": [2, 2, 10], "item_id": [1, 2, 1], "plays": [1, 3, 2]})
TAGS = pd.DataFrame({"item_id": [1, 2], "tag": ["jazz", "folk"]})
VECTORS = pd.DataFrame({"item_id": [1, 2], "v0": [1.0, 0.0], "v1": [0.0, 1.0]})


def untidy_frames():
    rng = np.random.default_rng(0)
    events = pd.DataFrame(
        {
            "user_id": [f"u{n}" for n in rng.integers(40, size=600)],
            "item_id": rng.integers(50, size=600),
            "plays": rng.integers(6, size=600).astype(float),
            "ms_played": rng.choice([np.nan, 29_999, 30_000, 200_000], 600),
        }
    )
    events.loc[600] = ["only untagged", 99, 3, 40_000]
    events.loc[601] = ["only short", 1, 3, 1000]
    events.loc[602] = [None, 1, 3, 40_000]
    events.loc[603] = ["u1", 1, -3, 40_000]
    events.loc[604] = ["u1", 1, np.nan, 40_000]
    names = ["Hip-Hop", "hip hop", "JAZZ", "jazz", "folk", "dub", "ska", "soul", "pop", "!!", None]
    item_tags = pd.DataFrame(
        {
            "item_id": rng.integers(10, 60, size=150).astype(str),
            "tag": rng.choice(names, 150),
            "strength": rng.choice([np.nan, 0, 1.234, 50], 150),
        }
    )
    vectors = pd.DataFrame(rng.normal(size=(50, 3))).add_prefix("v").assign(item_id=range(5, 55))
    return events, item_tags, vectors


@pytest.mark.parametrize("weighting", ["strength", "equal"])
def test_frames_give_what_a_project_gives(tmp_path, weighting):
    events, item_tags, vectors = given = untidy_frames()
    files = dict(zip(["events", "item_tags", "item_vectors"], given, strict=True))
    texts = {name: table.to_csv(index=False) for name, table in files.items()}
    project_from(tmp_path, "tags.top=5", f"tags.weighting={weighting}", **texts)
    build(tmp_path, up_to=["user_diversity"])

    with pytest.warns(UserWarning, match=r"1 of events \(bad_plays\)") as caught:
        result = earspan.walk_diversity(events, item_tags, top_tags=5, weighting=weighting)
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match=r"1 of events \(missing_user\)"):
        scores = earspan.gs_score(events, vectors)
    for found, table in ((result.users, "user"), (scores, "user"), (result.tags, "tag")):
        expected = frame(tmp_path, f"SELECT {', '.join(found)} FROM {table}_diversity ORDER BY 1")
        expected = expected.astype(found.dtypes.to_dict())
        assert_frame_equal(found, expected, rtol=1e-13, atol=0)
    assert len(result.tags) == 5
    assert result.users.set_index("user_id").shannon[["only short", "only untagged"]].isna().all()
    for after, before in zip(given, untidy_frames(), strict=True):
        assert_frame_equal(after, before)


@pytest.mark.parametrize("weighting", ["strength", "equal"])
def test_matches_triversity(weighting):
    plays, tags, reference = (
        pd.read_csv(shared(f"reference/weighted30_{name}.csv"))
        for name in ("plays", "tags", "triversity")
    )
    result = earspan.walk_diversity(plays, tags, weighting=weighting)
    reference = reference[(reference.tag_weights == "uniform") == (weighting == "equal")]
    for found, nodes in ((result.users, "user_id"), (result.tags, "tag")):
        expected = reference.set_index("node").loc[found[nodes]]
        expected = expected[["order0", "order1", "order2", "orderInf"]]
        np.testing.assert_allclose(found[ORDERS], expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("events", "item_tags"),
    [
        (EVENTS.astype("category"), TAGS.astype(str).astype("category")),
        (EVENTS.astype(float), TAGS.assign(item_id=pd.Series([1.0, "2"], dtype=object))),
        (EVENTS.set_index(["user_id", "item_id"]), TAGS.assign(junk=object()).set_index("item_id")),
        (EVENTS.loc[[0, 1, 1, 1, 2], ["user_id", "item_id"]].convert_dtypes(), TAGS),
    ],
    ids=["categories", "floats and mixed", "indexes", "repeated rows"],
)
def test_ids_of_any_type(events, item_tags):
    users = earspan.walk_diversity(events, item_tags).users
    assert users.user_id.tolist() == [2, 10]
    assert users.herfindahl.tolist() == pytest.approx([1 / (0.25**2 + 0.75**2), 1])


@pytest.mark.parametrize(
    "vectors",
    [
        pd.DataFrame(np.eye(2, dtype=np.float32), index=pd.Index([1, 2], name="item_id")),
        pd.DataFrame({"item_id": ["1", "2", "2"], "vector": list(np.eye(2)[[0, 1, 1]])}),
    ],
)
def test_vectors_in_any_layout(vectors):
    assert earspan.gs_score(EVENTS, vectors).gs_score.tolist() == pytest.approx([10**0.5 / 4, 1])


@pytest.mark.parametrize(
    ("events", "item_tags", "options", "message"),
    [
        (EVENTS.assign(plays=[1, -1, 1]), TAGS, {}, r"events has 3 rows; 1 bad_plays \(first at"),
        (EVENTS.assign(plays=[1.234, 2, 3]), TAGS, {}, "events has 3 rows; 1 bad_plays"),
        (EVENTS.drop(columns="user_id"), TAGS, {}, "no column for user_id"),
        (EVENTS.assign(user_id=2.0**60), TAGS, {}, "too large to be exact"),
        (EVENTS[:0], TAGS, {}, "events has no rows"),
        (EVENTS[["user_id", "item_id", "item_id"]], TAGS, {}, "two columns named item_id"),
        (EVENTS, TAGS.assign(tag=[["a"], ["b"]]), {}, "explode"),
        (EVENTS, TAGS.assign(tag="a|b"), {}, "^item_tags, row 1: the tag looks like a list"),
        (EVENTS, np.eye(2), {}, "not DataFrame and ndarray"),
        (EVENTS, TAGS, {"weighting": "uniform"}, "'strength' or 'equal'"),
        (EVENTS, TAGS, {"settings": {"tags.exlude": []}}, "Did you mean tags.exclude"),
    ],
)
def test_bad_frames_are_explained(events, item_tags, options, message):
    with pytest.raises(EarspanError, match=message):
        earspan.walk_diversity(events, item_tags, **options)


def test_two_vectors_for_an_item_are_refused():
    with pytest.raises(EarspanError, match=r"\(item_id\) is unique"):
        earspan.gs_score(EVENTS, VECTORS.assign(item_id=1))


@pytest.mark.parametrize(
    ("vectors", "message"),
    [(VECTORS.assign(v0=1, v1=1), "point one way"), (VECTORS.assign(item_id=[8, 9]), "same item")],
)
def test_useless_vectors_give_a_warning_and_no_score(vectors, message):
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert earspan.gs_score(EVENTS, vectors).gs_score.isna().all()
    assert message in str(caught[0].message)
