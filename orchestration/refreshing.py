"""Keeping a project up with its files while the UI runs: a sensor, or else a schedule."""

from pathlib import Path

import dagster as dg

from earspan.errors import EarspanError
from earspan.orchestration import up_to_date
from earspan.orchestration.liveness import end_if_silent, end_killed_runs
from earspan.project import Project
from earspan.sources.arrivals import being_written
from earspan.sources.paths import without_account_names

UNATTENDED_TAG = "earspan/unattended"
SECONDS_BETWEEN_LOOKS = 30
# A killed run or a busy warehouse is worth another try; a bad file fails every time.
MOST_TRIES = 3
UNFINISHED = [
    dg.DagsterRunStatus[name]
    for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED", "CANCELING")
]


def sensor(project: Project, job: str, name: str) -> dg.SensorDefinition:
    is_on = project.settings.refresh.by == "sensor"

    @dg.sensor(
        name=name,
        job_name=job,
        minimum_interval_seconds=SECONDS_BETWEEN_LOOKS,
        default_status=dg.DefaultSensorStatus["RUNNING" if is_on else "STOPPED"],
        description="Runs when source files are new, changed or removed, once they are complete.",
    )
    def new_data(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        try:
            return _look(project.root, context)
        except EarspanError as error:
            return dg.SkipReason(without_account_names(str(error)))

    return new_data


def schedule(project: Project, job: str, name: str) -> dg.ScheduleDefinition:
    refresh = project.settings.refresh
    try:
        return dg.ScheduleDefinition(
            name,
            job_name=job,
            cron_schedule=refresh.schedule,
            execution_timezone=project.settings.timezone,
            tags={UNATTENDED_TAG: "true"},
            default_status=dg.DefaultScheduleStatus[
                "RUNNING" if refresh.by == "schedule" else "STOPPED"
            ],
            description="Brings every table up to date at the times in refresh.schedule.",
        )
    except dg.DagsterInvalidDefinitionError:
        raise EarspanError(
            f'refresh.schedule: "{refresh.schedule}" is not a cron expression. Write it like '
            '"0 5 * * *", which is every day at 05:00.'
        ) from None


def _look(root: Path, context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Only sizes and times are looked at. The run finds which partitions the files touch."""
    project = Project.open(root)
    is_busy = _has_live_run(project, context)
    inputs = up_to_date.inputs_key(project)
    if up_to_date.has_loaded(project, inputs):
        context.update_cursor(f"{inputs} 0")
        return dg.SkipReason("Nothing has changed since the last run.")
    last_inputs, last_tries = (context.cursor or "none 0").split()
    if is_busy:
        return dg.SkipReason("A run is under way.")
    if unfinished := being_written(project, project.settings.refresh.quiet_seconds):
        return dg.SkipReason(f"{unfinished} may still be being written.")
    tries = int(last_tries) if last_inputs == inputs else 0
    if tries >= MOST_TRIES:
        return dg.SkipReason(f"{tries} runs failed on these files. Waiting for them to change.")
    context.update_cursor(f"{inputs} {tries + 1}")
    return dg.RunRequest(tags={UNATTENDED_TAG: "true"})


def _has_live_run(project: Project, context: dg.SensorEvaluationContext) -> bool:
    """Killed runs are ended first, or the sensor would wait for them for ever."""
    instance = context.instance
    end_killed_runs(project, instance)
    if any(project.running.glob("*")):
        return True
    own = {"dagster/sensor_name": context.sensor_name, UNATTENDED_TAG: "true"}
    unfinished = dg.RunsFilter(statuses=UNFINISHED, tags=own)
    for run in instance.get_runs(unfinished):
        if run.status != dg.DagsterRunStatus.QUEUED:
            end_if_silent(run, instance)
    return instance.get_runs_count(unfinished) > 0
