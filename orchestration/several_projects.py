"""Several projects in one Dagster instance: each a code location, and a prefix of asset keys."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from earspan.errors import EarspanError
from earspan.orchestration.definitions import code_location
from earspan.orchestration.instance import instance_at, note_other_home, prepared_home
from earspan.orchestration.liveness import KILLED
from earspan.project import Project

PROJECTS_VARIABLE = "EARSPAN_PROJECTS"
ATTRIBUTE = "project_"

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
def own_home(home: Path, projects: Sequence[Project]) -> Iterator[Path]:
    """The folder for the instance, which one UI at a time may use."""
    if ".earspan" in home.parts or home.is_file():
        raise EarspanError(f"--together needs a folder of its own for the UI, and not {home}.")
    try:
        lock = FileLock(prepared_home(home) / "ui.lock", blocking=False).acquire()
    except Timeout:
        raise EarspanError(f"Another UI is using {home}. Stop it, or name another.") from None
    with lock:
        with instance_at(home) as instance:
            # Only its last UI could have run them.
            for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
                instance.report_run_failed(run, KILLED)
        for project in projects:
            note_other_home(project, home)
        yield home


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
    return code_location(json.loads(os.environ[PROJECTS_VARIABLE])[name], name)
