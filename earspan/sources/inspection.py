"""What the readers make of some files, with no project."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from earspan.errors import EarspanError
from earspan.project import Progress, Project
from earspan.settings import Settings
from earspan.sources.archives import unpacking
from earspan.sources.discovery import parts_of, recognise
from earspan.sources.inputs import INPUTS
from earspan.sources.paths import table_of
from earspan.sources.staged_views import EVENTS, expose
from earspan.sources.staging import Staging
from earspan.sql import files
from earspan.store.database import new_session, records
from earspan.store.memory import limit_memory
from earspan.store.working import expose_settings

TABLES_SHOWN = 10


def inspect(paths: Sequence[str], settings: Settings, progress: Progress) -> dict[str, Any]:
    """Rows are those of the events; if there are none, those of the other inputs."""
    with unpacking() as unpacker:
        sources, _ = recognise(paths, settings, unpacker)
        columns = [
            {"file": str(unpacker.known_as(table_of(part.file))), "input": part.input}
            | {"columns": dict(part.columns), "unused": list(part.unused)}
            for part in parts_of(sources, settings, Path.cwd(), unpacker)
            if part.source.format == "plain"
        ]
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
    return {"format": formats, **summary, "dropped": dropped, "notes": notes, "tables": columns}


def in_words(summary: dict[str, Any]) -> str:
    dropped = ", ".join(f"{count:,} {reason}" for reason, count in summary["dropped"].items())
    figures: dict[str, Any] = summary | {"dropped": dropped or "nothing"}
    notes = figures.pop("notes") + [
        f"{Path(own['file']).name} as {own['input']}: "
        + ", ".join(f"{role} is {name}" for role, name in own["columns"].items())
        + (f"; not used: {', '.join(own['unused'])}" if own["unused"] else "")
        for own in figures.pop("tables")[:TABLES_SHOWN]
    ]
    lines = [
        f"{key:10} {value:,}" if isinstance(value, int) else f"{key:10} {value or 'undated'}"
        for key, value in figures.items()
    ]
    return "\n".join([*lines, *notes])
