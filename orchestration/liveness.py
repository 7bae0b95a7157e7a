"""Ending the runs of killed processes, which Dagster would show as started for ever.

A run holds a lock on a file of its own, and the system frees it however the process ends.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from earspan.assets.warehouse import report_unpublished
from earspan.project import Project

KILLED = (
    "Its process was stopped, so its tables are not published. The next run continues from them."
)
SECONDS_OF_SILENCE = 300


@contextmanager
def alive(project: Project, run_id: str) -> Iterator[None]:
    """After an exception the file stays, as after a kill: Dagster may not have heard of the end."""
    project.running.mkdir(parents=True, exist_ok=True)
    sign = FileLock(project.running / run_id, thread_local=False)
    with _guard(project):
        sign.acquire()
    try:
        yield
        with _guard(project):
            Path(sign.lock_file).unlink(missing_ok=True)
    finally:
        sign.release()


def has_killed_runs(project: Project) -> bool:
    with _guard(project):
        for file in project.running.glob("*"):
            with suppress(Timeout), FileLock(file, blocking=False):
                return True
    return False


def end_killed_runs(project: Project, instance: dg.DagsterInstance) -> None:
    with _guard(project):
        for file in project.running.glob("*"):
            with suppress(Timeout), FileLock(file, blocking=False):
                run = instance.get_run_by_id(file.name)
                if run:  # Dagster may have seen it end
                    report_unpublished(instance, run.run_id)
                if run and not run.is_finished:
                    instance.report_run_failed(run, KILLED)
                file.unlink()


def end_if_silent(run: dg.DagsterRun, instance: dg.DagsterInstance) -> None:
    """For a run without a file. One that is alive has none only as it starts and as it ends."""
    events = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
    if events and time.time() - events[0].timestamp > SECONDS_OF_SILENCE:
        instance.report_run_failed(run, KILLED)


def _guard(project: Project) -> FileLock:
    """Making a file and locking it are two acts, and nobody may look in between."""
    return FileLock(project.state / "running.lock")
