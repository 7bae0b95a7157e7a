"""Each project's own Dagster home, shared by `run` and `ui`."""

import shutil
from pathlib import Path

import dagster as dg
from dagster._core.instance.ref import InstanceRef

from earspan.orchestration.event_log import Instance
from earspan.project import Project


def dagster_home(project: Project) -> Path:
    return prepared_home(project.state / "dagster")


def prepared_home(home: Path) -> Path:
    home.mkdir(parents=True, exist_ok=True)
    if not (home / "dagster.yaml").exists():
        # In one step: cut short by a kill or a full disk, it would leave telemetry on.
        unfinished = shutil.copyfile(Path(__file__).with_name("dagster.yaml"), home / "new.yaml")
        unfinished.replace(home / "dagster.yaml")
    return home


def open_instance(project: Project) -> dg.DagsterInstance:
    """Call it under the project's lock: two processes cannot set up one instance at a time."""
    return instance_at(dagster_home(project))


def instance_at(home: Path) -> dg.DagsterInstance:
    # The dagster.yaml of an older project does not name the class.
    ours = {"instance_class": {"module": Instance.__module__, "class": Instance.__name__}}
    return dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(home), overrides=ours))
