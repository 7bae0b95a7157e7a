"""A project folder: its settings and where its files are."""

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

    @contextmanager
    def locked(self, progress: Progress) -> Iterator[None]:
        """Wait for our turn to write. The system frees the lock if its holder is killed."""
        self.scratch.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.state / "run.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress("waiting for another run of this project")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
