"""What the Dagster assets of one project have in common."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import dagster as dg

from earspan.assets.core.asset import Asset
from earspan.assets.registry import ASSETS
from earspan.fingerprint import fingerprint
from earspan.project import Project
from earspan.store.working import variables

if TYPE_CHECKING:
    from earspan.orchestration.partitions import Partitions
    from earspan.orchestration.resources import ProjectRun

WAREHOUSE = "warehouse"
# Dagster marks no unpartitioned asset as out of date for a changed partition. So those that read
# `interactions` also depend on this, whose version is that of all its partitions together.
ALL_PARTITIONS = "all_interactions"


@dataclass(frozen=True)
class Location:
    project: Project
    partitions: "Partitions | None"
    prefix: tuple[str, ...] = ()
    # Whether the rankers are part of every run.
    rankers: bool = False

    def key(self, name: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, name])

    def name(self, name: str) -> str:
        """For an op, a resource or a sensor, which must differ from those of other projects."""
        return "_".join([*self.prefix, name])

    def run_of(self, context: dg.AssetExecutionContext) -> "ProjectRun":
        run: ProjectRun = getattr(context.resources, self.name("earspan"))
        return run

    def is_partitioned(self, asset: Asset) -> bool:
        return self.partitions is not None and asset.grain in ("day", "month")

    def depends_on(self, asset: Asset) -> list[str]:
        reads_all = "interactions" in asset.reads and not self.is_partitioned(asset)
        return [*asset.upstream, *[ALL_PARTITIONS] * (reads_all and self.partitions is not None)]


def code_versions(project: Project) -> dict[str, str]:
    """Dagster knows no staged rows, so it is also told how an asset's files are read."""
    values, settings = variables(project.settings), project.settings
    reading = fingerprint(settings.sources, settings.columns, settings.reading)
    return {a.name: fingerprint(a.version(values), reading if a.inputs else "") for a in ASSETS}
