"""The Yambda reader: its units, its own stream rule and its three layouts."""

import math

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from earspan import EarspanError
from earspan.scaffold import init_project
from earspan.sources.readers import yambda
from tests.support import build, inspected, rows, shared, staged

LISTENS = {
    "uid": [1, 1, 2],
    "item_id": [10, 11, 10],
    "timestamp": [0, 5, 86400],
    "is_organic": [1, 0, 1],
    "played_ratio_pct": [50, 49, 150],
    "track_length_seconds": [20, 200, 100],
}
LIKE = dict.fromkeys(LISTENS) | {"uid": 2, "item_id": 12, "timestamp": 9, "is_organic": 1}
MULTI_EVENT = {name: [*cells, LIKE[name]] for name, cells in LISTENS.items()} | {
    "event_type": pa.array(["listen"] * 3 + ["like"]).dictionary_encode()
}


def sequential(columns):
    cells = pa.table(columns).to_pydict()
    return {name: [column[:2], column[2:]] for name, column in cells.items()} | {"uid": [1, 2]}


def write(folder, **tables):
    folder.mkdir(exist_ok=True)
    for name, columns in tables.items():
        pq.write_table(pa.table(columns), folder / f"{name}.parquet", row_group_size=2)
    return folder


def test_the_units_case(tmp_path):
    init_project(tmp_path, [str(shared("cases/yambda_units"))])
    build(tmp_path, up_to=["user_diversity", "ingest_ledger", "user_channel_diversity"])
    days = "SELECT list(played_on - DATE '2000-01-01' ORDER BY played_at), sum(ms_played) / 1000"
    assert rows(tmp_path, f"{days} FROM interactions") == [([0, 0, 1, 2, 2, 28], 880)]
    channels = "SELECT channel, plays, gs_score, vector_coverage FROM user_channel_diversity"
    assert sorted(rows(tmp_path, channels)) == [
        ("organic", 3, pytest.approx(3 / math.sqrt(17)), 1),
        ("programmed", 1, None, 0),
    ]
    notes = dict(rows(tmp_path, "SELECT topic, note FROM source_notes"))
    assert "2000-01-01" in notes["relative_time"]
    assert "raw embed" in notes["vectors"]


@pytest.mark.parametrize(
    "columns",
    [LISTENS, MULTI_EVENT, sequential(LISTENS), sequential(MULTI_EVENT)],
    ids=["flat", "multi-event", "sequential", "sequential multi-event"],
)
def test_every_layout_gives_the_same_listens(tmp_path, columns):
    events = (
        "SELECT position, user_id, item_id, strftime(played_at, '%x %X'), context, ms_played, "
        "if(long_enough(ms_played, own_rule), plays, 0) FROM staged_events ORDER BY ALL"
    )
    assert staged([write(tmp_path, log=columns)], events) == [
        (1, "1", "10", "2000-01-01 00:00:00", "organic", 10_000, 1),
        (2, "1", "11", "2000-01-01 00:00:05", "programmed", 98_000, 0),
        (3, "2", "10", "2000-01-02 00:00:00", "organic", 150_000, 1),
    ]


def test_a_folder_with_several_layouts_counts_each_listen_once(tmp_path):
    likes = {name: [cell] for name, cell in LIKE.items() if cell}
    write(tmp_path, a=MULTI_EVENT, b=sequential(LISTENS), c=LISTENS, likes=likes)
    new = init_project(tmp_path / "project", [str(tmp_path)])
    assert [part.file.stem for part in new.parts] == ["c"]


def test_only_listened_items_get_vectors_and_artists(tmp_path, monkeypatch):
    monkeypatch.setattr(yambda, "VECTORS_PER_BATCH", 1)
    raw, unit = [[9.0, 0.0], [0.0, 2e-7], [3.0, 0.0]], [[1.0, 0.0], [0.0, 1.0], [1.0, 0.0]]
    vectors = {"item_id": [12, 11, 10], "embed": raw, "normalized_embed": unit}
    artists = {"artist_id": [7, 8, 9], "item_id": [10, 10, 13]}
    write(tmp_path / "input", log=MULTI_EVENT, vectors=vectors, artists=artists)
    init_project(tmp_path, [str(tmp_path / "input")])
    build(tmp_path, only={"ingest_ledger", "items", "item_vectors"})
    assert sorted(rows(tmp_path, "SELECT item_id, vector FROM item_vectors")) == [
        ("10", raw[2]),
        ("11", raw[1]),
    ]
    assert rows(tmp_path, "SELECT item_id, artist FROM items") == [("10", "7")]
    assert sorted(rows(tmp_path, "SELECT input, position, outcome FROM rejected_rows")) == [
        ("events", 4, "not_a_listen"),
        ("item_vectors", 1, "unheard_item"),
        ("items", 3, "unheard_item"),
    ]


def test_rows_that_cannot_be_judged_are_counted(tmp_path):
    kinds = ["listen", None, "share", "listen"]
    summary = inspected(write(tmp_path, log=MULTI_EVENT | {"event_type": kinds}))
    assert summary["dropped"] == {"bad_event_type": 2, "missing_played_ratio": 1}


def test_lists_of_different_lengths_are_refused(tmp_path):
    write(tmp_path, log=sequential(LISTENS) | {"is_organic": [[1], [0, 1]]})
    with pytest.raises(EarspanError, match="lists differ in length"):
        inspected(tmp_path)


def test_two_sizes_are_refused(tmp_path):
    with pytest.raises(EarspanError, match="Use one size"):
        inspected(*(write(tmp_path / size, listens=LISTENS) for size in ("50m", "500m")))


def test_plain_parquet_stays_plain(tmp_path):
    events = {"uid": [1], "item_id": [10]}
    vectors, items = {"item_id": [10], "embed": [[1.0]]}, {"item_id": [10], "artist_id": [7]}
    write(tmp_path, events=events, item_vectors=vectors, items=items)
    assert inspected(tmp_path)["format"] == "plain"
