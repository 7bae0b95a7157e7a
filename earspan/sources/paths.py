"""Which files a path stands for, and how they are named in tables and logs."""

import glob
import os
import re
from pathlib import Path

from earspan.errors import EarspanError
from earspan.fingerprint import fingerprint
from earspan.sources.archives import Unpacker, is_archive

# What browsers, sync clients and scripts call a file until it is complete.
UNFINISHED_SUFFIXES = {".part", ".partial", ".tmp", ".crdownload", ".download", ".filepart"}

DELTA_LOG = "_delta_log"
OTHER_TABLES = {"Apache Iceberg": "metadata/*.metadata.json", "Apache Hudi": ".hoodie/hoodie.*"}
# Services put the account's name into the name of its export.
ACCOUNT_IN_FILE_NAME = re.compile(
    r"(?<=listenbrainz_)[^/\\]+(?=_\d{9,})|[^/\\\s]+(?=_lb-\d{4}-\d\d-\d\d)"
    r"|(?:(?<=scrobbles-)|(?<=recenttracks-))[^/\\]+(?=-\d{9,})|(?<=lastfmstats-)[^/\\.]+"
)


def files_on_disk(path: str, root: Path) -> list[Path]:
    """Of a file, folder or glob; for a path into an archive, the archive."""
    target = absolute(root / Path(path).expanduser())
    if file := next((step for step in (target, *target.parents) if step.is_file()), None):
        return [file]
    pattern = Path(glob.escape(str(target))) / "**" if target.is_dir() else Path(path).expanduser()
    matches = glob.glob(str(pattern), root_dir=root, recursive=True)  # noqa: PTH207
    files = [absolute(root / match) for match in matches if not _is_litter(Path(match))]
    files = [file for file in files if file.is_file() and not _is_unfinished(file, target)]
    commits = {folder: _latest_commit(folder) for folder in {file.parent for file in files}}
    return sorted({commits[file.parent] or file for file in files})


def table_of(file: Path) -> Path:
    """A Delta table's folder for a file of its log, and otherwise the file itself."""
    return file.parents[1] if file.parent.name == DELTA_LOG else file


def _latest_commit(folder: Path) -> Path | None:
    """It stands for the whole Delta table that holds this folder, where deleted files linger."""
    logs = (path / DELTA_LOG for path in (folder, *folder.parents))
    commits = (file for log in logs if log.is_dir() for file in log.glob("[0-9]*.json"))
    return max(commits, default=None)


def _refuse_other_tables(folders: set[Path]) -> None:
    for folder in {path for own in folders for path in (own, *own.parents)}:
        for kind, sign in OTHER_TABLES.items():
            if (folder / sign).parent.is_dir() and any(folder.glob(sign)):
                raise EarspanError(
                    f"{folder} is an {kind} table, whose files include deleted rows. Export it "
                    "to Parquet."
                )


def expand(path: str, root: Path, unpacker: Unpacker) -> list[Path]:
    """The files to read, with every archive replaced by its members."""
    target = absolute(root / Path(path).expanduser())
    files, on_disk = [], files_on_disk(path, root)
    _refuse_other_tables({file.parent for file in on_disk})
    for file in on_disk:
        inside = target.relative_to(file) if target.is_relative_to(file) else Path()
        if is_archive(file):
            files += expand(str(inside), unpacker.unpack(file), unpacker)
        elif inside == Path():
            files.append(file)
    if not files:
        raise EarspanError(f"No file is at {target}. Correct the path, or put the file back.")
    return files


def series_of(file: Path) -> str:
    """The same for files that differ only in a number or a date."""
    return re.sub(r"[\d_-]", "", file.name)


def absolute(path: Path) -> Path:
    return Path(os.path.normpath(path))


def project_path(file: Path, root: Path) -> str:
    """Relative inside the project, so that the folder can move."""
    return file.relative_to(root).as_posix() if file.is_relative_to(root) else str(file)


def without_account_names(text: str) -> str:
    return ACCOUNT_IN_FILE_NAME.sub(lambda name: f"#{fingerprint(name[0])[:6]}", text)


def _is_litter(file: Path) -> bool:
    """What macOS adds to a zip, and the lock file of an open workbook. Globs skip hidden files."""
    return "__MACOSX" in file.parts or file.name.startswith("~$")


def _is_unfinished(file: Path, target: Path) -> bool:
    """By any name that the user did not type: Safari and Spark write into a folder."""
    names = set(file.parts) - set(target.parts)
    return "_temporary" in names or any(
        Path(name).suffix.lower() in UNFINISHED_SUFFIXES for name in names
    )
