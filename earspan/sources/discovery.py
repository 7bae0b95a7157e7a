"""From the paths that a user gives to sources, and from sources to parts."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.archives import Unpacker
from earspan.sources.inputs import INPUTS
from earspan.sources.paths import absolute, expand, series_of, table_of
from earspan.sources.reader import Part
from earspan.sources.readers import READERS
from earspan.sources.streams import first_bytes
from earspan.sources.tables.databases import is_duckdb
from earspan.sources.tables.plain_files import tables_among
from earspan.store.database import identifier

MOST_FILES_TO_LIST = 10
OWN_NAMES = {*INPUTS, "artist_genres"}


def recognise(
    paths: Sequence[str], settings: Settings, unpacker: Unpacker, taken: Collection[Path] = ()
) -> tuple[list[Source], list[Path]]:
    """Sources, with absolute paths, and the files that no reader wanted."""
    by_path = {path: expand(path, Path.cwd(), unpacker) for path in paths}
    left = [*dict.fromkeys(file for own in by_path.values() for file in own if file not in taken)]
    sources: list[Source] = []
    sample = _one_of_each_kind(left)
    for name, reader in READERS.items():
        # Beside another format, only a file named as in the plain layout is ours.
        strict = name == "plain" and bool(sources)
        offered = [file for file in left if not strict or file.name.split(".")[0] in OWN_NAMES]
        if name != "plain" and sample and not reader.recognise(sample, settings):
            continue
        found = reader.recognise(offered, settings) if offered else []
        claimed = {source.path for source in found}
        left = [file for file in left if str(file) not in claimed]
        sources += found
    return _shortened(sources, by_path, unpacker), left


def named_sources(role: Source, unpacker: Unpacker) -> tuple[list[Source], list[Path]]:
    """For a path as it was typed, and the input that the user gave it. Also the files."""
    file = Path(role.path).expanduser().parent
    if file.is_file() and is_duckdb(file):
        table = ".".join(map(identifier, Path(role.path).name.split(".")))
        file = absolute(Path.cwd() / file)
        return [role.model_copy(update={"path": str(file), "query": f"FROM {table}"})], [file]
    files = tables_among(expand(role.path, Path.cwd(), unpacker))
    return _shortened([_at(role, file) for file in files], {role.path: files}, unpacker), files


def parts_of(
    sources: Sequence[Source], settings: Settings, root: Path, unpacker: Unpacker
) -> list[Part]:
    files: dict[tuple[str, bool, object], dict[Path, Source]] = defaultdict(dict)
    seen: dict[object, Source] = {}
    for source in sources:
        if source.format not in READERS:
            known = ", ".join(READERS)
            raise EarspanError(
                f"Source {source.path}: format {source.format} is not one of {known}."
            )
        # A catalogue may give several inputs, and a database several tables.
        is_shared = source.format == "plain" and source.input != "events"
        use = (source.input if is_shared or source.query else None, source.query)
        for file in expand(source.path, root, unpacker):
            # Overlapping globs and links must not have a file read twice.
            first = seen.setdefault((file.resolve(), source.borrow, use), source)
            if (first.input, first.user, first.context) != (
                source.input,
                source.user,
                source.context,
            ):
                raise EarspanError(f"Two sources match {file}. Narrow their paths.")
            if first is source:
                files[source.format, source.borrow, use][file] = source
    parts = [part for key in files for part in READERS[key[0]].parts(files[key], settings)]
    return [part for part in parts if not part.source.borrow or INPUTS[part.input].can_be_borrowed]


def _one_of_each_kind(files: list[Path]) -> list[Path]:
    """Of a long series with one header, the first and last. Empty if that would save little."""
    if len(files) <= 2 * MOST_FILES_TO_LIST:
        return []
    kinds = defaultdict(list)
    for file in files:
        start = first_bytes(file, 1 << 10)
        kinds[series_of(file), start[:4] if start[:4] == b"PAR1" else start.split(b"\n")[0]].append(
            file
        )
    sample = [file for own in kinds.values() for file in dict.fromkeys([own[0], own[-1]])]
    return sample if 2 * len(sample) < len(files) else []


def _shortened(
    sources: list[Source], by_path: Mapping[str, list[Path]], unpacker: Unpacker
) -> list[Source]:
    typed_globs = {
        str(absolute(Path(glob.escape(str(Path.cwd()))) / Path(path).expanduser())): set(files)
        for path, files in by_path.items()
        if not Path(path).expanduser().exists()
    }
    in_folders = {file for path, files in by_path.items() if Path(path).is_dir() for file in files}
    in_folders = {file for file in in_folders if table_of(file) == file}
    sources = _with_globs(sources, typed_globs, in_folders, unpacker)
    return [_at(s, unpacker.known_as(table_of(Path(s.path)))) for s in sources]


def _at(source: Source, path: object) -> Source:
    return source.model_copy(update={"path": str(path)})


def _with_globs(
    sources: list[Source], typed: dict[str, set[Path]], in_folders: set[Path], unpacker: Unpacker
) -> list[Source]:
    """A typed glob, or a folder's numbered series of tables, should take in later files too."""
    alike: dict[Source, list[Path]] = defaultdict(list)
    for source in sources:
        alike[_at(source, "")].append(Path(source.path))
    shortened = []
    for source, files in alike.items():
        patterns = [pattern for pattern, matched in typed.items() if matched == set(files)]
        is_series = source.format == "plain" and all(
            file in in_folders and re.search(r"\d", file.name) for file in files
        )
        paths = patterns[:1] or _fewer_paths(
            files, unpacker, 0 if is_series else MOST_FILES_TO_LIST
        )
        shortened += [_at(source, path) for path in paths]
    return shortened


def _fewer_paths(files: list[Path], unpacker: Unpacker, most: int) -> list[str]:
    by_archive: dict[Path | None, list[Path]] = defaultdict(list)
    for file in files:
        outermost = unpacker.on_disk(file)
        by_archive[None if outermost == file else outermost].append(file)
    return [path for together in by_archive.values() for path in _glob_or_list(together, most)]


def _glob_or_list(files: list[Path], most: int) -> list[str]:
    """For many files, a glob that matches exactly them, if there is one."""
    if len(files) > most:
        common = Path(os.path.commonpath([file.parent for file in files]))
        folder = str(next(path for path in (common, *common.parents) if "=" not in path.name))
        suffix = files[0].suffix
        prefix = re.split(r"[\d.]", files[0].name)[0]
        prefix = prefix if all(file.name.startswith(prefix) for file in files) else ""
        pattern = (
            f"{glob.escape(folder)}/**/{glob.escape(prefix) or _first_letters(files)}*{suffix}"
        )
        if set(map(Path, glob.glob(pattern, recursive=True))) == set(files):  # noqa: PTH207
            return [pattern]
    return [*map(str, files)]


def _first_letters(files: list[Path]) -> str:
    """So that not every file that is saved beside numbered ones matches."""
    return "[0-9]" if all(file.name[0].isdigit() for file in files) else ""
