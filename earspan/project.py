"""A project folder: its settings and where its files are."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from earspan.errors import EarspanError
from earspan.settings import Settings
from earspan.settings.file import read_settings

SETTINGS_FILE = "earspan.toml"
PROJECT_VARIABLE = "EARSPAN_PROJECT"

# Told what long work is doing, in a few words.
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Project:
    root: Path
    settings: Settings

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        file = Path(folder) / SETTINGS_FILE
        if not file.is_file():
            raise EarspanError(
                f"{folder} is not an Earspan project: it has no {SETTINGS_FILE}. "
                "Make one with `earspan init DIR --from PATH`, or try `earspan demo`."
            )
        return cls(Path(folder).resolve(), read_settings(file))

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def report(self) -> Path:
        return self.root / "report" / "index.html"

    @property
    def state(self) -> Path:
        return self.root / ".earspan"

    @property
    def working_database(self) -> Path:
        return self.state / "working.duckdb"

    @property
    def scratch(self) -> Path:
        """Temporary files of whoever holds the lock."""
        return self.state / "scratch"

    @property
    def running(self) -> Path:
        """A locked file for each run that is under way or waits its turn."""
        return self.state / "running"

    def keep(self, file: Path, content: bytes) -> None:
        """Write a small file in one step, unless it has this content. Call it under the lock."""
        if not file.exists() or file.read_bytes() != content:
            unfinished = self.scratch / file.name
            unfinished.write_bytes(content)
            unfinished.replace(file)

    @contextmanager
    def locked(self, progress: Progress) -> Iterator[None]:
        """Wait for our turn to write. The system frees the lock if its holder is killed."""
        self.state.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.state / "run.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress("waiting for another run of this project")
            lock.acquire()
        try:
            self._empty_scratch()  # of a killed run
            yield
        finally:
            try:
                self._empty_scratch()
            finally:
                lock.release()

    def _empty_scratch(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(exist_ok=True)
