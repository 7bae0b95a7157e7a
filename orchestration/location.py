"""What Dagster loads: the project named by EARSPAN_PROJECT, or else the demo."""

import os
from pathlib import Path

from earspan.orchestration.day_range import known_days
from earspan.orchestration.definitions import definitions
from earspan.project import PROJECT_VARIABLE, Project
from earspan.scaffold import ensure_demo

_folder = os.environ.get(PROJECT_VARIABLE)
_project = Project.open(_folder) if _folder else ensure_demo(Path("demo"))

defs = definitions(_project, known_days(_project))
