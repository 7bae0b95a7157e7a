"""The days that the data span. Partitions are fixed when definitions load, so this is stored."""

from contextlib import suppress
from datetime import date
from pathlib import Path

from pydantic import TypeAdapter

from earspan.errors import EarspanError
from earspan.project import Progress, Project
from earspan.sources.arrivals import wait_until_written
from earspan.sources.staged_views import EVENTS, expose
from earspan.sources.staging import Staging
from earspan.sql.database import new_session, one_row
from earspan.sql.memory import limit_memory
from earspan.sql.working import expose_settings

# First and last day; None if no event is dated.
Days = tuple[date, date] | None

_JSON: TypeAdapter[Days] = TypeAdapter(Days)


def days_file(project: Project) -> Path:
    return project.state / "days.json"


def record_days(project: Project, staging: Staging) -> Days:
    """Call it under the project's lock."""
    days = _days(project, staging)
    project.keep(days_file(project), _JSON.dump_json(days))
    return days


def _days(project: Project, staging: Staging) -> Days:
    with new_session(project.settings.timezone) as db:
        limit_memory(db, project)
        expose_settings(db, project.settings)
        expose(db, staging, EVENTS)
        span = "SELECT min(played_at)::DATE, max(played_at)::DATE FROM staged_events"
        first, last = one_row(db, span)
    return (first, last) if first else None


def refresh_days(project: Project, progress: Progress) -> Days:
    with project.locked(progress):
        wait_until_written(project, progress)
        return record_days(project, Staging(project, progress))


def stored_days(project: Project) -> Days:
    file = days_file(project)
    return _JSON.validate_json(file.read_bytes()) if file.exists() else None


def known_days(project: Project) -> Days:
    if days_file(project).exists():
        return stored_days(project)
    # The UI should open even on bad input; a run then shows what is wrong.
    with suppress(EarspanError):
        return refresh_days(project, lambda _: None)
    return None
