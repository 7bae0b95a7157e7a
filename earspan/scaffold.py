"""Making projects: from a user's files, or the demo."""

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
from earspan.sources.discovery import parts_of, recognise
from earspan.sources.folders import watching_folders
from earspan.sources.paths import project_path
from earspan.sources.reader import Part
from earspan.sources.simulation.arms import ARMS
from earspan.sources.simulation.files import is_simulated, write_simulation
from earspan.sources.simulation.service import Service

DEMO_SETTINGS = ("rankers.enabled=true",)


@dataclass(frozen=True)
class NewProject:
    project: Project
    parts: list[Part]
    unused_files: list[Path]

    def describe(self) -> list[str]:
        """How each file was understood, so that a wrong guess is seen before any number is."""
        alike: dict[str, list[Path]] = {}
        with_own_part = {part.file for part in self.parts}
        for part in self.parts:
            notes = [f"{plain} is {own}" for plain, own in part.columns.items() if plain != own]
            notes += [f"not used: {', '.join(part.unused)}"] if part.unused else []
            whose = f" of {part.source.user}" if part.source.user else ""
            what = f"{'borrowed ' if part.source.borrow else ''}{part.input}{whose}"
            how = "; ".join([f"{what} ({part.source.format})", *notes])
            further = [file for file in part.needs if file not in with_own_part]
            alike.setdefault(how, []).extend([part.file, *further])
        if self.unused_files:
            alike["not used"] = self.unused_files
        return [f"{_some_names(files)}: {how}" for how, files in alike.items()]


def _some_names(files: list[Path], most: int = 5) -> str:
    more = f" and {len(files) - most:,} more" if len(files) > most else ""
    return ", ".join(file.name for file in files[:most]) + more


def init_project(
    folder: Path, paths: Sequence[str], assignments: Sequence[str] = (), borrow: Sequence[str] = ()
) -> NewProject:
    root, settings = folder.resolve(), from_assignments(Settings, assignments)
    if (root / SETTINGS_FILE).exists():
        raise EarspanError(
            f"{folder} is already a project. Edit its {SETTINGS_FILE}, or name another."
        )
    with unpacking() as unpacker:
        own, unused = recognise(paths, settings, unpacker)
        lent = _lenders(borrow, settings, unpacker)
        parts = parts_of([*own, *lent], settings, Path.cwd(), unpacker)
        simulated = any(is_simulated(part.file) for part in parts)
    if borrow:
        _require_something_to_lend(
            [part for part in parts if part.source.borrow], ", ".join(borrow)
        )
    if not any(part.input == "events" for part in parts):
        raise EarspanError(
            f"No listening was found in {', '.join(paths)}. It takes a table with a user and an "
            "item column: name the file events.csv, or give its path alone."
        )
    suggested = [assignment for part in parts for assignment in part.suggests]
    suggested += ["simulated=true"] if simulated else []
    if simulated and any(part.file.name == "assignments.csv" for part in parts):
        suggested.append(f"experiments.arm_order={list(ARMS)}")
    sources = [s.model_copy(update={"path": project_path(Path(s.path), root)}) for s in own + lent]
    chosen = from_assignments(Settings, [*suggested, *assignments]).model_dump(exclude_unset=True)
    settings = validated(Settings, chosen | {"sources": sources}, "--borrow")
    root.mkdir(parents=True, exist_ok=True)
    settings = watching_folders(Project(root, settings), paths)
    (root / SETTINGS_FILE).write_text(render_settings(settings), encoding="utf-8")
    return NewProject(Project.open(root), parts, unused)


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
            write_simulation(folder / "input", Service(experiment=True))
            init_project(folder, [str(folder / "input")], DEMO_SETTINGS)
    project = Project.open(folder)
    if not project.settings.simulated:
        raise EarspanError(
            f"{folder} is a project with real data. Name another folder for the demo."
        )
    return project
