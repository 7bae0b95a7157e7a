"""The last asset, which hands the tables to their users."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import dagster as dg

from earspan.assets import checks, partition_events
from earspan.assets.core.asset import Asset
from earspan.assets.location import WAREHOUSE, Location
from earspan.assets.registry import ASSETS, TABLES
from earspan.fingerprint import fingerprint
from earspan.quality import results

CHECKS = {
    "published": "warehouse.duckdb has every table that was built",
    "up_to_date": "no published table is behind its inputs",
}
NAMES_SHOWN = 12


def warehouse(location: Location) -> dg.AssetsDefinition:
    key = location.key(WAREHOUSE)

    @dg.multi_asset(
        name=location.name(WAREHOUSE),
        specs=[
            dg.AssetSpec(
                key,
                deps=[*map(location.key, TABLES)],
                description="warehouse.duckdb and the report, replaced in one step.",
                group_name="publish",
                code_version="1",
                kinds={"duckdb"},
                skippable=True,
            )
        ],
        check_specs=[
            dg.AssetCheckSpec(name, asset=key, description=CHECKS[name]) for name in CHECKS
        ],
        can_subset=True,
        required_resource_keys={location.name("earspan")},
    )
    def publish(context: dg.AssetExecutionContext) -> Iterator[Any]:
        yield from location.run_of(context).explained(published(context, location))

    return publish


def published(context: dg.AssetExecutionContext, location: Location) -> Iterator[Any]:
    """Publish, and give the events that say so."""
    run, key = location.run_of(context), location.key(WAREHOUSE)
    run.publish()
    build = run.build
    # As the data are now, which may be more than the loaded definitions know.
    now = replace(location, partitions=run.partitions)
    told = set()
    for event in partition_events.unreported(build, context.instance, now):
        told.add(event.asset_key.path[-1])
        yield event
    # Dagster hides a check's result from an earlier run than the asset's latest event.
    hidden = results.stored(build.db, [TABLES[name] for name in told - run.attempted])
    yield from checks.evaluations(hidden, location)
    version = fingerprint(build.digests(*TABLES))
    metadata = {"path": dg.MetadataValue.path(build.project.warehouse)}
    if key in context.selected_asset_keys:
        yield dg.MaterializeResult(
            asset_key=key, metadata=metadata, data_version=dg.DataVersion(version)
        )
    else:
        tags = partition_events.provenance(context.instance, "1", [*map(location.key, TABLES)])
        tags[partition_events.DATA_VERSION] = version
        yield dg.AssetMaterialization(key, metadata=metadata, tags=tags)
    behind = [name for name, row in build.status.items() if not row.is_current]
    found = [_check(key, "published", ()), _check(key, "up_to_date", behind)]
    yield from checks.reported(context, found)
    run.publish_report()  # last, so that Dagster hears of the tables even if it fails


def report_unpublished(instance: dg.DagsterInstance, run_id: str) -> None:
    """For a run that has ended, however it did: what it built since it last published."""
    by_warehouse: dict[dg.AssetKey, dict[dg.AssetKey, bool]] = {}
    for event in instance.all_logs(run_id, dg.DagsterEventType.ASSET_MATERIALIZATION):
        made = event.asset_materialization
        assert made
        *prefix, name = made.asset_key.path
        if name == WAREHOUSE:
            by_warehouse.pop(made.asset_key, None)
        elif name in TABLES and "rebuilt" in made.metadata:
            tables = by_warehouse.setdefault(dg.AssetKey([*prefix, WAREHOUSE]), {})
            is_rebuilt = bool(made.metadata["rebuilt"].value)
            tables[made.asset_key] = is_rebuilt or tables.get(made.asset_key, False)
    for key, tables in by_warehouse.items():
        for table in tables:
            for again in partition_events.unpublished(instance, table, run_id):
                instance.report_runless_asset_event(again)
        if rebuilt := [table.path[-1] for table in tables if tables[table]]:
            instance.report_runless_asset_event(_check(key, "published", rebuilt))


def _check(key: dg.AssetKey, name: str, tables: Collection[str]) -> dg.AssetCheckEvaluation:
    """It passes if no table is at fault."""
    fault = {"published": "built but not published", "up_to_date": "behind (see table_status)"}[
        name
    ]
    some = ", ".join(sorted(tables)[:NAMES_SHOWN]) + ", ..." * (len(tables) > NAMES_SHOWN)
    return dg.AssetCheckEvaluation(
        key,
        name,
        passed=not tables,
        severity=dg.AssetCheckSeverity.WARN,
        description=f"{len(tables)} tables are {fault}: {some}" if tables else None,
    )


def falls_to(asset: Asset, context: dg.AssetExecutionContext, location: Location) -> bool:
    """Whether this asset must publish: `warehouse` was not launched, nor anything that reads it."""
    backfill_id = context.run.tags.get("dagster/backfill")
    backfill = context.instance.get_backfill(backfill_id) if backfill_id else None
    keys = (
        backfill and backfill.asset_selection
    ) or context.job_def.asset_layer.selected_asset_keys
    steps = None if backfill else context.run.step_keys_to_execute

    def is_launched(*names: str) -> bool:
        in_plan = not steps or location.name(names[0]) in {step.split(".")[-1] for step in steps}
        return in_plan and any(location.key(name) in keys for name in names)

    readers = (other for other in ASSETS if {*other.upstream} & {*asset.names})
    return not is_launched(WAREHOUSE) and not any(is_launched(*other.names) for other in readers)
