"""A project folder: its settings and where its files are."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import tomlkit
from filelock import BaseFileLock, FileLock, Timeout

from earspan.errors import EarspanError
from earspan.files import replacing
from earspan.settings import Settings
from earspan.settings.file import current_text, read_settings, replace_text
from earspan.settings.text import uncommented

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

    def suite_file(self, table: str) -> Path:
        return self.root / "expectations" / f"{table}.json"

    def suite_files(self) -> list[Path]:
        """Editors and copies from a Mac leave hidden files, which are no suites."""
        return sorted(self.suite_file("").parent.glob("[!.]*.[jJ][sS][oO][nN]"))

    @property
    def state(self) -> Path:
        return self.root / ".earspan"

    @property
    def working_database(self) -> Path:
        """It is there only while it holds something that a copy of the warehouse would not."""
        return self.state / "working.duckdb"

    @property
    def scratch(self) -> Path:
        """Temporary files of whoever holds the lock."""
        return self.state / "scratch"

    @property
    def derived(self) -> Path:
        """What is worked out from the listening and kept. It may be deleted between runs."""
        return self.state / "derived"

    @property
    def running(self) -> Path:
        """A locked file for each run that is under way or waits its turn."""
        return self.state / "running"

    @property
    def dropping(self) -> Path:
        """Exists while the working database has loaded files under `drop`, and is not published."""
        return self.state / "dropping"

    def keep(self, file: Path, content: bytes) -> None:
        """Write a small file in one step, unless it has this content. Call it under the lock."""
        if not file.exists() or file.read_bytes() != content:
            with replacing(file, by_way_of=self.scratch) as unfinished:
                unfinished.write_bytes(content)
                self.protect(unfinished)

    def protect(self, path: Path) -> None:
        """Close it to the group, and to others, if they cannot read the settings or the tables."""
        modes = [
            own.stat().st_mode
            for own in (self.root / SETTINGS_FILE, self.warehouse)
            if own.exists()
        ]
        closed = sum(bits for bits in (0o070, 0o007) if not all(m & bits & 0o044 for m in modes))
        if (mode := path.stat().st_mode) & closed:
            with suppress(PermissionError):  # another user's, in a project that a team shares
                path.chmod(mode & ~closed)

    @contextmanager
    def editing_settings(self, *keys: str) -> Iterator[tomlkit.TOMLDocument]:
        """The settings file, saved when the block ends. Name the keys that the block sets."""
        file = self.root / SETTINGS_FILE
        with self._settings_lock():
            document = tomlkit.parse(uncommented(current_text(file), keys))
            yield document
            replace_text(file, tomlkit.dumps(document))

    def upgrade_settings(self) -> None:
        """Once, so that a later edit to an old default counts as a choice."""
        file = self.root / SETTINGS_FILE
        # A file that cannot be replaced, such as a read-only mount, reads the same as it is.
        with suppress(OSError), self._settings_lock():
            if (text := current_text(file)) != file.read_text(encoding="utf-8-sig"):
                replace_text(file, text)

    def _settings_lock(self) -> BaseFileLock:
        """Not the run's lock: an edit should not wait for a run."""
        self.state.mkdir(exist_ok=True)
        return FileLock(self.state / "settings.lock")

    @contextmanager
    def locked(self, progress: Progress) -> Iterator[None]:
        """Wait for our turn to write. The system frees the lock if its holder is killed."""
        self.state.mkdir(parents=True, exist_ok=True)
        self.protect(self.state)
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
