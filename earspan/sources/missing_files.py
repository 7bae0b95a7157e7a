"""Which files the tables were loaded from, and which of those are gone."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from earspan.errors import EarspanError
from earspan.project import Project
from earspan.settings import Source
from earspan.sources.arrivals import listed_files, unlisted_files
from earspan.sources.manifest import Staged
from earspan.sources.names import some_of
from earspan.sources.paths import absolute, files_on_disk, project_path, without_account_names
from earspan.sql.store.tables import SOURCES
from earspan.store import writing
from earspan.store.database import Connection


def missing_files(
    db: Connection, project: Project, staged: Iterable[Staged]
) -> dict[str, list[str]]:
    """By input. Not a file that is still there, and was only taken out of the settings."""
    present = {outcome.file for part in staged for outcome in part.outcomes}
    loaded = db.execute(f"SELECT input, file FROM {SOURCES.name} ORDER BY ALL").fetchall()
    missing = defaultdict(list)
    if unread := [(name, file) for name, file in loaded if file not in present]:
        named = {*listed_files(project), *unlisted_files(project)}
        for name, file in unread:
            on_disk = files_on_disk(file, project.root)
            if not on_disk or named.intersection(on_disk):
                missing[name].append(file)
    return missing


def was_loaded(db: Connection, project: Project, source: Source) -> bool:
    loaded = db.execute(f"SELECT file FROM {SOURCES.name}").fetchall()
    return bool(named_by(source, project, (file for (file,) in loaded)))


def named_by(source: Source, project: Project, files: Iterable[str]) -> list[str]:
    """Those of these files that it would read if they were there."""
    target = absolute(project.root / Path(source.path).expanduser())
    path = without_account_names(project_path(target, project.root))
    pattern = path.replace("**/", "*")
    return [
        f for f in files if f == path or fnmatchcase(f, pattern) or fnmatchcase(f, f"{pattern}/*")
    ]


def note_loaded(
    db: Connection, inputs: Collection[str], staged: Iterable[Staged], kept: Collection[str] = ()
) -> None:
    """These inputs now have the rows of these parts, and still those of the files `kept`."""
    db.execute(
        f"DELETE FROM {SOURCES.name} "
        "WHERE list_contains(?, input) AND NOT list_contains(?::TEXT[], file)",
        [[*inputs], [*kept]],
    )
    rows = (
        {"input": part.input, "file": own.file, "digest": part.digest}
        | {"reading": " ".join(part.readings[own.file])}
        for part in staged
        for own in part.outcomes
        if own.outcome == "kept" and own.file not in kept
    )
    writing.append_records(db, SOURCES, rows)


def rows_at_stake(files: Collection[str], rows: int, table: str) -> EarspanError:
    return EarspanError(
        f"{some_of(sorted(files))}: gone, emptied or replaced, and no other "
        f"file has {rows:,} row{'s' * (rows != 1)} that {table} has from there. Nothing was "
        'published. Put it back, or choose: refresh.missing_files = "keep" keeps such rows, '
        "as for rotated logs, and `earspan run --missing-files drop` unloads them."
    )
