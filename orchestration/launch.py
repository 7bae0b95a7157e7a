"""Running a project through Dagster, in this process."""

from datetime import date
from uuid import uuid4

import dagster as dg

from earspan.assets.location import Location
from earspan.errors import EarspanError
from earspan.orchestration.definitions import definitions_at
from earspan.orchestration.instance import open_instance
from earspan.orchestration.liveness import alive, end_killed_runs
from earspan.orchestration.partitions import Partitions, record_partitions, staged_days
from earspan.orchestration.resources import (
    CLUSTER_TAG,
    MAIN_JOB,
    MISSING_FILES_TAG,
    REFIT_TAG,
    Observer,
)
from earspan.project import Progress, Project
from earspan.sources.arrivals import wait_until_written
from earspan.sources.staging import Staging
from earspan.store.memory import reuse_freed_memory
from earspan.store.spans import Span
from earspan.store.working import make_ready

# Failures reach the user through the observer; the whole log is in the UI.
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class _Watcher(Observer):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.errors: list[EarspanError] = []

    def progress(self, message: str) -> None:
        self._progress(message)

    def failed(self, error: EarspanError) -> None:
        self.errors.append(error)


def run_project(
    project: Project,
    progress: Progress,
    *,
    first: date | None = None,
    last: date | None = None,
    refit: bool = False,
    rankers: bool = False,
    cluster: str | None = None,
    missing_files: str | None = None,
) -> None:
    """Bring the project up to date, loading only the partitions that touch any dates given."""
    reuse_freed_memory()
    with project.locked(progress):
        make_ready(project)
        wait_until_written(project, progress)
        staging = Staging(project, progress)
        partitions = record_partitions(project, staging)
        instance = open_instance(project)
    watcher = _Watcher(progress)
    with instance:
        tags = _range_tags(partitions, staged_days(staging), first, last)
        tags |= {REFIT_TAG: "true"} if refit else {}
        tags |= {} if cluster is None else {CLUSTER_TAG: cluster}
        tags |= {MISSING_FILES_TAG: missing_files} if missing_files else {}
        location = Location(
            project, partitions, rankers=rankers or project.settings.rankers.enabled
        )
        job = definitions_at(location, watcher).resolve_job_def(MAIN_JOB)
        result = _execute(project, job, instance, tags)
    failures = [
        error
        for event in result.all_events
        if (error := getattr(event.event_specific_data, "error", None))
    ]
    if any("Interrupt" in (error.cls_name or "") for error in failures):
        raise KeyboardInterrupt
    if watcher.errors:
        messages = dict.fromkeys(map(str, watcher.errors))
        raise EarspanError("\n".join(messages), private=watcher.errors[0].private)
    if not result.success:
        raise RuntimeError("\n".join(["The run failed.", *(e.to_string() for e in failures)]))


def _execute(
    project: Project, job: dg.JobDefinition, instance: dg.DagsterInstance, tags: dict[str, str]
) -> dg.ExecuteInProcessResult:
    run_id = str(uuid4())
    try:
        with alive(project, run_id):
            return job.execute_in_process(
                QUIET, instance=instance, raise_on_error=False, tags=tags, run_id=run_id
            )
    except KeyboardInterrupt:  # before Dagster began to catch it
        end_killed_runs(project, instance)
        raise


def _range_tags(
    partitions: Partitions | None, days: list[date], first: date | None, last: date | None
) -> dict[str, str]:
    if not (first or last):
        return {}
    if partitions is None:
        raise EarspanError("The events have no dates, so run without --from and --to.")
    if first and last and first > last:
        raise EarspanError(f"--from {first} is after --to {last}. Swap them.")
    earliest, latest = min([partitions.first_day, *days]), max([partitions.last_day, *days])
    first, last = first or earliest, last or latest
    if (
        first >= Span.of(partitions.grain, latest).end
        or last < Span.of(partitions.grain, earliest).first
    ):
        raise EarspanError(
            f"No partition touches those dates: the events run from {earliest} to {latest}."
        )
    return {
        "dagster/asset_partition_range_start": partitions.key(first),
        "dagster/asset_partition_range_end": partitions.key(last),
    }
