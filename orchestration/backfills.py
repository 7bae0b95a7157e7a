"""Dagster splits a backfill into several runs. Only the last of them may publish."""

import dagster as dg
from dagster._core.execution.backfill import BulkActionStatus, PartitionBackfill

BACKFILL_TAG = "dagster/backfill"

# An asset's name and its partition, if it has any.
Piece = tuple[str, str | None]


def has_runs_to_come(context: dg.AssetExecutionContext) -> bool:
    """Whether this run's backfill has work that neither it nor an earlier run has done."""
    backfill_id = context.run.tags.get(BACKFILL_TAG)
    backfill = context.instance.get_backfill(backfill_id) if backfill_id else None
    if backfill is None:
        return False
    done = _materialized(context, backfill) | _pieces_of_this_run(context)
    return _has_work_left(context, backfill, done)


def another_is_midway(context: dg.AssetExecutionContext) -> bool:
    return any(
        backfill.backfill_id != context.run.tags.get(BACKFILL_TAG) and _is_midway(context, backfill)
        for backfill in context.instance.get_backfills(status=BulkActionStatus.REQUESTED)
    )


def _is_midway(context: dg.AssetExecutionContext, backfill: PartitionBackfill) -> bool:
    done = _materialized(context, backfill)
    return bool(done) and _has_work_left(context, backfill, done)


def _has_work_left(
    context: dg.AssetExecutionContext, backfill: PartitionBackfill, done: set[Piece]
) -> bool:
    if backfill.is_asset_backfill:
        target = backfill.get_asset_backfill_data(
            context.job_def.asset_layer.asset_graph
        ).target_subset
        return any(
            (piece.asset_key.to_user_string(), piece.partition_key) not in done
            for piece in target.iterate_asset_partitions()
            if _is_ours(context, piece.asset_key)
        )
    return not set(backfill.partition_names or ()) <= {partition for _, partition in done}


def _materialized(context: dg.AssetExecutionContext, backfill: PartitionBackfill) -> set[Piece]:
    """From events, not run statuses: a run gives up the lock before it is marked a success."""
    runs = context.instance.get_runs(dg.RunsFilter(tags={BACKFILL_TAG: backfill.backfill_id}))
    kind = dg.DagsterEventType.ASSET_MATERIALIZATION
    return {
        (record.asset_key.to_user_string(), record.partition_key)
        for run in runs
        for record in context.instance.get_records_for_run(run.run_id, of_type=kind).records
        if record.asset_key and _is_ours(context, record.asset_key)
    }


def _is_ours(context: dg.AssetExecutionContext, asset: dg.AssetKey) -> bool:
    """In a UI of several projects, each has its own prefix."""
    return all(asset.path[:-1] == own.path[:-1] for own in context.selected_asset_keys)


def _pieces_of_this_run(context: dg.AssetExecutionContext) -> set[Piece]:
    """The last step reports its assets only after publishing."""
    keys = context.partition_keys if context.assets_def.partitions_def else [None]
    return {(asset.to_user_string(), key) for asset in context.selected_asset_keys for key in keys}
