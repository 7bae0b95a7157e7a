"""Every rule that a table's declaration implies."""

from collections.abc import Iterator

from earspan.sql.schema import Column, EveryRow, NoRows, Rule, Table, Within, descending
from earspan.store.database import identifier, literal


def rules_of(table: Table) -> list[Rule]:
    rules: list[Rule] = []
    if table.key:
        key = ", ".join(map(identifier, table.key))
        # Hashes first, which take a fraction of the memory of the keys.
        suspects = f"SELECT hash({key}) FROM {table.name} GROUP BY 1 HAVING count(*) > 1"
        repeated = (
            f"SELECT {key}, count(*) FROM {table.name} WHERE hash({key}) IN ({suspects}) "
            f"GROUP BY {key} HAVING count(*) > 1"
        )
        rules.append(NoRows("keys", f"({', '.join(table.key)}) is unique", repeated))
    for column in table.columns:
        rules += _column_rules(column)
    names = [column.name for column in table.columns]
    for name in (name for name in names if f"{name}_low" in names):
        ends = f"{name}_high", name, f"{name}_low"
        rules.append(descending("bounds", *ends, name=f"{name} is inside its interval"))
    for name, parent in table.references.items():
        # Without DISTINCT, the join may hold every row of the parent in memory.
        ids = f"earspan_store.{name.removesuffix('_id')}s" if parent == "interactions" else parent
        known = f"SELECT DISTINCT {identifier(name)} FROM {ids}"
        orphans = f"FROM {table.name} ANTI JOIN ({known}) USING ({identifier(name)})"
        rules.append(NoRows("orphans", f"every {name} is in {parent}", orphans))
    return [*rules, *table.rules]


def is_blocking(rule: Rule) -> bool:
    return not isinstance(rule, Within) or not rule.warning


def _column_rules(column: Column) -> Iterator[EveryRow]:
    name, value = column.name, identifier(column.name)
    if not column.nullable:
        yield EveryRow("nulls", f"{name} is not NULL", f"{value} IS NOT NULL")
    limits = {"finite": f"isfinite({value})"} if column.type == "DOUBLE" else {}
    if column.low is not None:
        limits[f"at least {column.low}"] = f"{value} >= {column.low}"
    if column.high is not None:
        limits[f"at most {column.high}"] = f"{value} <= {column.high}"
    if column.allowed:
        choices = ", ".join(map(literal, column.allowed))
        limits[f"one of {', '.join(column.allowed)}"] = f"{value} IN ({choices})"
    if limits:
        yield EveryRow("bounds", f"{name} is {' and '.join(limits)}", " AND ".join(limits.values()))
