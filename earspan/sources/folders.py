"""Folders that keep filling: the sources that `init` would find in them today."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from earspan.fingerprint import fingerprint, reading_fingerprint
from earspan.project import Project
from earspan.settings import Settings, Source
from earspan.sources.archives import unpacking
from earspan.sources.arrivals import file_versions, unlisted_files
from earspan.sources.discovery import recognise
from earspan.sources.paths import absolute, files_on_disk, project_path

_FOUND = TypeAdapter(tuple[str, list[Source]])


def watching_folders(project: Project, paths: Sequence[str]) -> Settings:
    """A new project's settings, with the folders among the paths that it was made from.

    What they hold now goes into `skip`, so that a source that the user deletes stays out.
    """
    given = (absolute(Path.cwd() / Path(path).expanduser()) for path in paths)
    folders = tuple(project_path(folder, project.root) for folder in given if folder.is_dir())
    if not folders or "folders" in project.settings.refresh.model_fields_set:
        return project.settings
    unused = unlisted_files(_with_refresh(project, folders=folders))
    skip = [source.path for source in project.settings.sources if not source.borrow]
    skip += [project_path(file, project.root) for file in unused]
    return _with_refresh(project, folders=folders, skip=tuple(skip)).settings


def as_files_are_now(project: Project) -> Project:
    """With sources for the new files in `refresh.folders`, and none for withdrawn ones."""
    sources = project.settings.sources
    if not project.settings.refresh.folders:
        return project
    present = [source for source in sources if files_on_disk(source.path, project.root)]
    new = _new_sources(project, present)
    kinds = {(source.format, source.input, source.borrow) for source in (*present, *new)}

    def is_withdrawn(source: Source) -> bool:
        """Not a mistyped path, a missing drive or the last file of its kind: those are errors."""
        return (
            source not in present
            and source.path in project.settings.refresh.skip
            and (project.root / source.path).parent.is_dir()
            and (source.format, source.input, source.borrow) in kinds
        )

    now = (*(source for source in sources if not is_withdrawn(source)), *new)
    return Project(project.root, project.settings.model_copy(update={"sources": now}))


def _new_sources(project: Project, present: list[Source]) -> list[Source]:
    if not (unlisted := unlisted_files(project)):
        return []
    settings, cache = project.settings, project.state / "recognised.json"
    files = [project_path(file, project.root) for file in unlisted]
    reading = (reading_fingerprint(), settings.sources, settings.columns, settings.reading)
    key = fingerprint(reading, files, file_versions(project))
    if cache.exists() and (stored := _FOUND.validate_json(cache.read_bytes()))[0] == key:
        return stored[1]
    project.scratch.mkdir(parents=True, exist_ok=True)
    found = _recognised(project, present, set(unlisted))
    project.keep(cache, _FOUND.dump_json((key, found)))
    return found


def _recognised(project: Project, present: list[Source], unlisted: set[Path]) -> list[Source]:
    """Among the known files, which decide much: beside events.csv, likes.csv is not listening."""
    root = project.root
    known = {file for s in present if not s.borrow for file in files_on_disk(s.path, root)}
    with unpacking(project.scratch) as unpacker:
        found, _ = recognise([*map(str, sorted(known | unlisted))], project.settings, unpacker)
    # Another service's export in the same folder is not more of this data set.
    formats = {"plain", *(source.format for source in project.settings.sources)}
    new = []
    for source in (source for source in found if source.format in formats):
        files = set(files_on_disk(source.path, root))
        paths = [Path(source.path)] if files <= unlisted else sorted(files & unlisted)
        # The reader finds whose listening it is, from the exports that already have a name.
        new += [
            source.model_copy(update={"path": project_path(p, root), "user": None}) for p in paths
        ]
    return new


def _with_refresh(project: Project, **changes: tuple[str, ...]) -> Project:
    refresh = project.settings.refresh.model_copy(update=changes)
    return Project(project.root, project.settings.model_copy(update={"refresh": refresh}))
