"""One count per rule, taken in SQL over every row."""

from collections.abc import Mapping
from dataclasses import dataclass

from earspan.quality.rules import rules_of
from earspan.sql.files import given
from earspan.sql.schema import EveryRow, NoRows, Rule, Table, Within
from earspan.store.database import Connection, one_row, scalar

OFFENDERS_KEPT = 20


@dataclass(frozen=True)
class Observation:
    rule: Rule
    value: int | None
    low: int | None = 0
    high: int | None = 0
    note: str | None = None

    def in_words(self) -> str:
        if not isinstance(self.rule, Within):
            return f"{self.value:,} offending row{'' if self.value == 1 else 's'}"
        if self.high is None:
            expected = f"at least {self.low:,}"
        else:
            expected = f"{'' if self.low == self.high else 'at most '}{self.high:,}"
        found = "nothing" if self.value is None else f"{self.value:,}"
        return f"found {found}, expected {expected}"


def profile(db: Connection, table: Table, rows: Mapping[str, str]) -> list[Observation]:
    """`rows` has a query for `events`, and for any table of which only some rows count."""
    rules = rules_of(table)
    row_rules = [rule for rule in rules if isinstance(rule, EveryRow)]
    counts = ", ".join(f"count(*) FILTER (NOT ({rule.condition}))" for rule in row_rules)
    row_count, *found = one_row(db, given(f"SELECT count(*), {counts} FROM {table.name}", **rows))
    one_scan = dict(zip(row_rules, found, strict=True))

    def observe(rule: Rule) -> Observation:
        match rule:
            case EveryRow():
                return Observation(rule, one_scan[rule])
            case NoRows() if not row_count and rule not in table.rules:  # a key or a reference
                return Observation(rule, 0)
            case NoRows():
                return Observation(
                    rule, scalar(db, f"SELECT count(*) FROM ({given(rule.offenders, **rows)})")
                )
            case Within():
                *numbers, note = one_row(db, given(rule.query, **rows))
                value, low, high = (None if number is None else int(number) for number in numbers)
                return Observation(rule, value, low, high, note)

    return [observe(rule) for rule in rules]


def offenders(db: Connection, table: Table, rule: Rule, rows: Mapping[str, str]) -> list[str]:
    """Some of the rows that break a rule, as JSON."""
    if isinstance(rule, EveryRow):
        query: str | None = f"FROM {table.name} WHERE NOT ({rule.condition})"
    else:
        query = rule.offenders
    if query is None:
        return []
    some = f"SELECT to_json(offender) FROM ({query}) AS offender LIMIT {OFFENDERS_KEPT}"
    return [row for (row,) in db.execute(given(some, **rows)).fetchall()]
