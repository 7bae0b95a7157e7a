"""Copying finished runs between a project's own Dagster history and that of a UI of several.

So a project's folder always holds its whole history, wherever its runs were launched.
"""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar, cast

import dagster as dg
from dagster._core.definitions.data_version import NULL_EVENT_POINTER
from dagster._core.storage.dagster_run import FINISHED_STATUSES
from dagster._core.storage.tags import BACKFILL_ID_TAG, CODE_LOCATION_TAG, REPOSITORY_LABEL_TAG

from earspan.orchestration.instance import wipe_traces
from earspan.orchestration.liveness import KILLED
from earspan.project import Progress, Project

OWN_LOCATION = "earspan"
# On a run of the common instance, once the project's own has it too.
PROJECT_TAG = "earspan/project"
# A run shows no sign of life in the moments of its start and end.
SECONDS_WITHOUT_SIGN = 120
INPUT_VERSION, INPUT_POINTER = "dagster/input_data_version/", "dagster/input_event_pointer/"
# A copy has no origin to be queued from. A planned check outlasts the deletion of its run, and
# would stand twice after a copy that was cut short.
NOT_COPIED = (dg.DagsterEventType.RUN_ENQUEUED, dg.DagsterEventType.ASSET_CHECK_EVALUATION_PLANNED)

Stored = TypeVar("Stored")
Rekey = Callable[[list[str]], list[str]]


@dataclass(frozen=True)
class SharedHistory:
    name: str
    project: Project
    own: dg.DagsterInstance
    common: dg.DagsterInstance

    def exchange(self, progress: Progress = lambda _: None) -> None:
        ours = {REPOSITORY_LABEL_TAG: _label(self.name)}
        self._end_abandoned(self.own, {})
        self._end_abandoned(self.common, ours)
        in_both = set(self.common.get_run_ids(dg.RunsFilter(tags={PROJECT_TAG: self.name})))
        for run_id in _finished(self.common, ours):
            if run_id not in in_both:
                _copy(run_id, self.common, self.own, OWN_LOCATION, lambda path: path[-1:], {})
                self.common.add_run_tags(run_id, {PROJECT_TAG: self.name})
                in_both.add(run_id)
        at_home = _finished(self.own, {})
        if deleted := in_both.difference(at_home):  # by hand, or by an erasure
            for run_id in deleted:
                self.common.delete_run(run_id)
            wipe_traces(Path(self.common.root_directory))
        new = [run_id for run_id in at_home if run_id not in in_both]
        for number, run_id in enumerate(new, 1):
            progress(f"reading the history of {self.name}: run {number} of {len(new)}")
            tags = {PROJECT_TAG: self.name}
            _copy(run_id, self.own, self.common, self.name, lambda path: [self.name, *path], tags)

    def _end_abandoned(self, instance: dg.DagsterInstance, tags: dict[str, str]) -> None:
        """A killed run's sign may have been cleared away by a process of the other instance."""
        started = dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED], tags=tags)
        for run in instance.get_runs(started):
            if not (self.project.running / run.run_id).exists():
                last = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
                if not last or last[0].timestamp < time.time() - SECONDS_WITHOUT_SIGN:
                    instance.report_run_failed(run, KILLED)


def _label(location: str) -> str:
    return f"__repository__@{location}"


def _finished(instance: dg.DagsterInstance, tags: dict[str, str]) -> list[str]:
    """Oldest first, since Dagster takes what it heard last for the latest."""
    return [*reversed(instance.get_run_ids(dg.RunsFilter(statuses=FINISHED_STATUSES, tags=tags)))]


def _copy(
    run_id: str,
    source: dg.DagsterInstance,
    target: dg.DagsterInstance,
    location: str,
    rekey: Rekey,
    tags: dict[str, str],
) -> None:
    record, runs = source.get_run_record_by_id(run_id), target.run_storage
    if record is None:
        return
    target.delete_run(run_id)  # what a copy that was cut short has left
    logged = source.all_logs(run_id)
    events = [_rekeyed(e, rekey) for e in logged if e.dagster_event_type not in NOT_COPIED]
    for event in events:
        _repoint(event, target)
        target.event_log_storage.store_event(event)
    run = _rekeyed(record.dagster_run, rekey)
    job = plan = None
    if run.job_snapshot_id and (job_snapshot := source.get_job_snapshot(run.job_snapshot_id)):
        job = runs.add_job_snapshot(_rekeyed(job_snapshot, rekey))
    if job and run.execution_plan_snapshot_id:
        steps = _rekeyed(source.get_execution_plan_snapshot(run.execution_plan_snapshot_id), rekey)
        plan = runs.add_execution_plan_snapshot(steps._replace(job_snapshot_id=job))
    # The UI would hide a run behind its backfill, which stays where it was launched.
    kept = {key: value for key, value in run.tags.items() if key != BACKFILL_ID_TAG}
    run = run._replace(
        tags=kept | {REPOSITORY_LABEL_TAG: _label(location), CODE_LOCATION_TAG: location} | tags,
        job_snapshot_id=job,
        execution_plan_snapshot_id=plan,
        remote_job_origin=None,
        job_code_origin=None,
    )
    runs.add_historical_run(run, record.create_timestamp)
    for event in events:
        if event.dagster_event and event.dagster_event.is_job_event:
            when = datetime.fromtimestamp(event.timestamp, UTC)
            runs.handle_run_event(run_id, event.dagster_event, when)


def _repoint(event: dg.EventLogEntry, target: dg.DagsterInstance) -> None:
    """Dagster tells what is stale by the row numbers of an asset's inputs in its own log."""
    made = event.asset_materialization
    tags = cast(dict[str, str], made.tags) if made and made.tags else {}
    for tag in (tag for tag in tags if tag.startswith(INPUT_POINTER)):
        asset = dg.AssetKey.from_user_string(tag.removeprefix(INPUT_POINTER))
        earlier = dg.AssetRecordsFilter(asset, before_timestamp=event.timestamp)
        latest = target.fetch_materializations(earlier, limit=1).records
        tags[tag] = str(latest[0].storage_id) if latest else NULL_EVENT_POINTER


def _rekeyed(stored: Stored, rekey: Rekey) -> Stored:
    """With every asset key in it changed."""

    def changed(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("__class__") == "AssetKey":
            return node | {"path": rekey(node["path"])}
        return {tag(key): value for key, value in node.items()}

    def tag(key: str) -> str:
        for kind in (INPUT_VERSION, INPUT_POINTER):
            if key.startswith(kind):
                return kind + "/".join(rekey(key.removeprefix(kind).split("/")))
        return key

    text = json.dumps(json.loads(dg.serialize_value(stored), object_hook=changed))  # type: ignore[arg-type]
    return dg.deserialize_value(text)  # type: ignore[return-value]
