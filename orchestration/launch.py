"""Running a project through Dagster, in this process."""

from datetime import date
from uuid import uuid4

from earspan.errors import EarspanError
from earspan.orchestration.day_range import record_days
from earspan.orchestration.definitions import MAIN_JOB, definitions
from earspan.orchestration.instance import open_instance
from earspan.orchestration.liveness import alive
from earspan.orchestration.partitions import Partitions, partitions_of
from earspan.orchestration.session import CLUSTER_TAG, REFIT_TAG, Observer
from earspan.project import Progress, Project
from earspan.sources.arrivals import wait_until_written
from earspan.sources.staging import Staging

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
        wait_until_written(project, progress)
        days = record_days(project, Staging(project, progress))
        instance = open_instance(project)
    watcher, run_id = _Watcher(progress), str(uuid4())
    with instance, alive(project, run_id):
        tags = _range_tags(partitions_of(project, days), first, last)
        tags |= {REFIT_TAG: "true"} if refit else {}
        tags |= {} if cluster is None else {CLUSTER_TAG: cluster}
        job = definitions(project, days, watcher, rankers=rankers).resolve_job_def(MAIN_JOB)
        result = job.execute_in_process(
            QUIET, instance=instance, raise_on_error=False, tags=tags, run_id=run_id
        )
    if watcher.errors:
        messages = dict.fromkeys(map(str, watcher.errors))
        raise EarspanError("\n".join(messages), private=watcher.errors[0].private)
    if not result.success:
        failures = [event.step_failure_data.error for event in result.get_step_failure_events()]
        raise RuntimeError("\n".join(["The run failed.", *(e.to_string() for e in failures if e)]))
    if not watcher.has_published:
        raise EarspanError(
            "The tables are built but not published, because a backfill from the UI is under way. "
            "Let it finish in `earspan ui`, or run without --from and --to."
        )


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
