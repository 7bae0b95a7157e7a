"""Folders that keep filling: which of their new files are more of the same input."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from earspan.errors import EarspanError
from earspan.fingerprint import fingerprint, reading_fingerprint
from earspan.project import SETTINGS_FILE, Project
from earspan.settings import Settings, Source
from earspan.sources.archives import Unpacker, unpacking
from earspan.sources.arrivals import file_versions, unlisted_files
from earspan.sources.names import some_of
from earspan.sources.paths import absolute, expand, files_on_disk, project_path, series_of, table_of
from earspan.sources.readers import READERS, plain
from earspan.sources.tables.plain_files import by_name, tables_among

_FOUND = TypeAdapter(tuple[str, list[Source]])


class _Kind(NamedTuple):
    """A source without its path, one of its files, and that file's columns."""

    source: Source
    file: Path
    shape: frozenset[str] | None


def watching_folders(project: Project, paths: Sequence[str]) -> Settings:
    """A new project's settings, with the folders among the paths that it was made from.

    What they hold now goes into `skip`, so that a source that the user deletes stays out.
    """
    given = (absolute(Path.cwd() / Path(path).expanduser()) for path in paths)
    folders = tuple({project_path(f, project.root): None for f in given if f.is_dir()})
    if not folders or "folders" in project.settings.refresh.model_fields_set:
        return project.settings
    unused = unlisted_files(_with_refresh(project, folders=folders))
    skip = [source.path for source in project.settings.sources if not source.borrow]
    skip += [project_path(table_of(file), project.root) for file in unused]
    return _with_refresh(project, folders=folders, skip=tuple(dict.fromkeys(skip))).settings


def as_files_are_now(project: Project) -> Project:
    """With sources for the new files in `refresh.folders`, and none for withdrawn ones."""
    sources = project.settings.sources
    if not project.settings.refresh.folders:
        return project
    present = [source for source in sources if files_on_disk(source.path, project.root)]
    new = _new_sources(project, present)
    kinds = {(source.format, source.input, source.borrow) for source in (*present, *new)}

    def is_withdrawn(source: Source) -> bool:
        """Not a mistyped path or a missing drive, which are errors."""
        return (
            source not in present
            and source.path in project.settings.refresh.skip
            and any(place.is_dir() for place in _places_of(source, project))
            and (
                (source.format, source.input, source.borrow) in kinds or project.warehouse.exists()
            )
        )

    now = (*(source for source in sources if not is_withdrawn(source)), *new)
    return replace(project, settings=project.settings.model_copy(update={"sources": now}))


def _places_of(source: Source, project: Project) -> list[Path]:
    """Its parent may be an archive or a folder that went with it, so also the watched folder."""
    path = Path(source.path)
    watched = filter(path.is_relative_to, map(Path, project.settings.refresh.folders))
    return [project.root / place for place in (path.parent, *watched)]


def unread_files(project: Project) -> str | None:
    """A sentence on the files that came into the folders and join no input."""
    paths = [Path(source.path) for source in as_files_are_now(project).settings.sources]
    # An archive has joined if one of its members has.
    joined = {own for path in paths for own in (path, *path.parents)}
    names = (project_path(table_of(file), project.root) for file in unlisted_files(project))
    if not (unread := [name for name in names if Path(name) not in joined]):
        return None
    return (
        f"Not read, as it is not like the project's other files: {some_of(unread)}. "
        f"Give it a source in {SETTINGS_FILE}, or add it to refresh.skip."
    )


def keep_unread(project: Project, file: Path) -> None:
    """For a file of results, which would otherwise come back as input."""
    name = project_path(file.resolve(), project.root)
    if file.resolve() in unlisted_files(project):
        with project.editing_settings("refresh.skip") as document:
            document["refresh"]["skip"] = [*project.settings.refresh.skip, name]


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
    root, settings = project.root, project.settings
    own = [source for source in settings.sources if not source.borrow]
    plain_sources = [source for source in own if source.format == "plain" and not source.query]
    with unpacking(project.scratch) as unpacker:
        tables = []
        for file in sorted(unlisted):
            with suppress(EarspanError):  # it is reported as unread
                tables += expand(str(file), root, unpacker)
        kinds = _kinds(project, plain_sources, unpacker)
        new = [
            source.model_copy(update={"path": str(unpacker.known_as(table_of(file)))})
            for file in tables_among(tables)
            for source in _like(file, kinds, settings)
        ]
        # Another service's export in the same folder is not more of this data set.
        formats = {source.format for source in own} - {"plain"}
        known = [
            file for s in present if s.format in formats for file in expand(s.path, root, unpacker)
        ]
        arrived = set(tables)
        for name in sorted(formats):
            for source in READERS[name].recognise([*known, *tables], settings):
                if Path(source.path) in arrived:
                    # The reader finds whose it is, from the exports that already have a name.
                    path = str(unpacker.known_as(Path(source.path)))
                    new.append(source.model_copy(update={"path": path, "user": None}))
    return [s.model_copy(update={"path": project_path(Path(s.path), root)}) for s in new]


def _kinds(project: Project, sources: list[Source], unpacker: Unpacker) -> list[_Kind]:
    kinds = []
    for source in sources:
        files = [Path(re.sub(r"\[0-9\]|[*?]", "", source.path))]
        shape = None
        with suppress(EarspanError):  # all its files are gone
            files = expand(source.path, project.root, unpacker)
            shape = plain.shape_of(files[-1], source, project.settings)
        kinds.append(_Kind(source.model_copy(update={"path": ""}), files[-1], shape))
    return kinds


def _like(file: Path, kinds: list[_Kind], settings: Settings) -> list[Source]:
    """The sources whose files have its columns, and are named as it is.

    Beside events.csv, likes.csv is not listening. Where no file is left to show the columns, the
    name must be of the same series.
    """
    shape = cache(lambda source: plain.shape_of(file, source, settings))
    named = partial(by_name, attempt=partial(plain.attempt, settings))
    fitting = [kind for kind in kinds if (own := shape(kind.source)) and kind.shape in (own, None)]
    alike = [kind for kind in fitting if series_of(kind.file) == series_of(file)] or [
        kind for kind in fitting if kind.shape and named(kind.file) == named(file)
    ]
    sources = [*dict.fromkeys(kind.source for kind in alike)]
    # Two ways to read it as one input, such as with two contexts, leave it to the user.
    return sources if len({source.input for source in sources}) == len(sources) else []


def _with_refresh(project: Project, **changes: tuple[str, ...]) -> Project:
    refresh = project.settings.refresh.model_copy(update=changes)
    return Project(project.root, project.settings.model_copy(update={"refresh": refresh}))
