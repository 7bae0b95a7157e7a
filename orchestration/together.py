"""Several projects in one Dagster instance: each a code location, and a prefix of asset keys."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

import dagster as dg

from earspan.fingerprint import fingerprint
from earspan.orchestration.day_range import known_days
from earspan.orchestration.definitions import definitions
from earspan.orchestration.instance import dagster_home, prepared_home
from earspan.project import Project

PROJECTS_VARIABLE = "EARSPAN_PROJECTS"
ATTRIBUTE = "project_"


def named(projects: Sequence[Project]) -> dict[str, Project]:
    """By their folders, numbered where two are alike. The order given does not matter."""
    names: dict[str, Project] = {}
    for root, project in sorted({project.root: project for project in projects}.items()):
        name = stem = re.sub(r"\W+", "_", root.name, flags=re.ASCII).strip("_") or "project"
        for number in range(2, len(names) + 2):
            name = f"{stem}_{number}" if name in names else name
        names[name] = project
    return names


def common_home(projects: dict[str, Project]) -> Path:
    """Every project keeps its own history, so this folder can be deleted while no UI is up."""
    first = next(iter(projects.values()))
    places = {name: os.path.relpath(project.root, first.root) for name, project in projects.items()}
    return prepared_home(dagster_home(first) / "together" / fingerprint(places))


def __getattr__(attribute: str) -> dg.Definitions:
    """What Dagster loads for each project: a workspace can name an attribute, but pass nothing."""
    if not attribute.startswith(ATTRIBUTE):
        raise AttributeError(attribute)
    name = attribute.removeprefix(ATTRIBUTE)
    project = Project.open(json.loads(os.environ[PROJECTS_VARIABLE])[name])
    return definitions(project, known_days(project), prefix=(name,))
