"""The private database that runs write to. Open it only while holding the project's lock."""

from earspan.project import Project
from earspan.settings import Settings
from earspan.sql import files, writing
from earspan.sql.database import Connection, attach, new_session, set_variables
from earspan.sql.erasure import finish_erasure
from earspan.sql.format_version import refuse_newer, stamp
from earspan.sql.memory import limit_memory
from earspan.sql.tables.bookkeeping import BOOKKEEPING


def make_ready(project: Project) -> None:
    """What must come before anything is read or written. Call it under the project's lock."""
    refuse_newer(project)
    project.upgrade_settings()
    finish_erasure(project)


def open_working_database(project: Project) -> Connection:
    make_ready(project)
    db = new_session(project.settings.timezone)
    limit_memory(db, project)
    attach(db, project.working_database, "working")
    db.execute("USE working")
    for table in BOOKKEEPING:
        writing.ensure(db, table)
    stamp(db)
    expose_settings(db, project.settings)
    return db


def expose_settings(db: Connection, settings: Settings) -> None:
    """Make each setting a variable, `tags.top` as `tags_top`, and define the rules on them."""
    for name, value in settings.model_dump(mode="json", exclude={"sources", "columns"}).items():
        if isinstance(value, dict):
            set_variables(db, **{f"{name}_{key}": inner for key, inner in value.items()})
        else:
            set_variables(db, **{name: value})
    set_variables(db, borrows=any(source.borrow for source in settings.sources))
    db.execute(files.macros("names") + files.macros("listening"))
