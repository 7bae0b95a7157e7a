"""Whatever reads all the events stays within `memory_limit`, also before the run itself."""

import pytest

from earspan.orchestration import day_range
from earspan.project import Project
from earspan.sources import inspection, staged_views
from earspan.sql.database import scalar
from tests.support import project_from, quiet


@pytest.mark.parametrize("module", [day_range, inspection])
def test_duckdb_gets_half(tmp_path, monkeypatch, module):
    events = "user_id,item_id,played_at\nu,a,2024-01-05\n"
    project = Project.open(project_from(tmp_path, "memory_limit=512MiB", events=events))
    limits = []

    def expose(db, *arguments):
        limits.append(scalar(db, "SELECT current_setting('memory_limit')"))
        staged_views.expose(db, *arguments)

    monkeypatch.setattr(module, "expose", expose)
    day_range.refresh_days(project, quiet)
    inspection.inspect([str(tmp_path / "input")], project.settings, quiet)
    assert limits == ["256.0 MiB"]
