"""A project's assets, jobs and resource."""

import dagster as dg

from earspan.assets.registry import GROUP_OF, OPTIONAL_TABLES, STEPS
from earspan.orchestration.day_range import Days
from earspan.orchestration.partitions import Partitions
from earspan.orchestration.session import REFIT_JOB, Observer, session_resource
from earspan.orchestration.step_assets import step_asset
from earspan.project import Project

MAIN_JOB, RANKERS_JOB = "everything", "rankers"


def partitions_of(project: Project, days: Days) -> Partitions | None:
    return Partitions(*days, monthly=project.settings.partitions == "monthly") if days else None


def definitions(
    project: Project, days: Days, observer: Observer | None = None, *, rankers: bool = False
) -> dg.Definitions:
    """With `rankers`, they are part of every job whatever the settings say."""
    partitions = partitions_of(project, days)
    assets = [
        step_asset(step, GROUP_OF[step.name], partitions, project.settings.simulated)
        for step in STEPS
    ]
    ranking = dg.AssetSelection.assets(*OPTIONAL_TABLES)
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
            dg.AssetSelection.assets("fit", "fit_items", "fit_sample").downstream() - left_out,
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
        resources={"session": session_resource(project.root, observer)},
        # A process per asset would spend longer on imports than on work.
        executor=dg.in_process_executor,
    )
