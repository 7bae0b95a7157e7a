"""What the readers make of some files, with no project."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from earspan.errors import EarspanError
from earspan.project import Progress, Project
from earspan.settings import Settings
from earspan.sources.archives import unpacking
from earspan.sources.discovery import recognise
from earspan.sources.inputs import INPUTS
from earspan.sources.staged_views import EVENTS, expose
from earspan.sources.staging import Staging
from earspan.sql import files
from earspan.store.database import new_session, records
from earspan.store.memory import limit_memory
from earspan.store.working import expose_settings


def inspect(paths: Sequence[str], settings: Settings, progress: Progress) -> dict[str, Any]:
    """Rows are those of the events; if there are none, those of the other inputs."""
    with unpacking() as unpacker:
        sources, _ = recognise(paths, settings, unpacker)
    if not sources:
        raise EarspanError(f"No file in {', '.join(paths)} is in a format that Earspan reads.")
    settings = settings.model_copy(update={"sources": tuple(sources)})
    with TemporaryDirectory() as folder, new_session(settings.timezone) as db:
        project = Project(Path(folder), settings)
        project.scratch.mkdir(parents=True)
        limit_memory(db, project)
        expose_settings(db, settings)
        staging = Staging(project, progress)
        expose(db, staging, {*EVENTS, *(part.input for part in staging.parts(INPUTS))})
        (summary,) = records(db, files.query("ingest/inspection"))
    formats = ", ".join(dict.fromkeys(source.format for source in sources))
    notes = sorted({note for part in staging.parts(INPUTS) for note in part.notes.values()})
    dropped = dict(summary["dropped"] or ())
    return {"format": formats, **summary, "dropped": dropped, "notes": notes}


def in_words(summary: dict[str, Any]) -> str:
    dropped = ", ".join(f"{count:,} {reason}" for reason, count in summary["dropped"].items())
    figures = summary | {"dropped": dropped or "nothing"}
    notes = figures.pop("notes")
    lines = [
        f"{key:10} {value:,}" if isinstance(value, int) else f"{key:10} {value or 'undated'}"
        for key, value in figures.items()
    ]
    return "\n".join([*lines, *notes])
