"""The SQL rules: one count for each, taken over every row."""

from collections.abc import Mapping

from earspan.quality.results import OFFENDERS_KEPT, Result, offending
from earspan.quality.rules import is_blocking, rules_of
from earspan.sql.files import given
from earspan.sql.schema import EveryRow, NoRows, Rule, Table, Within
from earspan.store.database import Connection, one_row, scalar


def check(db: Connection, table: Table, rows: Mapping[str, str]) -> list[Result]:
    """`rows` has a query for `events`, and for any table of which only some rows count."""
    rules = rules_of(table)
    has_rows = scalar(db, given(f"SELECT EXISTS (FROM {table.name})", **rows))
    one_scan = dict.fromkeys((rule for rule in rules if isinstance(rule, EveryRow)), 0)
    if has_rows and one_scan:
        counts = ", ".join(f"count(*) FILTER (NOT ({rule.condition}))" for rule in one_scan)
        found = one_row(db, given(f"SELECT {counts} FROM {table.name}", **rows))
        one_scan = dict(zip(one_scan, found, strict=True))

    def judge(rule: Rule) -> tuple[bool, int | None, str]:
        match rule:
            case Within():
                return _within(rule, *one_row(db, given(rule.query, **rows)))
            case EveryRow():
                count = one_scan[rule]
            case NoRows() if not has_rows and rule not in table.rules:  # a key or a reference
                count = 0
            case NoRows():
                count = scalar(db, f"SELECT count(*) FROM ({given(rule.offenders, **rows)})")
        return not count, count, f"{offending(count)}."

    def result(rule: Rule) -> Result:
        passed, observed, message = judge(rule)
        named = table.name, rule.check, rule.name
        offenders = () if passed else _offenders(db, table, rule, rows)
        return Result(*named, passed, is_blocking(rule), observed, message, offenders=offenders)

    return [*map(result, rules)]


def _within(rule: Within, *row: float | str | None) -> tuple[bool, int | None, str]:
    """A count that is NULL fails, so that no rule can pass unmeasured."""
    value, low, high = (None if number is None else int(number) for number in row[:3])
    passed = value is not None and (low or 0) <= value and (high is None or value <= high)
    expected = f"at least {low:,}" if high is None else f"{'at most ' * (low != high)}{high:,}"
    found = f"found {'nothing' if value is None else f'{value:,}'}, expected {expected}."
    if passed:
        return True, value, found
    return False, value, f"{rule.warning or found} {row[3] or ''}".strip()


def _offenders(db: Connection, table: Table, rule: Rule, rows: Mapping[str, str]) -> list[str]:
    """Some of the rows that break a rule, as JSON."""
    if isinstance(rule, EveryRow):
        query: str | None = f"FROM {table.name} WHERE NOT ({rule.condition})"
    else:
        query = rule.offenders
    if query is None:
        return []
    some = f"SELECT to_json(offender) FROM ({query}) AS offender LIMIT {OFFENDERS_KEPT}"
    return [row for (row,) in db.execute(given(some, **rows)).fetchall()]
