"""Telling Dagster which partitions a run of no particular dates has changed."""

from collections.abc import Iterator

import dagster as dg

from earspan.fingerprint import fingerprint
from earspan.orchestration.partitions import Partitions
from earspan.sql import writing
from earspan.sql.database import Connection
from earspan.sql.schema import Table

CODE_VERSION, DATA_VERSION = "dagster/code_version", "dagster/data_version"


def changed_partitions(
    instance: dg.DagsterInstance,
    db: Connection,
    table: Table,
    partitions: Partitions,
    version: str,
    asset: dg.AssetKey,
) -> Iterator[dg.AssetMaterialization]:
    """Those whose rows or code version are not what Dagster last heard."""
    unit = "month" if partitions.monthly else "day"
    query = f"""
        SELECT date_trunc('{unit}', played_on)::DATE::VARCHAR, count(*), {writing.digest_of(table)}
        FROM {table.name} GROUP BY 1"""
    found = {key: (rows, digest) for key, rows, digest in db.execute(query).fetchall()}
    heard = instance.event_log_storage.get_latest_tags_by_partition(
        asset,
        dg.DagsterEventType.ASSET_MATERIALIZATION,
        [DATA_VERSION],
    )
    for key in sorted({*partitions.definition().get_partition_keys(), *heard}):
        rows, digest = found.get(key, (0, "empty"))
        # Dagster can be asked only for data versions, so the code's goes into them.
        tags = {CODE_VERSION: version, DATA_VERSION: fingerprint(digest, version)}
        if heard.get(key, {}).get(DATA_VERSION) != tags[DATA_VERSION]:
            yield dg.AssetMaterialization(
                asset, partition=key, metadata={"dagster/partition_row_count": rows}, tags=tags
            )
