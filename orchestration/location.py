"""What Dagster loads: the project named by EARSPAN_PROJECT, or else the demo."""

import os
from pathlib import Path

from earspan.orchestration.definitions import code_location
from earspan.project import PROJECT_VARIABLE
from earspan.scaffold import ensure_demo

defs = code_location(os.environ.get(PROJECT_VARIABLE) or ensure_demo(Path("demo")).root)
