"""Dagster's `code_version` of each step, by which the UI marks assets as out of date.

It rests on what the step was seen to use. Definitions load while a run may hold the working
database, so each run leaves that in a file.
"""

from pathlib import Path

from pydantic import TypeAdapter

from earspan.assets import status
from earspan.assets.recipes import code_version
from earspan.assets.registry import STEPS
from earspan.assets.watching import Uses
from earspan.project import Project
from earspan.sql.database import Connection

_JSON = TypeAdapter(dict[str, Uses])


def uses_file(project: Project) -> Path:
    return project.state / "uses.json"


def record_uses(project: Project, db: Connection) -> None:
    uses = {name: row.uses for name, row in sorted(status.read(db).items())}
    project.keep(uses_file(project), _JSON.dump_json(uses))


def code_versions(project: Project) -> dict[str, str]:
    file = uses_file(project)
    uses = _JSON.validate_json(file.read_bytes()) if file.exists() else {}
    return {
        step.name: code_version(step, project.settings, uses.get(step.name, Uses()))
        for step in STEPS
    }
