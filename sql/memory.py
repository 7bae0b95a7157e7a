"""How much of the machine a session that handles whole tables may take."""

from earspan.project import Project
from earspan.sql.database import Connection, literal


def limit_memory(db: Connection, project: Project) -> None:
    db.execute(f"SET memory_limit = {literal(project.settings.database_memory)}")
    db.execute(f"SET temp_directory = {literal(str(project.scratch / 'spill'))}")
