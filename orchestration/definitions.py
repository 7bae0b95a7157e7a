"""A project's assets, jobs, sensor, schedule and resource."""

import dagster as dg

from earspan.assets.registry import GROUP_OF, OPTIONAL_TABLES, STEPS
from earspan.orchestration import refreshing
from earspan.orchestration.code_versions import code_versions
from earspan.orchestration.day_range import Days
from earspan.orchestration.partitions import partitions_of
from earspan.orchestration.session import REFIT_JOB, Observer, session_resource
from earspan.orchestration.step_assets import step_asset
from earspan.project import Project

MAIN_JOB, RANKERS_JOB = "everything", "rankers"


def definitions(
    project: Project,
    days: Days,
    observer: Observer | None = None,
    *,
    rankers: bool = False,
    prefix: tuple[str, ...] = (),
) -> dg.Definitions:
    """With `rankers`, they are part of every job whatever the settings say.

    A `prefix` keeps the assets and the sensor apart from those of other projects in one UI.
    """

    def selection(*names: str) -> dg.AssetSelection:
        return dg.AssetSelection.assets(*([*prefix, name] for name in names))

    partitions, versions = partitions_of(project, days), code_versions(project)
    simulated = project.settings.simulated
    assets = [
        step_asset(step, GROUP_OF[step.name], partitions, simulated, versions[step.name], prefix)
        for step in STEPS
    ]
    ranking = selection(*OPTIONAL_TABLES)
    left_out = (
        dg.AssetSelection.assets() if rankers or project.settings.rankers.enabled else ranking
    )
    jobs = [
        dg.define_asset_job(
            MAIN_JOB,
            dg.AssetSelection.all() - left_out,
            description="Load the files and bring every table up to date.",
        ),
        dg.define_asset_job(
            REFIT_JOB,
            selection("fit", "fit_items", "fit_sample").downstream() - left_out,
            description="Renew the tag vocabulary and the vectors, and recompute every period.",
        ),
        dg.define_asset_job(
            RANKERS_JOB,
            ranking.downstream(),
            description="Train, evaluate and audit the rankers on the tables as they are.",
        ),
    ]
    return dg.Definitions(
        assets=assets,
        jobs=jobs,
        sensors=[refreshing.sensor(project, MAIN_JOB, prefix)],
        schedules=[refreshing.schedule(project, MAIN_JOB)],
        resources={"session": session_resource(project, observer)},
        # A process per asset would spend longer on imports than on work.
        executor=dg.in_process_executor,
    )
