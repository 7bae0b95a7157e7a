"""Several projects in one Dagster instance: each a code location, and a prefix of asset keys."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import uuid4

import dagster as dg
from filelock import FileLock, Timeout

from earspan.errors import EarspanError
from earspan.orchestration.day_range import known_days
from earspan.orchestration.definitions import definitions
from earspan.orchestration.instance import instance_at, open_instance, prepared_home
from earspan.orchestration.shared_history import SharedHistory
from earspan.project import Progress, Project

PROJECTS_VARIABLE = "EARSPAN_PROJECTS"
ATTRIBUTE = "project_"
STORAGE_MARK = "earspan/storage"

# Dagster's entry for each code location, and the variables that tell them where the projects are.
Workspace = tuple[list[dict[str, str]], dict[str, str]]


def named(projects: Sequence[Project]) -> dict[str, Project]:
    """By their folders, numbered where two are alike. The order given does not matter."""
    names: dict[str, Project] = {}
    for root, project in sorted({project.root: project for project in projects}.items()):
        name = stem = re.sub(r"\W+", "_", root.name, flags=re.ASCII).strip("_") or "project"
        for number in range(2, len(names) + 2):
            name = f"{stem}_{number}" if name in names else name
        names[name] = project
    return names


@contextmanager
def histories(
    projects: Mapping[str, Project], home: Path, progress: Progress
) -> Iterator[list[SharedHistory]]:
    """Each project's history and that in `home`, brought level at the start and at the end."""
    if ".earspan" in home.parts or home.is_file():
        raise EarspanError(f"--together needs a folder of its own for the UI, and not {home}.")
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(prepared_home(home) / "ui.lock", blocking=False))
        except Timeout:
            raise EarspanError(f"Another UI is using {home}. Stop it, or name another.") from None
        common = held.enter_context(instance_at(home))
        shared = []
        for name, project in projects.items():
            with project.locked(progress):
                own = held.enter_context(open_instance(project))
            shared.append(SharedHistory(name, project, own, common))
        _require_own_storage([common, *(history.own for history in shared)])
        for history in shared:
            history.exchange(progress)
            held.callback(history.exchange)
        yield shared


def _require_own_storage(instances: Sequence[dg.DagsterInstance]) -> None:
    """Copying a run from a database to the same one would delete it."""
    mark = uuid4().hex
    for instance in instances:
        cursors = instance.daemon_cursor_storage
        if cursors.get_cursor_values({STORAGE_MARK}).get(STORAGE_MARK) == mark:
            raise EarspanError(
                f"The dagster.yaml in {instance.root_directory} names a database that "
                "is taken. Give the UI and each project a database of its own."
            )
        cursors.set_cursor_values({STORAGE_MARK: mark})


def workspace(projects: Mapping[str, Project]) -> Workspace:
    modules = [
        {"module_name": __name__, "attribute": ATTRIBUTE + name, "location_name": name}
        for name in projects
    ]
    roots = {name: str(project.root) for name, project in projects.items()}
    return modules, {PROJECTS_VARIABLE: json.dumps(roots)}


def __getattr__(attribute: str) -> dg.Definitions:
    """What Dagster loads for each project: a workspace can name an attribute, but pass nothing."""
    if not attribute.startswith(ATTRIBUTE):
        raise AttributeError(attribute)
    name = attribute.removeprefix(ATTRIBUTE)
    project = Project.open(json.loads(os.environ[PROJECTS_VARIABLE])[name])
    return definitions(project, known_days(project), prefix=(name,))
