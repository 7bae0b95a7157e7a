"""The quick ways through the cell rules give what the rules give for each cell as text."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from earspan.settings import Reading
from earspan.settings.erased import Erased
from earspan.sources import reader
from earspan.sources.cleaning import Cleaner
from earspan.sources.staged_file import write_cleaned
from earspan.sources.tables.texts import as_texts

# The hours that Paris skips and repeats, and midnight in UTC and in Paris.
SECONDS = [1711852200, 1729996200, 1704067200, 1704063600]
TIMES = {
    "no zone": ["2024-03-31 02:30:00", "2024-10-27T02:30:00.25", "2024-01-01 00:00:00", None],
    "offsets": ["2024-03-31T02:30:00Z", "2024-01-01 00:00:00+01:00", "2024-01-01 00:00:00-0500"],
    "no minutes": ["2024-03-31T02:30:00Z", "2024-01-01 10+01:00"],
    "a placeholder": ["2024-01-01 10:00:00", "1970-01-01 10:00:00"],
    "seconds": SECONDS,
    "seconds as text": ["", *map(str, SECONDS)],
    "a gap": ["", "2024-01-01 10:00:00"],
    "milliseconds": [second * 1000 + 1 for second in SECONDS],
    "mixed units": [SECONDS[0], SECONDS[0] * 1000, 0],
    "days as digits": [20240321, 20240322],
    "timestamps": pa.array([*SECONDS, None], pa.timestamp("s")),
    "instants": pa.array([s * 10**9 + 1999 for s in SECONDS], pa.timestamp("ns", "Asia/Kolkata")),
    "the epoch": pa.array([0, *SECONDS], pa.timestamp("s", "UTC")),
}


def events(count, **cells):
    shared = {"file": "f", "user_id": "u", "item_id": "a", "problem": pa.scalar(None, pa.string())}
    columns = {name: pa.repeat(value, count) for name, value in shared.items()}
    return pa.table({"row_number": range(count)} | columns | cells)


def cleaned(batch, zone="UTC"):
    return Cleaner("events", Reading(timezone=zone)).clean(batch).to_pylist()


@pytest.mark.parametrize("zone", ["UTC", "Europe/Paris"])
@pytest.mark.parametrize("times", TIMES.values(), ids=TIMES)
def test_a_column_of_times_reads_as_its_texts_do(times, zone):
    batch = events(len(times), played_at=times)
    # One cell that is no time sends the whole column through the rules for text.
    as_text = pa.concat_tables([as_texts(batch), events(1, played_at=["soon"])])
    assert cleaned(batch, zone) == cleaned(as_text, zone)[:-1]


def test_rows_read_together_as_each_does_alone():
    choices = {
        "item_id": ["a", " a", None],
        "artist": ["Low", "LOW", None],
        "title": ["Words", ""],
        "plays": [2, -1],
    }
    columns = dict(
        zip(choices, map(list, zip(*product(*choices.values()), strict=True)), strict=True)
    )
    batch = events(36, **columns, skipped=[True, False, None] * 12)
    assert cleaned(batch) == [cleaned(as_texts(batch.slice(row, 1)))[0] for row in range(36)]


def test_cleaners_on_threads_keep_their_own_zone_and_decimal_mark():
    def read(case):
        zone, plays = case
        (row,) = cleaned(events(1, played_at=["1 Jul 2024 12:00"], plays=[plays]), zone)
        return row["played_at"].hour, row["plays"]

    cases = [("UTC", "1,200.0"), ("Europe/Paris", "1.300,0")] * 4
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(read, cases)) == [(12, 1200), (10, 1300)] * 4


def test_no_dictionary_keeps_an_erased_listener(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "ROWS_PER_GROUP", 2)
    erased = Erased(salt="s", users=(hashlib.sha256(b"s:gone").hexdigest(),))
    cleaner = Cleaner("events", Reading(timezone="UTC"), erased=erased)
    batch = events(2, user_id=["gone", "u"], item_id=["secret", "a"])
    assert write_cleaned(iter([batch] * 3), cleaner, tmp_path / "p", lambda rows: None) == 6
    stored = pq.ParquetFile(tmp_path / "p", read_dictionary=["user_id", "item_id"])
    assert stored.num_row_groups == 3
    rows = stored.read_row_group(2)
    assert rows["user_id"].chunk(0).dictionary.to_pylist() == ["u"]
    assert rows["item_id"].chunk(0).dictionary.to_pylist() == ["a"]
