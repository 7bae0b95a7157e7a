"""Running a project through Dagster, in this process."""

from datetime import date
from uuid import uuid4

import dagster as dg

from earspan.errors import EarspanError
from earspan.orchestration.day_range import record_days
from earspan.orchestration.definitions import MAIN_JOB, definitions
from earspan.orchestration.instance import open_instance
from earspan.orchestration.liveness import alive, end_killed_runs
from earspan.orchestration.partitions import Partitions, partitions_of
from earspan.orchestration.session import CLUSTER_TAG, REFIT_TAG, Observer
from earspan.project import Progress, Project
from earspan.sources.arrivals import wait_until_written
from earspan.sources.staging import Staging
from earspan.sql.working import make_ready

# Failures reach the user through the observer; the whole log is in the UI.
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class _Watcher(Observer):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._steps = ""
        self.errors: list[EarspanError] = []
        self.has_published = False

    def progress(self, message: str) -> None:
        self._progress(f"{self._steps}{message}")

    def finished(self, steps_done: int, steps: int) -> None:
        self._steps = f"[{steps_done}/{steps}] "

    def failed(self, error: EarspanError) -> None:
        self.errors.append(error)

    def published(self) -> None:
        self.has_published = True


def run_project(
    project: Project,
    progress: Progress,
    *,
    first: date | None = None,
    last: date | None = None,
    refit: bool = False,
    rankers: bool = False,
    cluster: str | None = None,
) -> None:
    """Bring the project up to date, loading only the partitions that touch any dates given."""
    with project.locked(progress):
        make_ready(project)
        wait_until_written(project, progress)
        days = record_days(project, Staging(project, progress))
        instance = open_instance(project)
    watcher = _Watcher(progress)
    with instance:
        tags = _range_tags(partitions_of(project, days), first, last)
        tags |= {REFIT_TAG: "true"} if refit else {}
        tags |= {} if cluster is None else {CLUSTER_TAG: cluster}
        job = definitions(project, days, watcher, rankers=rankers).resolve_job_def(MAIN_JOB)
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
    if not watcher.has_published:
        raise EarspanError(
            "The tables are built but not published, because a backfill from the UI is under way. "
            "Let it finish in `earspan ui`, or run without --from and --to."
        )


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
    partitions: Partitions | None, first: date | None, last: date | None
) -> dict[str, str]:
    if not (first or last):
        return {}
    if partitions is None:
        raise EarspanError("The events have no dates, so run without --from and --to.")
    if first and last and first > last:
        raise EarspanError(f"--from {first} is after --to {last}. Swap them.")
    start = partitions.key(max(first or date.min, partitions.first_day))
    end = partitions.key(min(last or date.max, partitions.last_day))
    if start > end:
        raise EarspanError(
            f"No partition touches those dates: the events run from {partitions.first_day} to "
            f"{partitions.last_day}."
        )
    return {"dagster/asset_partition_range_start": start, "dagster/asset_partition_range_end": end}
