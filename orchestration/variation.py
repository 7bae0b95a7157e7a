"""A project's answers under other settings, worked out in a copy of what it has built."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from earspan.assets.core.build import open_build
from earspan.assets.core.runner import run_asset
from earspan.assets.registry import TABLES, with_upstream
from earspan.errors import EarspanError
from earspan.project import Progress, Project
from earspan.report.comparison import Side
from earspan.settings import Settings
from earspan.settings.file import from_assignments
from earspan.store.erasure import is_erasure_pending
from earspan.store.memory import reuse_freed_memory

REUSED = ("staged/*", "derived/*", "published", "erased")


@dataclass(frozen=True)
class _Copy(Project):
    """It reads the project's files and warehouse, and writes only to its own state."""

    own_state: Path = Path()

    @property
    def state(self) -> Path:
        return self.own_state

    def upgrade_settings(self) -> None:
        pass


def variation(
    project: Project, assignments: Sequence[str], progress: Progress
) -> tuple[Side, Side, list[str]]:
    """Both sides on today's files, and the steps that the settings called for."""
    own = project.settings.model_dump(mode="json", exclude_unset=True)
    settings = from_assignments(Settings, assignments, own)
    if settings.model_dump() == project.settings.model_dump():
        raise EarspanError("The project has these settings already, so nothing would differ.")
    if is_erasure_pending(project) or settings.erased != project.settings.erased:
        raise EarspanError("An erasure is not finished. Run the project first.")
    reuse_freed_memory()
    with _copied(project) as copy:
        before, _ = _answers(copy, project.root.name, progress)
        after, rebuilt = _answers(replace(copy, settings=settings), "variation", progress)
    return before, after, rebuilt


@contextmanager
def _copied(project: Project) -> Iterator[_Copy]:
    with TemporaryDirectory(prefix="earspan-") as name:
        copy = _Copy(project.root, project.settings, Path(name))
        for file in (own for pattern in REUSED for own in project.state.glob(pattern)):
            target = copy.state / file.relative_to(project.state)
            target.parent.mkdir(exist_ok=True)
            with suppress(FileNotFoundError, IsADirectoryError):  # those of a run under way
                shutil.copyfile(file, target)
        yield copy


def _answers(project: Project, name: str, progress: Progress) -> tuple[Side, list[str]]:
    rebuilt = []
    with project.locked(progress), open_build(project, progress, TABLES.values()) as build:
        for asset in with_upstream("ingest_ledger", "answers", "dataset"):
            progress(f"{name}: {asset.name}")
            outcome = run_asset(asset, build, "comparison")
            if outcome.failures:
                raise EarspanError(f"In {name}, {outcome.why_failed(asset)}")
            rebuilt += [asset.name] * outcome.rebuilt
        return Side.read(build.db, name, project.settings), rebuilt
