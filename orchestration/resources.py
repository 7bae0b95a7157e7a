"""One Dagster run's hold on a project: its lock and its working database."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any

import dagster as dg

from earspan.assets import warehouse
from earspan.assets.core.asset import Asset
from earspan.assets.core.build import Build, open_build
from earspan.assets.core.runner import Outcome, run_asset
from earspan.assets.location import Location, code_versions
from earspan.assets.publishing import publish_warehouse
from earspan.assets.registry import TABLES
from earspan.errors import EarspanError
from earspan.orchestration import liveness, up_to_date
from earspan.orchestration.failures import explained, keeping_interrupts
from earspan.orchestration.partitions import Partitions, record_partitions, stored_partitions
from earspan.orchestration.refreshing import UNATTENDED_TAG
from earspan.project import Project
from earspan.quality import helper
from earspan.quality.suites import read_users_suites
from earspan.report.page import publish_page
from earspan.settings import Settings
from earspan.settings.file import validated
from earspan.sources.arrivals import wait_until_written
from earspan.sources.folders import unread_files
from earspan.sources.paths import without_account_names
from earspan.store import publish, working
from earspan.store.spans import Span

# The UI does not pass a job's own tags on to its runs, so jobs are known by name.
MAIN_JOB, REFIT_JOB, RANKERS_JOB = "everything", "refit", "rankers"
REFIT_TAG, CLUSTER_TAG = "earspan/refit", "earspan/cluster"
MISSING_FILES_TAG = "earspan/missing_files"
SECONDS_BETWEEN_LOG_LINES = 5
UNATTENDED_SECONDS_TO_WAIT = 3600


class Observer:
    """Hears how a run is going. The command line has one; runs from the UI have the log."""

    def progress(self, message: str) -> None: ...

    def failed(self, error: EarspanError) -> None: ...


class ProjectRun:
    def __init__(
        self,
        location: Location,
        run: dg.DagsterRun,
        instance: dg.DagsterInstance,
        observer: Observer,
        log: Callable[[str], None],
    ) -> None:
        self._location, self._run, self._instance = location, run, instance
        self._observer, self._log, self._last_logged = observer, log, 0.0
        self._held = ExitStack()
        # Tables that it has come to.
        self.attempted: set[str] = set()
        self._behind: set[str] = set()
        self._has_failed_checks = self._is_published = self._is_complete = False
        self.trains_rankers_on_request = self._is_job(RANKERS_JOB) and not location.rankers

    @cached_property
    def _project(self) -> Project:
        project = Project.open(self._location.project.root)
        tags, chosen = self._run.tags, project.settings.model_dump(exclude_unset=True)
        if CLUSTER_TAG in tags:
            chosen["cluster"] = tags[CLUSTER_TAG]
        if MISSING_FILES_TAG in tags:
            chosen.setdefault("refresh", {})["missing_files"] = tags[MISSING_FILES_TAG]
        return replace(project, settings=validated(Settings, chosen, "The run's tags"))

    @cached_property
    def build(self) -> Build:
        """Opened by the first asset, so that a mistake in the settings is that asset's failure."""
        project = self._project
        helper.start()
        with ExitStack() as opening:
            opening.enter_context(project.locked(self._progress))
            liveness.end_killed_runs(project, self._instance)
            self._wait_for_files()
            up_to_date.forget(project)
            if unread := unread_files(project):
                self._log(without_account_names(unread))
            opening.callback(self._after_closing, up_to_date.inputs_key(project))
            read_users_suites(project, TABLES.values())
            build = opening.enter_context(open_build(project, self._progress, TABLES.values()))
            self._held = opening.pop_all()
        return replace(build, refit=self._is_job(REFIT_JOB) or REFIT_TAG in self._run.tags)

    @cached_property
    def code_versions(self) -> dict[str, str]:
        return code_versions(self._project)

    @property
    def partitions(self) -> Partitions | None:
        return stored_partitions(self._project)

    def write(self, asset: Asset, window: Span) -> Outcome:
        self.attempted |= {*asset.names}
        self._progress(asset.name, logged=False)
        build, self._is_published, self._is_complete = self.build, False, False
        outcome = run_asset(asset, replace(build, window=window), self._run.run_id)
        self._has_failed_checks |= bool(outcome.failures)
        if asset.grain == "day" and not outcome.failures:
            record_partitions(self._project, build.staging)
        return outcome

    def publish(self) -> None:
        self._progress("publishing", logged=False)
        self._behind = publish_warehouse(self.build)
        self._log(f"Published {self._project.warehouse}.")
        self._is_published = True

    def publish_report(self) -> None:
        publish_page(self._project, self.build.db)
        self._is_complete = not self._behind

    def explained(self, events: Iterator[Any]) -> Iterator[Any]:
        """One at a time, since Dagster changes the signal handlers between them."""
        while True:
            with self._explaining():
                if (event := next(events, None)) is None:
                    return
            yield event

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """Turns what a user can put right into a failure with no traceback."""
        try:
            with keeping_interrupts():
                yield
        except Exception as cause:
            if (error := explained(cause)) is None:
                raise
            self._observer.failed(error)
            raise dg.Failure(without_account_names(str(error)), allow_retries=False) from None

    def close(self) -> None:
        with self._explaining(), self._held:
            if self._has_failed_checks:
                publish.publish_check_results(self._project, self.build.db)
            if self.attempted and not self._is_published:
                self._log("Not published. The next run that ends well publishes what was built.")
                warehouse.report_unpublished(self._instance, self._run.run_id)

    def _is_job(self, name: str) -> bool:
        return self._run.job_name in (name, self._location.name(name))

    def _wait_for_files(self) -> None:
        if UNATTENDED_TAG in self._run.tags:
            quiet = self._project.settings.refresh.quiet_seconds
            wait_until_written(
                self._project, self._progress, quiet, quiet + UNATTENDED_SECONDS_TO_WAIT
            )
        else:
            wait_until_written(self._project, self._progress)

    def _after_closing(self, inputs: str) -> None:
        if self._is_published:
            working.remove_if_published(self._project)
        if self._is_complete:
            up_to_date.remember(self._project, inputs)

    def _progress(self, message: str, logged: bool = True) -> None:
        self._observer.progress(f"[{len(self.attempted)}/{len(TABLES)}] {message}")
        if logged and time.monotonic() > self._last_logged + SECONDS_BETWEEN_LOG_LINES:
            self._last_logged = time.monotonic()
            self._log(message)


def project_resource(location: Location, observer: Observer | None) -> dg.ResourceDefinition:
    """Whoever gives an observer has launched the run, and shows that it is alive."""

    @contextmanager
    def open_run(context: dg.InitResourceContext) -> Iterator[ProjectRun]:
        run, instance, log = context.run, context.instance, context.log
        assert run
        assert instance
        assert log
        held = ProjectRun(location, run, instance, observer or Observer(), log.info)
        alive = nullcontext() if observer else liveness.alive(location.project, run.run_id)
        with alive, closing(held):
            yield held

    return dg.resource(description=f"The project in {location.project.root}.")(open_run)
