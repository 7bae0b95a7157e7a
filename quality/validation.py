"""Giving a suite the rows of a table, a bounded number at a time, and adding up what it finds."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from earspan.errors import EarspanError
from earspan.quality import helper
from earspan.quality.results import OFFENDERS_KEPT, Result, offending
from earspan.quality.suites import Expectation, Suite, columns_of
from earspan.settings import Settings
from earspan.sql.schema import Table
from earspan.store.database import Connection, identifier, scalar
from earspan.store.memory import in_bytes

SAMPLE_ROWS, BATCH_ROWS = 20_000, 250_000
UNIQUE = ("expect_column_values_to_be_unique", "expect_compound_columns_to_be_unique")
# These judge each row, but against all the others.
RELATIVE = ("z_scores_to_be_less_than", "to_not_be_outliers")
OF_SCHEMA = ("expect_table_column", "expect_column_to_exist", "expect_column_type")
# For a large table: few rows that have the same statistic as all of them.
SHORTENED = {
    **{f"expect_column_{f}_to_be_between": f"{f}({{}})" for f in ("min", "max", "sum", "mean")},
    "expect_column_median_to_be_between": "median({})",
    "expect_column_unique_value_count_to_be_between": "DISTINCT {}",
    **{
        f"expect_column_distinct_values_to_{relation}_set": "DISTINCT {}"
        for relation in ("be_in", "contain", "equal")
    },
}
# Of a cell in a data frame, with the library's copies.
BYTES_PER_NUMBER, BYTES_PER_TEXT = 32, 200
LARGEST_SHARE_OF_MEMORY = 0.3


@dataclass
class _Tally:
    """What one expectation has found so far."""

    expectation: Expectation
    rows: int = 0
    judged: int = 0
    unexpected: int = 0
    failed: bool = False
    offenders: list[object] = field(default_factory=list)
    observed: object = None

    def add(self, found: dict[str, Any], batch: pa.Table) -> None:
        if found["error"]:
            message = f"Great Expectations could not run {self.expectation.rule}."
            raise EarspanError(message, private=found["error"])
        self.rows += len(batch)
        if {"element_count", "unexpected_count"} <= found.keys():
            self.judged += found["element_count"] - (found.get("missing_count") or 0)
            self.unexpected += found["unexpected_count"]
            places = pa.array(found.get("partial_unexpected_index_list") or [], pa.int64())
            self.offenders += batch.take(places[: OFFENDERS_KEPT - len(self.offenders)]).to_pylist()
        elif not found["success"]:
            self.failed, self.observed = True, found.get("observed_value")
            shown = found.get("partial_unexpected_list") or self.observed
            self.offenders = [{"found": shown[:OFFENDERS_KEPT] if type(shown) is list else shown}]

    def result(self, table: Table, suite: Suite, scope: str) -> Result:
        own, mostly = self.expectation, self.expectation.kwargs.get("mostly", 1)
        too_many = self.unexpected > 0 and (self.judged - self.unexpected) / self.judged < mostly
        passed = not (self.failed or too_many)
        counts = not self.failed and (self.unexpected > 0 or own.by_row)
        said = offending(self.unexpected) if counts else ("held" if passed else "did not hold")
        # Any other value may be a listener's id.
        if isinstance(self.observed, int | float):
            said += f", with a value of {self.observed:,.10g},"
        kept = [json.dumps(_plain(row), default=str) for row in self.offenders if not passed]
        return Result(
            *(table.name, suite.check_name, own.rule, passed, own.blocking),
            observed=self.unexpected if counts else None,
            message=f"{said} in {scope}.",
            suite_digest=suite.digest,
            offenders=kept,
        )


def on_a_sample(db: Connection, table: Table, suite: Suite, rows: str, seed: int) -> list[Result]:
    """All of `rows` if they are few. Rows with the same key are drawn together."""
    count = scalar(db, f"SELECT count(*) FROM ({rows})")
    if count > SAMPLE_ROWS:
        key = ", ".join(map(identifier, table.key)) or "*COLUMNS(*)"
        below = 2**64 * SAMPLE_ROWS // count
        rows = (
            f"FROM ({rows}) WHERE hash(hash({key}), {seed}) < {below}::UBIGINT LIMIT {BATCH_ROWS}"
        )
    batch = db.sql(rows).to_arrow_table()
    # An empty batch would pass all but the first, which is about the columns.
    tallies = [*map(_Tally, suite.expectations[: None if len(batch) else 1])]
    _judge(suite, tallies, batch)
    scope = _all(count) if count <= SAMPLE_ROWS else f"a sample of {len(batch):,} of {count:,} rows"
    return [own.result(table, suite, scope) for own in tallies]


def on_every_row(
    db: Connection, table: Table, suite: Suite, rows: str, settings: Settings
) -> list[Result]:
    """Expectations about single rows see `rows`. Those about many together see the whole table."""
    tallies, scopes = [*map(_Tally, suite.expectations)], {}
    if single := [own for own in tallies if _is_about_single_rows(own.expectation)]:
        for batch in _batches(db, rows):
            _judge(suite, single, batch, _columns_read(table, single))
        scopes = {id(own): own.rows for own in single}
    count = scalar(db, f"SELECT count(*) FROM main.{table.name}")
    for own in (own for own in tallies if id(own) not in scopes):
        for query in _queries(db, table, own, count, settings):
            _judge(suite, [own], db.sql(query).to_arrow_table())
    return [own.result(table, suite, _all(scopes.get(id(own), count))) for own in tallies]


def _is_about_single_rows(own: Expectation) -> bool:
    return own.by_row and not own.type.endswith((*UNIQUE, *RELATIVE))


def _batches(db: Connection, rows: str) -> Iterator[pa.Table]:
    """At least one."""
    reader = db.sql(rows).to_arrow_reader(BATCH_ROWS)
    batches = (pa.table(batch) for batch in reader)
    yield next(batches, reader.schema.empty_table())
    yield from batches


def _queries(
    db: Connection, table: Table, tally: _Tally, count: int, settings: Settings
) -> list[str]:
    """For the frames that together settle an expectation about many rows."""
    own, whole = tally.expectation, f"FROM main.{table.name}"
    if own.type.startswith(OF_SCHEMA):
        return [f"{whole} LIMIT 0"]
    if count <= BATCH_ROWS:
        return [whole]
    names = _columns_read(table, [tally])
    named = ", ".join(map(identifier, columns_of(own.kwargs)))
    chosen = ", ".join(map(identifier, dict.fromkeys([*names, *table.key * own.by_row])))
    queries = [f"SELECT {chosen or 'true'} {whole}"]
    if own.type in UNIQUE:  # equal values meet in one part
        parts = math.ceil(count / (4 * BATCH_ROWS))
        queries = [f"{queries[0]} WHERE hash({named}) % {parts} = {part}" for part in range(parts)]
        count //= parts
    elif own.type in SHORTENED and not own.kwargs.get("row_condition"):
        queries = [f"SELECT {SHORTENED[own.type].format(named)} AS {named} {whole}"]
        count = scalar(db, f"SELECT count(*) FROM ({queries[0]})")
    kinds = (column.type for column in table.columns if column.name in names)
    needed = count * sum(BYTES_PER_TEXT if k == "VARCHAR" else BYTES_PER_NUMBER for k in kinds)
    if needed > LARGEST_SHARE_OF_MEMORY * in_bytes(settings.memory_limit):
        raise EarspanError(
            f"{own.rule} needs {count:,} rows in memory at once. Raise the setting memory_limit, "
            "or take the expectation out."
        )
    return queries


def _columns_read(table: Table, tallies: Sequence[_Tally]) -> list[str]:
    """A `row_condition` names columns too, in any of several forms."""
    text = json.dumps([own.expectation.kwargs for own in tallies])
    return [column.name for column in table.columns if column.name in text]


def _judge(
    suite: Suite, tallies: Sequence[_Tally], batch: pa.Table, columns: list[str] | None = None
) -> None:
    written = [own.expectation.written for own in tallies]
    found = helper.call(
        "validate", suite.name, written, batch.select(columns) if columns else batch
    )
    for own, result in zip(tallies, found, strict=True):
        own.add(result, batch)


def _all(count: int) -> str:
    return f"all {count:,} rows" if count > 1 else ("no rows", "the one row")[count]


def _plain(value: object) -> object:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _plain(own) for key, own in value.items()}
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
