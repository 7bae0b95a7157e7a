"""A cache of cleaned rows: each input file is parsed once, into Parquet, until it changes."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, TypeAdapter

from earspan.errors import EarspanError
from earspan.fingerprint import fingerprint, reading_fingerprint
from earspan.project import Progress, Project
from earspan.settings import Source
from earspan.sources.archives import Unpacker, unpacking
from earspan.sources.cleaning import Cleaner, map_texts
from earspan.sources.discovery import parts_of
from earspan.sources.folders import as_files_are_now
from earspan.sources.paths import files_on_disk, project_path, without_account_names
from earspan.sources.reader import Batches, Part

ROWS_READ = b"earspan_rows_read"


class Staged(BaseModel):
    """One part's rows, in the Parquet file `cache`."""

    cache: str
    input: str
    borrowed: bool
    in_ledger: bool
    rows_read: int
    notes: dict[str, str]


_MANIFEST = TypeAdapter(list[Staged])


class Staging:
    """The project's files as they are when first asked for. Use it under the project's lock."""

    def __init__(self, project: Project, progress: Progress) -> None:
        self._project = project
        self._progress = progress
        self.folder = project.state / "staged"
        # For all else that is worked out from the listening. It may be deleted between runs.
        self.derived_folder = project.state / "derived"

    def parts(self, inputs: Collection[str]) -> list[Staged]:
        return [part for part in self._all if part.input in inputs] if inputs else []

    @property
    def overlaps_file(self) -> Path:
        return self._overlaps_file(self._all)

    def _overlaps_file(self, staged: list[Staged]) -> Path:
        return self.folder / f"{fingerprint([p for p in staged if p.input == 'events'])}.overlaps"

    @cached_property
    def _all(self) -> list[Staged]:
        self.folder.mkdir(parents=True, exist_ok=True)
        by_format: dict[str, list[Source]] = defaultdict(list)
        for source in as_files_are_now(self._project).settings.sources:
            by_format[source.format].append(source)
        manifests = dict(map(self._manifest, by_format.values()))
        staged = [part for parts in manifests.values() for part in parts]
        wanted = {
            *manifests,
            self._overlaps_file(staged),
            *(self.folder / part.cache for part in staged),
        }
        for stale in set(self.folder.iterdir()) - wanted:
            shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
        return staged

    def _manifest(self, sources: list[Source]) -> tuple[Path, list[Staged]]:
        """While a format's files are unchanged, none is opened and no archive unpacked."""
        settings, root = self._project.settings, self._project.root

        def key() -> str:
            files = [file for source in sources for file in files_on_disk(source.path, root)]
            return fingerprint(sources, settings.columns, self._versions(sources, files))

        manifest = self.folder / f"{key()}.json"
        if manifest.exists():
            staged = _MANIFEST.validate_json(manifest.read_bytes())
            if all((self.folder / part.cache).exists() for part in staged):
                return manifest, staged
        self._progress(f"opening the {sources[0].format} files")
        with unpacking(self.folder) as unpacker:
            parts = parts_of(sources, settings, root, unpacker)
            staged = [self._stage(part, sources, unpacker) for part in parts]
        if key() != manifest.stem:
            raise EarspanError("A file changed while it was read. Run again once it is complete.")
        manifest.with_suffix(".partial").write_bytes(_MANIFEST.dump_json(staged))
        return manifest.with_suffix(".partial").replace(manifest), staged

    def _versions(self, sources: Iterable[Source], files: Iterable[Path]) -> object:
        """All that decides what these files give, short of their bytes."""
        stats = {project_path(file, self._project.root): file.stat() for file in files}
        return (
            reading_fingerprint(),
            self._project.settings.erased,
            [(s.format, s.user, s.borrow, self._project.settings.reading_for(s)) for s in sources],
            [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()],
        )

    def _stage(self, part: Part, sources: list[Source], unpacker: Unpacker) -> Staged:
        def shown(file: Path | str) -> str:
            known = unpacker.known_as(Path(file))
            return without_account_names(project_path(known, self._project.root))

        files = (part.file, *part.needs)
        # A part of several files depends on how each of them is read.
        version = self._versions(
            sources if part.needs else [part.source], map(unpacker.on_disk, files)
        )
        key = fingerprint(version, [*map(shown, files)], part.input, part.in_ledger, part.columns)
        cache = self.folder / f"{key}.parquet"
        if not cache.exists():
            reading = self._project.settings.reading_for(part.source)
            name = shown(part.file)
            _write_cleaned(
                (_with_files(batch, name, shown) for batch in part.batches()),
                Cleaner(part.input, reading, part, self._project.settings.erased),
                cache.with_suffix(".partial"),
                lambda rows: self._progress(f"reading {Path(name).name}: {rows:,} rows"),
            )
            cache.with_suffix(".partial").replace(cache)
        return Staged(
            cache=cache.name,
            input=part.input,
            borrowed=part.source.borrow,
            in_ledger=part.in_ledger,
            rows_read=int(pq.read_metadata(cache).metadata[ROWS_READ]),
            notes=dict(part.notes),
        )


def _write_cleaned(
    batches: Batches, cleaner: Cleaner, file: Path, progress: Callable[[int], None]
) -> None:
    """Each batch is cleaned and written while the next one is read."""
    rows_read, schema = 0, cleaner.empty().schema
    repetitive = [name for name in schema.names if name not in ("position", "played_at")]
    with (
        pq.ParquetWriter(file, schema, use_dictionary=repetitive, write_statistics=False) as writer,
        ThreadPoolExecutor(1) as helper,
    ):
        written = helper.submit(lambda: None)
        for batch in batches:
            written.result()
            written = helper.submit(lambda rows: writer.write_table(cleaner.clean(rows)), batch)
            rows_read += len(batch)
            progress(rows_read)
        written.result()
        # Counted before cleaning, for the check that the ledger loses none.
        writer.add_key_value_metadata({ROWS_READ: str(rows_read)})


def _with_files(batch: pa.Table, name: str, shown: Callable[[str], str]) -> pa.Table:
    if "file" not in batch.column_names:
        return batch.append_column("file", pa.repeat(name, len(batch)))
    return batch.drop_columns("file").append_column("file", map_texts(batch["file"], shown))
