"""A project's assets, jobs, sensor, schedule and resource."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import dagster as dg

from earspan.assets.definition import dagster_assets
from earspan.assets.location import WAREHOUSE, Location
from earspan.assets.registry import ASSETS
from earspan.errors import EarspanError
from earspan.orchestration import refreshing
from earspan.orchestration.partitions import known_partitions, stored_partitions
from earspan.orchestration.resources import (
    MAIN_JOB,
    RANKERS_JOB,
    REFIT_JOB,
    Observer,
    project_resource,
)
from earspan.project import SETTINGS_FILE, Project
from earspan.settings import Settings
from earspan.store.memory import reuse_freed_memory


def definitions(folder: str | Path, *, prefix: str | Sequence[str] = ()) -> dg.Definitions:
    """A project's Dagster definitions, to load as they are or to merge with your own.

    Asset keys are the names of the tables. The asset `warehouse` publishes them, so an asset with
    `deps=["warehouse"]` reads fresh tables through `earspan.connect`.

    Args:
        folder: The project.
        prefix: Goes before every asset key, and before the names of the jobs and the sensor.
    """
    location = location_of(Project.open(folder), prefix)
    return definitions_at(location, job_name=location.name)


def location_of(project: Project, prefix: str | Sequence[str] = ()) -> Location:
    parts = (prefix,) if prefix and isinstance(prefix, str) else tuple(prefix)
    return Location(project, known_partitions(project), parts, project.settings.rankers.enabled)


def definitions_at(
    location: Location, observer: Observer | None = None, job_name: Callable[[str], str] = str
) -> dg.Definitions:
    def job(name: str, first: str, description: str) -> Any:
        names = {first}
        for asset in ASSETS:
            if names.intersection([asset.name, *asset.upstream]):
                names |= {*asset.names}
        left_out = {n for a in ASSETS if a.optional and not location.rankers for n in a.names}
        keys = map(location.key, sorted({*names, WAREHOUSE} - left_out))
        return dg.define_asset_job(
            job_name(name),
            dg.AssetSelection.assets(*keys).without_checks(),
            description=description,
            # A process per asset would spend longer on imports than on work.
            executor_def=dg.in_process_executor,
        )

    return dg.Definitions(
        assets=[*dagster_assets(location)],
        jobs=[
            job(MAIN_JOB, "ingest_ledger", "Load the files and bring every table up to date."),
            job(REFIT_JOB, "fit", "Renew the tag vocabulary and the vectors, for every period."),
            job(RANKERS_JOB, "ranked_lists", "Train, evaluate and audit the rankers."),
        ],
        sensors=[
            refreshing.sensor(location.project, job_name(MAIN_JOB), location.name("new_data"))
        ],
        schedules=[
            refreshing.schedule(location.project, job_name(MAIN_JOB), job_name("on_schedule"))
        ],
        resources={location.name("earspan"): project_resource(location, observer)},
    )


def code_location(folder: str | Path, prefix: str = "") -> dg.Definitions:
    """For a location of its own. It loads despite a mistake in the settings, which a run names."""
    reuse_freed_memory()
    try:
        location = location_of(Project.open(folder), prefix)
    except EarspanError:
        if not Path(folder, SETTINGS_FILE).exists():
            raise
        project = Project(Path(folder).resolve(), Settings())
        location = Location(project, stored_partitions(project), (prefix,) if prefix else ())
    executor = dg.Definitions(executor=dg.in_process_executor)
    return dg.Definitions.merge(definitions_at(location), executor)
