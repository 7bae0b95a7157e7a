"""One Dagster run's hold on a project: the lock, the working database and the one publish."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import dagster as dg

from earspan.assets import runner
from earspan.assets.publishing import publish_results
from earspan.assets.registry import STEPS
from earspan.assets.step import Build, Step, Window
from earspan.errors import EarspanError
from earspan.orchestration import backfills
from earspan.orchestration.day_range import record_days
from earspan.project import Project
from earspan.quality import gate
from earspan.sources.staging import Staging
from earspan.sql import publish
from earspan.sql.working import open_working_database

# The UI does not pass a job's own tags on to its runs, so the job is known by name.
REFIT_JOB, REFIT_TAG = "refit", "earspan/refit"
CLUSTER_TAG = "earspan/cluster"
SECONDS_BETWEEN_LOG_LINES = 5


class Observer:
    """Hears how a run is going. The command line has one; runs from the UI have the log."""

    def progress(self, message: str) -> None: ...

    def finished(self, steps_done: int, steps: int) -> None: ...

    def failed(self, error: EarspanError) -> None: ...

    def published(self) -> None: ...


class Session:
    def __init__(
        self, root: Path, run: dg.DagsterRun, observer: Observer, log: Callable[[str], None]
    ) -> None:
        self.observer = observer
        self._root, self._run, self._log = root, run, log
        self._last_logged = 0.0
        self._held = ExitStack()
        self._finished: set[str] = set()
        self._has_unpublished_failure = False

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

    def recall(self, step: Step) -> runner.Outcome:
        """For checks launched alone: a table cannot have changed since it was checked."""
        results = [result for table in step.tables for result in gate.stored(self.build.db, table)]
        if not results:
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
        if backfills.has_runs_to_come(context) or (behind and backfills.another_is_midway(context)):
            self._log("A backfill is under way. Its last run will publish these tables.")
            return
        self._progress("publishing")
        publish_results(self._project, self.build.db)
        self._log(f"Published {self._project.warehouse}.")
        self.observer.published()

    def close(self) -> None:
        with self._held:
            if self._has_unpublished_failure:
                try:
                    publish.publish_check_results(self._project, self.build.db)
                except EarspanError as error:
                    self._log(str(error))
                    self.observer.failed(error)

    def _progress(self, message: str) -> None:
        self.observer.progress(message)
        if time.monotonic() > self._last_logged + SECONDS_BETWEEN_LOG_LINES:
            self._last_logged = time.monotonic()
            self._log(message)


def session_resource(root: Path, observer: Observer | None) -> dg.ResourceDefinition:
    @contextmanager
    def open_session(context: dg.InitResourceContext) -> Iterator[Session]:
        assert context.run
        assert context.log
        session = Session(root, context.run, observer or Observer(), context.log.info)
        try:
            yield session
        finally:
            session.close()

    return dg.resource(description=f"The project in {root}.")(open_session)
