"""One Dagster run's hold on a project: the lock, the working database and the one publish."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import dagster as dg

from earspan.assets import runner
from earspan.assets.publishing import publish_results
from earspan.assets.registry import OPTIONAL_TABLES, STEPS
from earspan.assets.step import Build, Step, Window
from earspan.errors import EarspanError
from earspan.orchestration import backfills, liveness, settled
from earspan.orchestration.code_versions import record_uses
from earspan.orchestration.day_range import record_days, stored_days
from earspan.orchestration.failures import explained, is_interrupt
from earspan.orchestration.partitions import Partitions, partitions_of
from earspan.orchestration.refreshing import UNATTENDED_TAG
from earspan.project import Project
from earspan.quality import gate
from earspan.sources.arrivals import wait_until_written
from earspan.sources.staging import Staging
from earspan.sql import publish
from earspan.sql.working import open_working_database

# The UI does not pass a job's own tags on to its runs, so the job is known by name.
REFIT_JOB, REFIT_TAG = "refit", "earspan/refit"
CLUSTER_TAG = "earspan/cluster"
SECONDS_BETWEEN_LOG_LINES = 5
UNATTENDED_SECONDS_TO_WAIT = 3600


class Observer:
    """Hears how a run is going. The command line has one; runs from the UI have the log."""

    def progress(self, message: str) -> None: ...

    def finished(self, steps_done: int, steps: int) -> None: ...

    def failed(self, error: EarspanError) -> None: ...

    def published(self) -> None: ...


class Session:
    def __init__(
        self,
        root: Path,
        run: dg.DagsterRun,
        instance: dg.DagsterInstance,
        observer: Observer,
        log: Callable[[str], None],
    ) -> None:
        self.observer = observer
        self._root, self._run, self._instance, self._log = root, run, instance, log
        self._last_logged = 0.0
        self._held = ExitStack()
        self._finished: set[str] = set()
        self._has_unpublished_failure = self._is_complete = False

    @cached_property
    def _project(self) -> Project:
        project = Project.open(self._root)
        cluster = self._run.tags.get(CLUSTER_TAG, project.settings.cluster)
        return replace(project, settings=project.settings.model_copy(update={"cluster": cluster}))

    @cached_property
    def build(self) -> Build:
        """Opened by the first step, so that a mistake in the settings is that step's failure."""
        project = self._project
        with ExitStack() as opening:
            opening.enter_context(project.locked(self._progress))
            liveness.end_killed_runs(project, self._instance)
            self._wait_for_files()
            settled.unsettle(project)
            opening.callback(self._settle, settled.inputs_key(project))
            db = opening.enter_context(open_working_database(project))
            self._held = opening.pop_all()
        refit = self._run.job_name == REFIT_JOB or self._run.tags.get(REFIT_TAG) == "true"
        staging = Staging(project, self._progress)
        return Build(db, project.settings, staging, self._progress, refit=refit)

    def run(self, step: Step, window: Window) -> runner.Outcome:
        self.observer.progress(step.name)
        outcome = runner.run_step(step, replace(self.build, window=window), self._run.run_id)
        self._has_unpublished_failure |= bool(outcome.failures)
        if step.is_whole and outcome.rebuilt and not outcome.failures:
            record_days(self._project, self.build.staging)
        return outcome

    def partitions(self) -> Partitions | None:
        """As the data are now, which may be more than the loaded definitions know."""
        return partitions_of(self._project, stored_days(self._project))

    def recall(self, step: Step) -> runner.Outcome:
        """For checks launched alone: a table cannot have changed since it was checked."""
        if not (results := gate.stored(self.build.db, *step.tables)):
            raise EarspanError(f"{step.name} has not been built, so there is nothing to check.")
        return runner.Outcome(results, rebuilt=False)

    def finish(self, step: Step, context: dg.AssetExecutionContext) -> None:
        """The run's last step publishes. After a failure, there is no last step."""
        self._finished.add(step.name)
        planned = self._run.step_keys_to_execute or [node.name for node in context.job_def.nodes]
        self.observer.finished(len(self._finished), len(planned))
        if len(self._finished) < len(planned) or not context.selected_asset_keys:
            return
        behind = runner.mark_tables_behind(STEPS, self.build)
        optional = set(OPTIONAL_TABLES)
        if not self._project.settings.rankers.enabled:
            behind -= optional
        elif not optional <= self.build.digests(*optional).keys():
            behind |= optional
        if backfills.has_runs_to_come(context) or (behind and backfills.another_is_midway(context)):
            self._log("A backfill is under way. Its last run will publish these tables.")
            return
        self._progress("publishing")
        publish_results(self._project, self.build.db)
        self._log(f"Published {self._project.warehouse}.")
        self._is_complete = not behind
        self.observer.published()

    def close(self) -> None:
        try:
            with self._held:
                if self._finished:
                    record_uses(self._project, self.build.db)
                if self._has_unpublished_failure:
                    publish.publish_check_results(self._project, self.build.db)
        except Exception as cause:
            if is_interrupt(cause):
                raise dg.DagsterExecutionInterruptedError from None
            if (error := explained(cause)) is None:
                raise
            self.observer.failed(error)
            self._log(str(error))

    def _wait_for_files(self) -> None:
        if UNATTENDED_TAG in self._run.tags:
            quiet = self._project.settings.refresh.quiet_seconds
            wait_until_written(
                self._project, self._progress, quiet, quiet + UNATTENDED_SECONDS_TO_WAIT
            )
        else:
            wait_until_written(self._project, self._progress)

    def _settle(self, inputs: str) -> None:
        if self._is_complete:
            settled.settle(self._project, inputs)

    def _progress(self, message: str) -> None:
        self.observer.progress(message)
        if time.monotonic() > self._last_logged + SECONDS_BETWEEN_LOG_LINES:
            self._last_logged = time.monotonic()
            self._log(message)


def session_resource(project: Project, observer: Observer | None) -> dg.ResourceDefinition:
    """Whoever gives an observer has launched the run, and shows that it is alive."""

    @contextmanager
    def open_session(context: dg.InitResourceContext) -> Iterator[Session]:
        run, instance, log = context.run, context.instance, context.log
        assert run
        assert instance
        assert log
        session = Session(project.root, run, instance, observer or Observer(), log.info)
        with nullcontext() if observer else liveness.alive(project, run.run_id), closing(session):
            yield session

    return dg.resource(description=f"The project in {project.root}.")(open_session)
