"""A project's definitions and history, used as Dagster's UI and daemon use them."""

import asyncio

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleStatus
from dagster._core.loader import LoadingContextForTest

from earspan import definitions
from earspan.orchestration.instance import open_instance
from earspan.orchestration.resources import MAIN_JOB
from earspan.project import Project


class DagsterView:
    def __init__(self, folder):
        self.folder, self.cursor = folder, None
        self.reload()
        self.instance = open_instance(Project.open(folder))

    def reload(self):
        self.defs = definitions(self.folder)

    def tick(self):
        """The sensor's request, or why it makes none."""
        context = dg.build_sensor_context(
            self.instance, self.cursor, definitions=self.defs, sensor_name="new_data"
        )
        tick = self.defs.resolve_sensor_def("new_data").evaluate_tick(context)
        self.cursor = tick.cursor
        return tick.run_requests[0] if tick.run_requests else tick.skip_message

    def refresh(self):
        return self.launch(tags=self.tick().tags)

    def launch(self, *assets, job=MAIN_JOB, between=None, tags=None):
        """`between` is the first and last partition, or "all" for those that the UI knows."""
        if between == "all":
            between = self.keys()[0], self.keys()[-1]
        ends = ("dagster/asset_partition_range_start", "dagster/asset_partition_range_end")
        return self.defs.resolve_job_def(job).execute_in_process(
            {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            instance=self.instance,
            raise_on_error=False,
            asset_selection=[*map(dg.AssetKey, assets)] or None,
            tags=(tags or {}) | dict(zip(ends, between or (), strict=False)),
        )

    def keys(self):
        return self._partitions().get_partition_keys()

    def partitions(self, name):
        """By key: the status that is shown, or the row count of one that is green and in sync."""
        key, resolver = dg.AssetKey(name), self._resolver()
        shown = self.instance.get_status_by_partition(key, self.keys(), self._partitions())

        def state(partition):
            if not shown[partition] or shown[partition].name != "MATERIALIZED":
                return shown[partition].name if shown[partition] else "MISSING"
            if resolver.get_status(key, partition) == StaleStatus.STALE:
                return "UNSYNCED"
            wanted = dg.AssetRecordsFilter(key, asset_partitions=[partition])
            (record,) = self.instance.fetch_materializations(wanted, 1).records
            return record.asset_materialization.metadata["dagster/partition_row_count"].value

        return {partition: state(partition) for partition in self.keys()}

    def stale(self):
        resolver = self._resolver()
        keys = self.defs.resolve_asset_graph().get_all_asset_keys()
        return {key.path[0] for key in keys if resolver.get_status(key) == StaleStatus.STALE}

    def failed_checks(self):
        """As `asset.check`, with those that a run planned and never came to. Warnings of the
        tables are left out."""
        keys = [*self.defs.resolve_asset_graph().asset_check_keys]
        latest = self.instance.event_log_storage.get_latest_asset_check_execution_by_key(keys)
        return {
            f"{key.asset_key.path[0]}.{key.name}"
            for key, record in latest.items()
            if record.status.name != "SUCCEEDED"
            and (key.asset_key.path == ["warehouse"] or not _is_warning(record))
        }

    def hidden_checks(self):
        """The assets whose checks have a result that the UI does not show."""
        keys = [*self.defs.resolve_asset_graph().asset_check_keys]
        latest = self.instance.event_log_storage.get_latest_asset_check_execution_by_key(keys)

        async def hidden():
            loading = LoadingContextForTest(self.instance)
            return {
                key.asset_key.path[0]
                for key, record in latest.items()
                if not await record.targets_latest_materialization(loading)
            }

        return asyncio.run(hidden())

    def _partitions(self):
        return self.defs.resolve_asset_graph().get(dg.AssetKey("interactions")).partitions_def

    def _resolver(self):
        self.reload()
        graph, loading = self.defs.resolve_asset_graph(), LoadingContextForTest(self.instance)
        return CachingStaleStatusResolver(self.instance, graph, loading)


def _is_warning(record):
    return record.evaluation and record.evaluation.severity == dg.AssetCheckSeverity.WARN


def reported(result, name="interactions"):
    """The partitions of an asset that a run said it had made."""
    events = result.get_asset_materialization_events()
    return {event.partition for event in events if event.asset_key.path == [name]} - {None}
