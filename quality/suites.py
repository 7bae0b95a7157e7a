"""Great Expectations suites: ours, from the declarations, and the user's, from their files."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from earspan.errors import EarspanError, did_you_mean
from earspan.fingerprint import fingerprint
from earspan.project import Project
from earspan.quality import helper
from earspan.quality.rules import rules_of
from earspan.sql.schema import EveryRow, Table

# Their names as checks.
OURS, USERS = "great_expectations", "user_suite"
# The tables that one stage hands to the next.
BOUNDARIES = (
    *("interactions", "item_tags", "item_embeddings", "user_diversity", "tag_diversity"),
    *("user_channel_diversity", "channel_gap", "stability"),
)
NEEDS_SQL = ("like_pattern", "unexpected_rows", "query_results", "other_table")
NEEDS_AN_ORDER = ("to_be_increasing", "to_be_decreasing")


@dataclass(frozen=True)
class Expectation:
    # As the library's JSON has it.
    written: dict[str, Any]
    rule: str
    blocking: bool = True
    by_row: bool = False

    @property
    def type(self) -> str:
        return str(self.written["type"])

    @property
    def kwargs(self) -> dict[str, Any]:
        return dict(self.written["kwargs"])


@dataclass(frozen=True)
class Suite:
    name: str
    check_name: str
    expectations: tuple[Expectation, ...]

    @property
    def digest(self) -> str:
        return fingerprint([own.written for own in self.expectations])

    def as_json(self) -> str:
        written = [own.written for own in self.expectations]
        return json.dumps({"name": self.name, "expectations": written}, indent=2) + "\n"


def suites_of(project: Project, table: Table) -> list[Suite]:
    file = project.suite_file(table.name)
    found = [our_suite(table)] if table.name in BOUNDARIES else []
    return [*found, _users_suite(file, table)] if file.exists() else found


def our_suite(table: Table) -> Suite:
    written = [{"type": kind, "kwargs": kwargs} for kind, kwargs in _declared(table)]
    expectations = (Expectation(own, _rule(own)) for own in written)
    return Suite(f"earspan.{table.name}", OURS, tuple(expectations))


def read_users_suites(project: Project, tables: Collection[Table]) -> None:
    """So that a mistake in one shows before the long work. No file is passed over in silence."""
    by_file = {project.suite_file(table.name): table for table in tables}
    for file in project.suite_files():
        if file not in by_file:
            remedy = did_you_mean(file.name, (own.name for own in by_file), "Name it TABLE.json.")
            raise EarspanError(f"expectations/{file.name} is named after no table. {remedy}")
        _users_suite(file, by_file[file])


def columns_of(kwargs: dict[str, Any]) -> list[str]:
    single = (kwargs[key] for key in ("column", "column_A", "column_B") if key in kwargs)
    return [*single, *(kwargs.get("column_list") or ())]


def _declared(table: Table) -> Iterator[tuple[str, dict[str, Any]]]:
    names = [column.name for column in table.columns]
    yield "expect_table_columns_to_match_ordered_list", {"column_list": names}
    if len(table.key) == 1:
        yield "expect_column_values_to_be_unique", {"column": table.key[0]}
    elif table.key:
        yield "expect_compound_columns_to_be_unique", {"column_list": [*table.key]}
    for column in table.columns:
        own: dict[str, Any] = {"column": column.name}
        if not column.nullable:
            yield "expect_column_values_to_not_be_null", own
        ends = {"min_value": column.low, "max_value": column.high}
        if bounds := {key: end for key, end in ends.items() if end is not None}:
            yield "expect_column_values_to_be_between", own | bounds
        if column.allowed:
            yield "expect_column_values_to_be_in_set", own | {"value_set": [*column.allowed]}
    pairs = (pair for rule in rules_of(table) if isinstance(rule, EveryRow) for pair in rule.pairs)
    for larger, smaller in pairs:
        own = {"column_A": larger, "column_B": smaller, "or_equal": True}
        own["ignore_row_if"] = "either_value_is_missing"
        yield "expect_column_pair_values_a_to_be_greater_than_b", own


def _rule(written: dict[str, Any]) -> str:
    """Without its values, which in a user's suite may be the ids of listeners."""
    columns = "" if "_table_" in written["type"] else ", ".join(columns_of(written["kwargs"]))
    return f"{written['type']}({columns})"


def _users_suite(file: Path, table: Table) -> Suite:
    name = f"expectations/{file.name}"
    try:
        written = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise EarspanError(f"{name} cannot be read as JSON: {error}.") from None
    listed = written.get("expectations") if isinstance(written, dict) else None
    if not listed or not isinstance(listed, list):
        raise EarspanError(
            f'{name} has no list of "expectations". `earspan expectations` writes an example.'
        )
    expectations = []
    for place, (own, found) in enumerate(zip(listed, _described(json.dumps(listed)), strict=True)):
        where = f"{name} #{place + 1}"
        if not isinstance(own, dict) or not {"type", "kwargs"} <= own.keys():
            raise EarspanError(f'{where} needs "type" and "kwargs", as in Great Expectations 1.')
        if "error" in found:
            raise EarspanError(f"{where} is not a valid expectation: {found['error']}")
        if why := _why_unusable(own, table):
            raise EarspanError(f"{where}: {why}")
        blocking = found["severity"] == "critical"
        expectations.append(Expectation(own, f"{where}: {_rule(own)}", blocking, found["by_row"]))
    return Suite(name, USERS, tuple(expectations))


@cache
def _described(expectations: str) -> list[dict[str, Any]]:
    return list(helper.call("describe", json.loads(expectations)))


def _why_unusable(written: dict[str, Any], table: Table) -> str | None:
    kind, names = written["type"], [column.name for column in table.columns]
    if any(words in kind for words in NEEDS_SQL):
        return f"{kind} needs a SQL data source, and Earspan gives the library data frames."
    if kind.endswith(NEEDS_AN_ORDER):
        return f"{kind} needs the rows in an order, and a table's rows have none."
    is_of_schema = "_table_" in kind or kind == "expect_column_to_exist"
    if unknown := [own for own in columns_of(written["kwargs"]) if own not in names]:
        remedy = did_you_mean(unknown[0], names, f"It has {', '.join(names)}.")
        return None if is_of_schema else f"{table.name} has no column {unknown[0]}. {remedy}"
    return None
