"""Making projects: from a user's files, or the demo."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from earspan.errors import EarspanError
from earspan.project import SETTINGS_FILE, Project
from earspan.settings import Settings, Source
from earspan.settings.file import from_assignments, validated
from earspan.settings.text import render_settings
from earspan.sources.archives import Unpacker, unpacking
from earspan.sources.discovery import named_sources, parts_of, recognise
from earspan.sources.folders import watching_folders
from earspan.sources.inputs import LOOKUP
from earspan.sources.names import some_of
from earspan.sources.paths import absolute, project_path, table_of
from earspan.sources.reader import Part
from earspan.sources.readers import plain
from earspan.sources.simulation.arms import ARMS
from earspan.sources.simulation.files import is_simulated, write_simulation
from earspan.sources.simulation.service import Service
from earspan.sources.tables.plain_files import tables_among

DEMO_SERVICE = Service(
    experiment=True,
    spillover=0.5,
    attributes=True,
    favouring=0.15,
    novelty=0.2,
    sticking=0.05,
    mix_spread=0.8,
)
DEMO_SETTINGS = (
    *("rankers.enabled=true", "diversity.weeks=true"),
    'comparisons.cut_by=["country", "listening_mix"]',
)


@dataclass(frozen=True)
class NewProject:
    project: Project
    parts: list[Part]
    # Each with the reason, if the user named it.
    unused_files: dict[Path, str]

    def describe(self) -> list[str]:
        """How each file was understood, so that a wrong guess is seen before any number is."""
        alike: dict[str, list[Path]] = {}
        with_own_part = {part.file for part in self.parts}
        used = {part.file for part in self.parts if part.input != LOOKUP}
        for part in (p for p in self.parts if p.input != LOOKUP or p.file not in used):
            notes = [f"{plain} is {own}" for plain, own in part.columns.items() if plain != own]
            notes += [f"not used: {', '.join(part.unused)}"] if part.unused else []
            whose = f" of {part.source.user}" if part.source.user else ""
            what = f"{'borrowed ' if part.source.borrow else ''}{part.input}{whose}"
            how = "; ".join([f"{what} ({part.source.format})", *notes])
            further = [file for file in part.needs if file not in with_own_part]
            alike.setdefault(how, []).extend([part.file, *further])
        for file, reason in self.unused_files.items():
            alike.setdefault(f"not used{reason}", []).append(file)
        return [f"{_some_names(files)}: {how}" for how, files in alike.items()]


def _some_names(files: list[Path]) -> str:
    return some_of([table_of(file).name for file in files])


def init_project(
    folder: Path,
    paths: Sequence[str],
    assignments: Sequence[str] = (),
    borrow: Sequence[str] = (),
    roles: Sequence[Source] = (),
) -> NewProject:
    """`roles` are paths as they were typed, with the input that the user gave each."""
    root, settings = folder.resolve(), from_assignments(Settings, assignments)
    if (root / SETTINGS_FILE).exists():
        raise EarspanError(
            f"{folder} is already a project. Edit its {SETTINGS_FILE}, or name another."
        )
    with unpacking() as unpacker:
        named = [named_sources(role, unpacker) for role in roles]
        found, left = recognise(paths, settings, unpacker, {f for _, files in named for f in files})
        own = [*(source for sources, _ in named for source in sources), *found]
        lent = _lenders(borrow, settings, unpacker)
        parts = parts_of([*own, *lent], settings, Path.cwd(), unpacker)
        simulated = any(map(is_simulated, {part.file for part in parts}))
        if not any(part.input == "events" for part in parts):
            raise _no_listening([*left, *(part.file for part in parts)], settings)
        typed = {absolute(Path.cwd() / Path(path).expanduser()) for path in paths}
        is_plain = all(source.format == "plain" for source in own)
        unused = {f: _why_unused(f, settings, is_plain) if f in typed else "" for f in left}
    if borrow:
        _require_something_to_lend(
            [part for part in parts if part.source.borrow], ", ".join(borrow)
        )
    suggested = [assignment for part in parts for assignment in part.suggests]
    suggested += ["simulated=true"] if simulated else []
    if simulated and any(part.file.name == "assignments.csv" for part in parts):
        suggested.append(f"experiments.arm_order={list(ARMS)}")
    sources = [s.model_copy(update={"path": project_path(Path(s.path), root)}) for s in own + lent]
    chosen = from_assignments(Settings, [*suggested, *assignments]).model_dump(exclude_unset=True)
    settings = validated(Settings, chosen | {"sources": sources}, "--borrow")
    root.mkdir(parents=True, exist_ok=True)
    settings = watching_folders(Project(root, settings), [*paths, *(r.path for r in roles)])
    (root / SETTINGS_FILE).write_text(render_settings(settings), encoding="utf-8")
    return NewProject(Project.open(root), parts, unused)


def _no_listening(files: list[Path], settings: Settings) -> EarspanError:
    advice = "Name the log with --events PATH. It needs a column for the user and one for the item."
    tables = tables_among([*dict.fromkeys(files)])
    if logs := [file for file in tables if plain.attempt(settings, file, "events")]:
        return EarspanError(
            f"{_some_names(logs)} may be the listening log, or a list of tags or playlists. If it "
            "is the log, name it with --events."
        )
    for file in tables[:1]:
        try:
            plain.as_input(settings, file, "events")
        except EarspanError as error:
            return EarspanError(f"{error}\n{advice}", private=error.private)
    return EarspanError(f"No file was recognised as the listening log. {advice}")


def _why_unused(file: Path, settings: Settings, must_fit: bool) -> str:
    """Of a file that the user named. If it could be an input, they must say which."""
    for name in ("events", "item_tags", "playlists", "items", "users") if must_fit else ():
        if plain.attempt(settings, file, name):
            raise EarspanError(
                f"It is not clear what {file} is for. Name its role, as in {flag_of(name)} "
                f"{shlex.quote(str(file))}, or leave it out."
            )
    return ", as it was not recognised. A flag such as --events or --tags names a file's role"


def flag_of(input_name: str) -> str:
    return "--" + input_name.removeprefix("item_").replace("_", "-")


def _lenders(paths: Sequence[str], settings: Settings, unpacker: Unpacker) -> list[Source]:
    projects = [path for path in paths if (Path(path) / SETTINGS_FILE).is_file()]
    sources = [Source(format="project", path=str(Project.open(p).warehouse)) for p in projects]
    sources += recognise([path for path in paths if path not in projects], settings, unpacker)[0]
    return [source.model_copy(update={"borrow": True}) for source in sources]


def _require_something_to_lend(parts: list[Part], lender: str) -> None:
    if not any(part.input in ("item_tags", "item_vectors") for part in parts):
        raise EarspanError(f"There are no tags or vectors to borrow in {lender}.")
    if not any(part.input == "items" or "artist" in part.columns for part in parts):
        raise EarspanError(
            f"{lender} has no items file to name its artists. Make it a project, run that, and "
            "borrow from the project."
        )


def ensure_demo(folder: Path) -> Project:
    """The demo project in this folder, made first if it is not there."""
    (folder / ".earspan").mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".earspan" / "demo.lock"):  # Dagster loads code in several processes
        if not (folder / SETTINGS_FILE).exists():
            write_simulation(folder / "input", DEMO_SERVICE)
            init_project(folder, [str(folder / "input")], DEMO_SETTINGS)
    project = Project.open(folder)
    if not project.settings.simulated:
        raise EarspanError(
            f"{folder} is a project with real data. Name another folder for the demo."
        )
    return project
