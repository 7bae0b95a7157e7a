"""The results of a table's rules and suites, as Dagster's checks."""

from collections.abc import Iterable, Iterator, Sequence

import dagster as dg

from earspan.assets.location import Location
from earspan.quality.results import Result
from earspan.quality.rules import is_blocking, rules_of
from earspan.quality.suites import BOUNDARIES, OURS, USERS
from earspan.sql.schema import Rule, Table

# Each check is an event in Dagster's log, so these kinds of rule share one.
ROW_RULES = {"keys", "nulls", "bounds", "orders", "orphans"}


def specs(table: Table, location: Location) -> Iterator[dg.AssetCheckSpec]:
    by_check: dict[str, list[Rule]] = {}
    for rule in rules_of(table):
        by_check.setdefault(_check_name(rule.check), []).append(rule)
    for name, rules in by_check.items():
        yield dg.AssetCheckSpec(
            name,
            asset=location.key(table.name),
            description="; ".join(rule.name for rule in rules),
            blocking=any(map(is_blocking, rules)),
        )
    suites = {OURS: f"earspan.{table.name}"} if table.name in BOUNDARIES else {}
    if location.project.suite_file(table.name).exists():
        suites[USERS] = f"expectations/{table.name}.json"
    for name, suite in suites.items():
        description = f"The Great Expectations suite {suite}."
        yield dg.AssetCheckSpec(name, asset=location.key(table.name), description=description)


def evaluations(results: Sequence[Result], location: Location) -> list[dg.AssetCheckEvaluation]:
    by_check: dict[tuple[str, str], list[Result]] = {}
    for result in results:
        by_check.setdefault((result.table_name, _check_name(result.check_name)), []).append(result)
    return [
        dg.AssetCheckEvaluation(
            location.key(table),
            name,
            passed=all(result.passed for result in own),
            severity=dg.AssetCheckSeverity["ERROR" if _is_grave(own) else "WARN"],
            description=" ".join(f"{r.rule}: {r.message}" for r in own if not r.passed) or None,
            metadata={result.rule: result.message for result in own},
        )
        for (table, name), own in by_check.items()
    ]


def reported(
    context: dg.AssetExecutionContext, found: Iterable[dg.AssetCheckEvaluation]
) -> Iterator[dg.AssetCheckResult | dg.AssetCheckEvaluation]:
    """Our jobs select no checks: after a failure, each one still planned would look failed."""
    for own in found:
        if own.asset_check_key not in context.selected_asset_check_keys:
            yield own
        else:
            yield dg.AssetCheckResult(
                asset_key=own.asset_key,
                check_name=own.check_name,
                passed=own.passed,
                severity=own.severity,
                description=own.description,
                metadata=own.metadata,
            )


def _is_grave(results: Sequence[Result]) -> bool:
    """By those that failed, if any did."""
    return any(own.blocking for own in [r for r in results if not r.passed] or results)


def _check_name(kind: str) -> str:
    return "valid_rows" if kind in ROW_RULES else kind
