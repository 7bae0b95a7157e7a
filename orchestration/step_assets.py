"""A step as Dagster assets: one per table, each with its checks."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from earspan.assets import status
from earspan.assets.recipes import code_version
from earspan.assets.step import Step, Window
from earspan.errors import EarspanError
from earspan.orchestration import metadata
from earspan.orchestration.failures import explained, is_interrupt
from earspan.orchestration.loaded_partitions import CODE_VERSION, changed_partitions
from earspan.orchestration.partitions import Partitions
from earspan.orchestration.session import Session
from earspan.quality.gate import Result
from earspan.quality.rules import is_blocking, rules_of
from earspan.sources.paths import without_account_names
from earspan.sql.schema import Rule, Table

# Each check costs a run three events in Dagster's log, so these kinds of rule share one.
ROW_RULES = {"keys", "nulls", "bounds", "orders", "orphans"}


def step_asset(
    step: Step,
    group: str,
    partitions: Partitions | None,
    simulated: bool,
    version: str,
    prefix: tuple[str, ...] = (),
) -> dg.AssetsDefinition:
    partitions = partitions if step.is_whole else None
    specs = [
        dg.AssetSpec(
            [*prefix, table.name],
            deps=[dg.AssetKey([*prefix, name]) for name in step.upstream],
            description=table.comment(simulated),
            group_name=group,
            code_version=version,
            kinds={"duckdb"},
            metadata={"dagster/column_schema": metadata.schema(table)},
            partitions_def=partitions.definition() if partitions else None,
            skippable=True,
        )
        for table in step.tables
    ]

    @dg.multi_asset(
        name=step.name,
        specs=specs,
        check_specs=[spec for table in step.tables for spec in _check_specs(table, prefix)],
        can_subset=True,
        required_resource_keys={"session"},
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def asset(context: dg.AssetExecutionContext) -> Iterator[Any]:
        session: Session = context.resources.session
        try:
            yield from _execute(step, context, session, _window(context, partitions))
        except Exception as cause:
            if is_interrupt(cause):
                raise dg.DagsterExecutionInterruptedError from None
            if (error := explained(cause)) is None:
                raise
            session.observer.failed(error)
            raise dg.Failure(without_account_names(str(error)), allow_retries=False) from None

    return asset


def _has_dates(context: dg.AssetExecutionContext) -> bool:
    return bool(context.has_partition_key or context.has_partition_key_range)


def _window(context: dg.AssetExecutionContext, partitions: Partitions | None) -> Window:
    if partitions and _has_dates(context):
        return partitions.window(*context.partition_key_range)
    return Window()


def _execute(
    step: Step, context: dg.AssetExecutionContext, session: Session, window: Window
) -> Iterator[Any]:
    keys = {key.path[-1]: key for key in context.selected_asset_keys}
    tables = [table for table in step.tables if table.name in keys]
    outcome = session.run(step, window) if tables else session.recall(step)
    checks = {key: _check_result(key, outcome.results) for key in context.selected_asset_check_keys}
    if outcome.failures:
        yield from checks.values()
        broken = (f"- {r.table_name}, rule '{r.rule}': {r.message}" for r in outcome.failures)
        raise EarspanError(
            "\n".join([f"{step.name} failed its checks, and was left as it was.", *broken])
            + "\nThe tables check_results and check_failures have the details."
        )
    # Before Dagster hears of success, so that a green run is always a published one.
    session.finish(step, context)
    built = status.read(session.build.db)
    for table in tables:
        # A step's first run shows what it uses, which the loaded definitions could not know.
        version = code_version(step, session.build.settings, built[table.name].uses)
        if step.is_whole and not _has_dates(context) and (partitions := session.partitions()):
            db, key = session.build.db, keys[table.name]
            for changed in changed_partitions(
                context.instance, db, table, partitions, version, key
            ):
                context.log_event(changed)
        figures = metadata.figures(session.build, table) | {"rebuilt": outcome.rebuilt}
        yield dg.MaterializeResult(
            asset_key=keys[table.name],
            metadata=figures,
            data_version=dg.DataVersion(built[table.name].digest),
            tags={CODE_VERSION: version},
        )
    yield from checks.values()


def _check_name(kind: str) -> str:
    return "valid_rows" if kind in ROW_RULES else kind


def _check_specs(table: Table, prefix: tuple[str, ...]) -> Iterator[dg.AssetCheckSpec]:
    by_check: dict[str, list[Rule]] = {}
    for rule in rules_of(table):
        by_check.setdefault(_check_name(rule.check), []).append(rule)
    for name, rules in by_check.items():
        yield dg.AssetCheckSpec(
            name,
            asset=[*prefix, table.name],
            description="; ".join(rule.name for rule in rules),
            blocking=any(map(is_blocking, rules)),
        )


def _check_result(key: dg.AssetCheckKey, results: Sequence[Result]) -> dg.AssetCheckResult:
    name = (key.asset_key.path[-1], key.name)
    own = [
        result for result in results if (result.table_name, _check_name(result.check_name)) == name
    ]
    failed = [result for result in own if not result.passed]
    blocking = any(result.blocking for result in own)
    return dg.AssetCheckResult(
        asset_key=key.asset_key,
        check_name=key.name,
        passed=bool(own) and not failed,
        severity=dg.AssetCheckSeverity.ERROR if blocking else dg.AssetCheckSeverity.WARN,
        description=" ".join(f"{result.rule}: {result.message}" for result in failed) or None,
        metadata={result.rule: result.message for result in own},
    )
