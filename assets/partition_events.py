"""Keeping what Dagster shows of each partition level with what is stored.

A run writes whichever partitions are out of date, which need not be those that it was launched for.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import TYPE_CHECKING

import dagster as dg

from earspan.assets.core.asset import Asset
from earspan.assets.core.build import Build
from earspan.assets.core.freshness import recipes, unbuilt
from earspan.assets.location import Location, code_versions
from earspan.assets.registry import ASSETS
from earspan.sql.schema import Table
from earspan.store import status
from earspan.store.spans import UNDATED_DAY, Span
from earspan.store.status import Partition

if TYPE_CHECKING:
    from earspan.orchestration.partitions import Partitions

CODE_VERSION, DATA_VERSION = "dagster/code_version", "dagster/data_version"
INPUT_VERSION, INPUT_POINTER = "dagster/input_data_version/", "dagster/input_event_pointer/"
ROWS = "dagster/partition_row_count"
# In place of a code version.
UNPUBLISHED = "not published"
NOT_PUBLISHED = {"not published": "The warehouse gets these rows from the next run that ends well."}


def contents(build: Build, table: Table, partitions: "Partitions") -> dict[str, Partition]:
    """By the key of each partition that has events. With daily ones, a day stands for its month."""
    assert table.partitioned_by
    stored, periods = status.read_partitions(build.db, table), defaultdict(set)
    for day in build.events.dated_days:
        periods[partitions.key(day)].add(Span.of(table.partitioned_by[0], day).first)
    return {
        key: Partition.total(stored[day] for day in days if day in stored)
        for key, days in periods.items()
    }


def described(part: Partition) -> dict[str, int | str]:
    return {ROWS: part.row_count, "digest": part.digest}


def provenance(
    instance: dg.DagsterInstance, version: str, inputs: Iterable[dg.AssetKey]
) -> dict[str, str]:
    """The tags by which Dagster tells what is out of date, as it gives them to an output."""
    records = {
        own.asset_entry.asset_key: own.asset_entry for own in instance.get_asset_records([*inputs])
    }
    tags = {CODE_VERSION: version}
    for key in inputs:
        latest = records[key].last_materialization_record if key in records else None
        tags[INPUT_VERSION + key.to_user_string()] = _tags(latest).get(DATA_VERSION, "INITIAL")
        tags[INPUT_POINTER + key.to_user_string()] = str(latest.storage_id) if latest else "NULL"
    return tags


def unreported(
    build: Build, instance: dg.DagsterInstance, location: Location
) -> Iterator[dg.AssetMaterialization]:
    """Current partitions that Dagster shows otherwise. Report each before asking for the next."""
    if not location.partitions:
        return
    partitions, versions = location.partitions, code_versions(build.project)
    events = location.key("interactions")
    for asset in filter(location.is_partitioned, ASSETS):
        if unbuilt([*asset.names, *asset.reads], build):
            continue
        tags = provenance(instance, versions[asset.name], [*map(location.key, asset.upstream)])
        # For a partitioned input, Dagster compares only the order of the events.
        ignored = (INPUT_POINTER, INPUT_VERSION + events.to_user_string())
        compared = {tag: own for tag, own in tags.items() if not tag.startswith(ignored)}
        loaded = _latest_ids(instance, events) if asset.grain != "day" else {}
        behind = _behind(asset, build, partitions)
        for table in asset.tables:
            key = location.key(table.name)
            parts, heard = contents(build, table, partitions), _latest(instance, key)
            failed = _failed(instance, key, partitions)
            for name in sorted({*parts, *heard, *failed} - behind):
                part, last = parts.get(name, Partition()), heard.get(name)
                if not (
                    last
                    and name not in failed
                    and last.storage_id > loaded.get(name, 0)
                    and _tags(last).items() >= compared.items()
                    and _digest(last) == part.digest
                ):
                    own = tags | {DATA_VERSION: part.digest}
                    yield dg.AssetMaterialization(key, None, described(part), name, own)


def unpublished(
    instance: dg.DagsterInstance, key: dg.AssetKey, run_id: str
) -> Iterator[dg.AssetMaterialization]:
    """Make the partitions that a run changed Unsynced. Dagster has no way to take one back."""
    for name, last in _latest(instance, key).items():
        if last.run_id != run_id or not (made := last.asset_materialization):
            continue
        earlier = dg.AssetRecordsFilter(key, [name], before_storage_id=last.storage_id)
        if not any(
            _digest(own) == _digest(last) and _tags(own).get(CODE_VERSION) != UNPUBLISHED
            for own in instance.fetch_materializations(earlier, 1).records
        ):
            tags = {**_tags(last), CODE_VERSION: UNPUBLISHED}
            yield dg.AssetMaterialization(key, None, {**NOT_PUBLISHED, **made.metadata}, name, tags)


def _behind(asset: Asset, build: Build, partitions: "Partitions") -> set[str]:
    stored = {d: own.recipe for d, own in status.read_partitions(build.db, asset.tables[0]).items()}
    days: set[date] = {day for day, _ in stored.items() ^ recipes(asset, build).items()}
    days |= {
        day
        for day in build.events.dated_days
        if asset.grain and Span.of(asset.grain, day).first in days
    }
    return {partitions.key(day) for day in days - {UNDATED_DAY}}


def _latest_ids(instance: dg.DagsterInstance, key: dg.AssetKey) -> Mapping[str, int]:
    return instance.get_latest_storage_id_by_partition(
        key, dg.DagsterEventType.ASSET_MATERIALIZATION
    )


def _latest(instance: dg.DagsterInstance, key: dg.AssetKey) -> dict[str, dg.EventLogRecord]:
    ids = [*_latest_ids(instance, key).values()]
    if not ids:
        return {}
    found = instance.fetch_materializations(dg.AssetRecordsFilter(key, storage_ids=ids), len(ids))
    return {record.partition_key: record for record in found.records if record.partition_key}


def _failed(instance: dg.DagsterInstance, key: dg.AssetKey, partitions: "Partitions") -> set[str]:
    definition = partitions.definition()
    shown = instance.get_status_by_partition(key, definition.get_partition_keys(), definition)
    return {name for name, own in (shown or {}).items() if own and own.name == "FAILED"}


def _tags(record: dg.EventLogRecord | None) -> Mapping[str, str]:
    return (record and record.event_log_entry.tags) or {}


def _digest(record: dg.EventLogRecord) -> object:
    made = record.asset_materialization
    return made.metadata["digest"].value if made and "digest" in made.metadata else None
