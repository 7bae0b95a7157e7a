"""Each declared asset as a Dagster asset, with a key and checks for each of its tables."""

from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg

from earspan.assets import checks, ingest, metadata, partition_events, warehouse
from earspan.assets.core.asset import Asset
from earspan.assets.core.freshness import lacks_lists
from earspan.assets.core.runner import Outcome
from earspan.assets.location import ALL_PARTITIONS, Location, code_versions
from earspan.assets.partition_events import CODE_VERSION, DATA_VERSION
from earspan.assets.registry import GROUPS, TABLES
from earspan.errors import EarspanError
from earspan.quality import results
from earspan.store.spans import EVERYTHING
from earspan.store.status import Partition


def dagster_assets(location: Location) -> Iterator[dg.AssetsDefinition | dg.AssetSpec]:
    """Rankers that are off are only described, so that Materialize all passes them by."""
    versions = code_versions(location.project)
    for group, assets in GROUPS.items():
        for asset in assets:
            specs = _specs(asset, group, versions[asset.name], location)
            is_off = asset.optional and not location.rankers
            yield from specs if is_off else [_multi_asset(asset, specs, location)]
    if location.partitions:
        yield dg.AssetSpec(
            location.key(ALL_PARTITIONS),
            deps=[location.key("interactions")],
            description="All partitions of interactions together. It is not a table.",
            group_name="ingest",
        )
    yield warehouse.warehouse(location)


def _specs(asset: Asset, group: str, version: str, location: Location) -> list[dg.AssetSpec]:
    partitions = location.partitions if location.is_partitioned(asset) else None
    return [
        dg.AssetSpec(
            location.key(table.name),
            deps=[*map(location.key, location.depends_on(asset))],
            description=table.comment(location.project.settings.simulated),
            group_name=group,
            code_version=version,
            kinds={"duckdb"},
            metadata={"dagster/column_schema": metadata.schema(table)},
            partitions_def=partitions.definition() if partitions else None,
            skippable=True,
        )
        for table in asset.tables
    ]


def _multi_asset(
    asset: Asset, specs: list[dg.AssetSpec], location: Location
) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=location.name(asset.name),
        specs=specs,
        check_specs=[spec for table in asset.tables for spec in checks.specs(table, location)],
        can_subset=True,
        required_resource_keys={location.name("earspan")},
        backfill_policy=dg.BackfillPolicy.single_run(),
        op_tags={"dagster/priority": int(asset is ingest.items)},
    )
    def materialize(context: dg.AssetExecutionContext) -> Iterator[Any]:
        yield from location.run_of(context).explained(_step(asset, context, location))

    if location.is_partitioned(asset) and "interactions" in asset.reads:
        return _after_waiting(materialize, location.key("interactions"))
    return materialize


def _after_waiting(inner: dg.AssetsDefinition, events: dg.AssetKey) -> dg.AssetsDefinition:
    """The same asset, behind an op that takes its partitioned input.

    Dagster fails an op with such an input and partitioned outputs unless the run names partitions.
    The sensor's runs name none, since only the files can tell which are affected.
    """
    op, name = inner.op, inner.op.name
    (own,) = (name for name, key in inner.keys_by_input_name.items() if key == events)

    @dg.op(name=f"{name}_wait", ins={own: dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing))
    def wait() -> None: ...

    graph = dg.GraphDefinition(
        f"{name}_by_month",
        node_defs=[wait, op],
        dependencies={name: {own: dg.DependencyDefinition(wait.name)}},
        input_mappings=[
            given.mapping_to(wait.name if given.name == own else name, given.name)
            for given in op.input_defs
        ],
        output_mappings=[made.mapping_from(name, made.name) for made in op.output_defs],
    )
    return dg.AssetsDefinition(
        specs=[*inner.specs],
        node_def=graph,
        keys_by_input_name=inner.keys_by_input_name,
        keys_by_output_name=inner.keys_by_output_name,
        check_specs_by_output_name=inner.check_specs_by_output_name,
        can_subset=True,
        backfill_policy=inner.backfill_policy,
    )


def _step(asset: Asset, context: dg.AssetExecutionContext, location: Location) -> Iterator[Any]:
    if not context.selected_asset_keys:  # a table cannot have changed since it was checked
        yield from _standing_results(context, location, asset.names)
        return
    run = location.run_of(context)
    # Events may outlive their file, and then only `items` has their artists and titles.
    if asset is ingest.interactions and "items" not in run.attempted:
        yield from _materialize(ingest.items, context, location)
    if asset.name == "ranker_audit" and asset.may_read and run.trains_rankers_on_request:
        yield from _materialize(asset.may_read, context, location)
    yield from _materialize(asset, context, location)
    if warehouse.falls_to(asset, context, location):
        yield from warehouse.published(context, location)


def _materialize(
    asset: Asset, context: dg.AssetExecutionContext, location: Location
) -> Iterator[Any]:
    run, window = location.run_of(context), EVERYTHING
    has_range = location.is_partitioned(asset) and (
        context.has_partition_key or context.has_partition_key_range
    )
    if has_range and location.partitions:
        window = location.partitions.window(*context.partition_key_range)
    outcome = run.write(asset, window)
    found = checks.evaluations(outcome.results, location)
    if outcome.failures:
        yield from checks.reported(context, found)
        yield from _standing_results(context, location, TABLES.keys() - run.attempted)
        details = "The tables check_results and check_failures have the details."
        raise EarspanError(f"{outcome.why_failed(asset)}\n{details}")
    yield from _outputs(asset, outcome, context, location, has_range)
    yield from checks.reported(context, found)


def _outputs(
    asset: Asset,
    outcome: Outcome,
    context: dg.AssetExecutionContext,
    location: Location,
    has_range: bool,
) -> Iterator[dg.MaterializeResult[Any] | dg.AssetMaterialization]:
    run = location.run_of(context)
    build = run.build
    for table in asset.tables:
        key, digest = location.key(table.name), build.status[table.name].digest
        version = asset.data_version(build) if asset.data_version else digest
        figures: metadata.Metadata = {"rebuilt": outcome.rebuilt}
        if not (has_range and location.partitions):
            figures |= metadata.figures(build, table)
        elif key in context.selected_asset_keys:
            parts = partition_events.contents(build, table, run.partitions or location.partitions)
            for name in context.partition_keys:
                own = partition_events.described(parts.get(name, Partition()))
                context.add_asset_metadata(own, key, name)
        # The settings may have changed since the definitions were loaded.
        tags = {CODE_VERSION: run.code_versions[asset.name]}
        if lacks_lists(asset, build):  # Dagster marks nothing as behind for rankers that are off
            tags[CODE_VERSION] += "-without-lists"
        inputs = [*map(location.key, location.depends_on(asset))]
        if asset.may_read and run.trains_rankers_on_request:  # Dagster looked before they were
            tags = partition_events.provenance(context.instance, tags[CODE_VERSION], inputs)
        if key in context.selected_asset_keys:
            yield dg.MaterializeResult(
                asset_key=key, metadata=figures, data_version=dg.DataVersion(version), tags=tags
            )
        elif not location.is_partitioned(asset):  # it was written all the same
            tags = partition_events.provenance(context.instance, tags[CODE_VERSION], inputs)
            yield dg.AssetMaterialization(key, None, figures, tags=tags | {DATA_VERSION: version})
        if table.name == "interactions" and run.partitions:
            yield dg.AssetMaterialization(location.key(ALL_PARTITIONS), tags={DATA_VERSION: digest})


def _standing_results(
    context: dg.AssetExecutionContext, location: Location, names: Iterable[str]
) -> Iterator[Any]:
    """Of these tables as they stand, for the checks that the run has planned."""
    planned = context.job_def.asset_layer.asset_graph.asset_check_keys
    stored = results.stored(location.run_of(context).build.db, [TABLES[name] for name in names])
    found = (own for own in checks.evaluations(stored, location) if own.asset_check_key in planned)
    return checks.reported(context, found)
