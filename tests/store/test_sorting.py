"""The order of stored events, against Python's own sort."""

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from earspan.measures.arrays import sorting_order
from earspan.store import sorting
from earspan.store.workers import Workers

ANY = st.integers(-(2**63), 2**63 - 1)


@given(st.lists(st.tuples(st.integers(-1, 2), ANY | st.integers(0, 1), ANY | st.just(0))))
def test_the_order_is_that_of_a_stable_sort_whatever_the_range(rows):
    columns = np.array(rows, np.int64).reshape(-1, 3).T
    assert sorting_order(*columns).tolist() == sorted(range(len(rows)), key=rows.__getitem__)


def test_events_come_out_in_order_however_they_are_batched(tmp_path, monkeypatch):
    monkeypatch.setattr(sorting, "ROWS_AT_A_TIME", 50)
    rng, names, users = np.random.default_rng(0), ("month", *sorting.IN_A_MONTH), 3000
    rows = [dict(zip(names, own, strict=True)) for own in rng.integers(3, size=(1000, 7)).tolist()]
    for place, row in enumerate(rows):
        row["user_index"] = int(rng.choice([0, 1, rng.integers(users), users - 1]))
        # The first batches have no times at all, and the others have some.
        if place < 200 or not place % 7:
            row |= dict.fromkeys(("month", "played_at", "ms_played"))
        row["place"] = place
    batches = pa.Table.from_pylist(rows).to_batches(100)
    filed = [*sorting.filed(batches, users, tmp_path)]
    stretches = [*sorting.in_order(filed, Workers(2, "", tmp_path))]
    assert len(stretches) > 5
    expected = sorted(rows, key=lambda row: [-1 if own is None else own for own in row.values()])
    assert [n for own in stretches for n in own["place"].to_pylist()] == [
        row["place"] for row in expected
    ]
