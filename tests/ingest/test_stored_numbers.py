"""A number that a file stores as a number has no decimal mark to guess."""

import pandas as pd
import pytest

from tests.support import staged

SAVE = {
    "parquet": pd.DataFrame.to_parquet,
    "jsonl": lambda frame, file: frame.to_json(file, orient="records", lines=True),
    "xlsx": lambda frame, file: frame.to_excel(file, index=False),
}


@pytest.mark.parametrize("decimal", ["auto", "comma"])
@pytest.mark.parametrize("kind", SAVE)
def test_three_decimals_are_not_thousands(tmp_path, kind, decimal):
    events = pd.DataFrame({"user_id": "u", "item_id": "a", "plays": [1.234, 2, 3]})
    tags = pd.DataFrame({"item_id": "a", "tag": ["x", "y"], "strength": [12.125, 3]})
    vectors = pd.DataFrame({"item_id": ["a", "b"], "v0": [1.125, 2], "v1": [-3.375, 1]})
    for name, frame in {"events": events, "item_tags": tags, "item_vectors": vectors}.items():
        SAVE[kind](frame, tmp_path / f"{name}.{kind}")
    query = """SELECT
        (SELECT list(plays ORDER BY position) FROM staged_events),
        (SELECT max(strength) FROM staged_item_tags),
        (SELECT vector FROM staged_item_vectors WHERE item_id = 'a')"""
    found = staged([tmp_path], query, f"reading.decimal={decimal}")
    assert found == [([2, 3], 12.125, [1.125, -3.375])]


def test_a_column_of_lists_keeps_its_rows_apart(tmp_path):
    lists = [[1.125, 2.0], None, [3.0, 4.5]]
    pd.DataFrame({"item_id": [*"abc"], "vector": lists}).to_parquet(tmp_path / "vectors.parquet")
    (tmp_path / "events.csv").write_text("user_id,item_id\nu,a\n")
    query = "SELECT item_id, vector FROM staged_item_vectors ORDER BY 1"
    assert staged([tmp_path], query, "reading.decimal=comma") == [("a", lists[0]), ("c", lists[2])]
