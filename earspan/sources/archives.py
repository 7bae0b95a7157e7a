"""Zip and tar archives, unpacked into a temporary folder for as long as they are being read."""

import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO

from earspan.errors import EarspanError
from earspan.sources import limits
from earspan.sources.streams import first_bytes, open_bytes

ZIP_MAGIC = b"PK\x03\x04"


def is_workbook(file: Path) -> bool:
    if first_bytes(file, 4) != ZIP_MAGIC or not zipfile.is_zipfile(file):
        return False
    with zipfile.ZipFile(file) as archive:
        return "xl/workbook.xml" in archive.namelist()


def is_archive(file: Path) -> bool:
    start = first_bytes(file, 262)
    return start[257:] == b"ustar" or (start.startswith(ZIP_MAGIC) and not is_workbook(file))


class Unpacker:
    """A member is known to users as if its archive were a folder: `export.zip/2024.json`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._archives: dict[Path, Path] = {}

    def unpack(self, archive: Path) -> Path:
        if done := [folder for folder, known in self._archives.items() if known == archive]:
            return done[0]
        if len(self._enclosing(archive)) >= limits.ARCHIVE_DEPTH:
            raise limits.nested_too_deeply(archive)
        folder = self._folder / f"{len(self._archives)}.unpacked" / archive.name
        folder.mkdir(parents=True)
        self._archives[folder] = archive
        budget = limits.UnpackingBudget(self.on_disk(archive))
        try:
            for count, (name, size, content) in enumerate(_members(archive)):
                budget.spend(size)
                if count >= limits.ARCHIVE_MEMBERS:
                    raise EarspanError(f"{archive} has over {count:,} members. Unpack it yourself.")
                with _new_file(folder, name, archive).open("xb") as file:
                    shutil.copyfileobj(content, file)
        except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError):
            raise EarspanError(
                f"{archive} is damaged, cut short or encrypted. Download it again, or unpack it "
                "yourself."
            ) from None
        return folder

    def known_as(self, file: Path) -> Path:
        for folder in self._enclosing(file):
            file = self._archives[folder] / file.relative_to(folder)
        return file

    def on_disk(self, file: Path) -> Path:
        """The file itself, or the outermost archive that it came from."""
        folders = self._enclosing(file)
        return self._archives[folders[-1]] if folders else file

    def in_users_words(self, message: str) -> str:
        for folder, archive in reversed(self._archives.items()):
            message = message.replace(str(folder), str(archive))
        return message

    def _enclosing(self, file: Path) -> list[Path]:
        """The folders of the archives that hold this file, innermost first."""
        folder = next((path for path in (file, *file.parents) if path in self._archives), None)
        return [folder, *self._enclosing(self._archives[folder])] if folder else []


@contextmanager
def unpacking(parent: Path | None = None) -> Iterator[Unpacker]:
    """Nothing unpacked is kept: personal exports hold more than Earspan may store."""
    with TemporaryDirectory(dir=parent) as folder:
        unpacker = Unpacker(Path(folder))
        try:
            yield unpacker
        except EarspanError as error:
            raise EarspanError(unpacker.in_users_words(str(error)), private=error.private) from None


def _members(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    """Regular files only: links and devices are never created."""
    if first_bytes(archive, 4) == ZIP_MAGIC:
        with zipfile.ZipFile(archive) as zipped:
            for info in zipped.infolist():
                if not info.is_dir():
                    with zipped.open(info) as content:
                        yield info.filename, info.file_size, content
        return
    with open_bytes(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tarred:
        for member in tarred:
            if member.isfile() and (extracted := tarred.extractfile(member)):
                yield member.name, member.size, extracted


def _new_file(folder: Path, name: str, archive: Path) -> Path:
    path = PureWindowsPath(name)  # which knows both kinds of slash, and drives
    file = folder.joinpath(*path.parts)
    if path.anchor or ".." in path.parts or file.exists():
        raise EarspanError(f"{archive} has a member that is outside its folder, or is there twice.")
    file.parent.mkdir(parents=True, exist_ok=True)
    return file
