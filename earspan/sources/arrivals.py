"""The files that a project reads, by size and time: which there are, and whether they are whole."""

import os
import re
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from earspan.errors import EarspanError
from earspan.project import SETTINGS_FILE, Progress, Project
from earspan.sources.paths import files_on_disk, project_path, without_account_names

# A backup would bring back corrected rows, and a log or a database may never be complete.
NOT_NEW_DATA = re.compile(
    r"(~|\.(bak|backup|old|orig|log|out|err|ipynb|duckdb|wal))$", re.IGNORECASE
)
QUIET_SECONDS, SECONDS_TO_WAIT = 2, 30


def listed_files(project: Project) -> set[Path]:
    sources = project.settings.sources
    return {file for source in sources for file in files_on_disk(source.path, project.root)}


def unlisted_files(project: Project) -> list[Path]:
    """In `refresh.folders`, but named by no source and not to be skipped."""
    root, refresh = project.root, project.settings.refresh
    if not refresh.folders:
        return []
    found = {file for folder in refresh.folders for file in files_on_disk(folder, root)}
    skipped = {file for path in refresh.skip for file in files_on_disk(path, root)}
    # The project may itself be in such a folder.
    ours = {root / SETTINGS_FILE, *root.glob(f"{project.warehouse.name}*")}
    return sorted(
        file
        for file in found - listed_files(project) - skipped - ours
        if project.report.parent not in file.parents
        and not (NOT_NEW_DATA.search(file.name) or _is_our_output(file))
    )


def file_versions(project: Project) -> dict[str, tuple[int, int, int]]:
    return {
        project_path(file, project.root): (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        for file, stat in _stats(project).items()
    }


def being_written(project: Project, quiet_seconds: float) -> str | None:
    """The name of a file that changed within so many seconds, or is open for writing."""
    for file, stat in _stats(project).items():
        # Not the time of modification, which a copy may take over from its original.
        if abs(time.time() - stat.st_ctime) < quiet_seconds or _is_open_for_writing(file):
            return without_account_names(project_path(file, project.root))
    return None


def wait_until_written(
    project: Project,
    progress: Progress,
    quiet_seconds: float | None = None,
    seconds_to_wait: float | None = None,
) -> None:
    deadline = time.monotonic() + (seconds_to_wait or SECONDS_TO_WAIT)
    while name := being_written(project, QUIET_SECONDS if quiet_seconds is None else quiet_seconds):
        if time.monotonic() > deadline:
            raise EarspanError(
                f"{name} is still being written, so nothing was read. Close the program that has "
                "it open, or run again once it is complete. If it is not input, add it to "
                "refresh.skip."
            )
        progress(f"waiting for {name} to be complete")
        time.sleep(0.25)


def _stats(project: Project) -> dict[Path, os.stat_result]:
    stats = {}
    for file in sorted({*listed_files(project), *unlisted_files(project)}):
        with suppress(FileNotFoundError):  # renamed since it was listed
            stats[file] = file.stat()
    return stats


def _is_our_output(file: Path) -> bool:
    """As after `earspan run > findings.txt`."""
    with suppress(OSError):
        return any(os.path.samestat(file.stat(), os.fstat(stream)) for stream in (1, 2))
    return False


def _is_open_for_writing(file: Path) -> bool:
    """Linux refuses a read lease on such a file. It tells only the owner, on local disks."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with file.open("rb") as opened:
            # A writer who comes while we hold the lease sets off a signal; this one is harmless.
            fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
