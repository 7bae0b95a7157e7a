"""A cache of cleaned rows: each input file is parsed once, into Parquet, until it changes."""

import glob
import shutil
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from earspan.errors import EarspanError
from earspan.files import replacing
from earspan.fingerprint import fingerprint, reading_fingerprint
from earspan.project import Progress, Project
from earspan.settings import Source
from earspan.sources.archives import Unpacker, unpacking
from earspan.sources.cleaning import Cleaner
from earspan.sources.discovery import parts_of
from earspan.sources.folders import as_files_are_now
from earspan.sources.paths import files_on_disk, project_path, without_account_names
from earspan.sources.reader import Part
from earspan.sources.staged_file import with_files, write_cleaned
from earspan.sql import files
from earspan.store.database import Connection, literal, new_session
from earspan.store.spans import UNDATED_DAY


class Staged(BaseModel):
    """One part's rows, in the Parquet file `cache`."""

    cache: str
    input: str
    borrowed: bool
    in_ledger: bool
    rows_read: int
    notes: dict[str, str]
    # Of its kept events, in the project's time zone.
    days: list[date]


_MANIFEST = TypeAdapter(list[Staged])


class Staging:
    """The project's files as they are when first asked for. Use it under the project's lock."""

    def __init__(self, project: Project, progress: Progress) -> None:
        self._project = project
        self._progress = progress
        self.folder = project.state / "staged"

    def parts(self, inputs: Collection[str]) -> list[Staged]:
        return [part for part in self._all if part.input in inputs] if inputs else []

    def overlaps_file(self, staged: list[Staged]) -> Path:
        return self.folder / f"{fingerprint(sharing_days(staged))}.overlaps"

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
            self.overlaps_file(staged),
            *(self.folder / part.cache for part in staged),
            *((self.folder / part.cache).with_suffix(".json") for part in staged),
        }
        for stale in set(self.folder.iterdir()) - wanted:
            shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
        return staged

    def _manifest(self, sources: list[Source]) -> tuple[Path, list[Staged]]:
        """While a format's files are unchanged, none is opened and no archive unpacked."""
        settings, root = self._project.settings, self._project.root

        def key() -> str:
            found = [file for source in sources for file in files_on_disk(source.path, root)]
            return fingerprint(sources, settings.columns, self._versions(sources, found))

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
        with replacing(manifest) as unfinished:
            unfinished.write_bytes(_MANIFEST.dump_json(staged))
        return manifest, staged

    def _versions(self, sources: Iterable[Source], read: Iterable[Path]) -> object:
        """All that decides what these files give, short of their bytes."""
        stats = {project_path(file, self._project.root): file.stat() for file in read}
        return (
            reading_fingerprint(),
            (self._project.settings.erased, self._project.settings.timezone),
            [(s.format, s.user, s.borrow, self._project.settings.reading_for(s)) for s in sources],
            [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()],
        )

    def _stage(self, part: Part, sources: list[Source], unpacker: Unpacker) -> Staged:
        def shown(file: Path | str) -> str:
            known = unpacker.known_as(Path(file))
            return without_account_names(project_path(known, self._project.root))

        read = (part.file, *part.needs)
        # A part of several files depends on how each of them is read.
        version = self._versions(
            sources if part.needs else [part.source], map(unpacker.on_disk, read)
        )
        key = fingerprint(version, [*map(shown, read)], part.input, part.in_ledger, part.columns)
        cache, manifest = (self.folder / f"{key}.{suffix}" for suffix in ("parquet", "json"))
        if cache.exists() and manifest.exists():
            return Staged.model_validate_json(manifest.read_bytes())
        settings, name = self._project.settings, shown(part.file)
        with replacing(cache) as unfinished:
            rows_read = write_cleaned(
                (with_files(batch, name, shown) for batch in part.batches()),
                Cleaner(part.input, settings.reading_for(part.source), part, settings.erased),
                unfinished,
                lambda rows: self._progress(f"reading {Path(name).name}: {rows:,} rows"),
            )
        staged = Staged(
            cache=cache.name,
            input=part.input,
            borrowed=part.source.borrow,
            in_ledger=part.in_ledger,
            rows_read=rows_read,
            notes=dict(part.notes),
            days=self._days(cache) if part.input == "events" else [],
        )
        with replacing(manifest) as unfinished:
            unfinished.write_text(staged.model_dump_json(), encoding="utf-8")
        return staged

    def _days(self, cache: Path) -> list[date]:
        query = files.query("ingest/days", staged=f"FROM {read_parquet([cache])}")
        return sorted(day or UNDATED_DAY for (day,) in self._session.execute(query).fetchall())

    @cached_property
    def _session(self) -> Connection:
        return new_session(self._project.settings.timezone)


def sharing_days(staged: list[Staged]) -> list[Staged]:
    """Only these files can hold each other's plays."""
    holders = Counter(day for part in staged for day in part.days if day != UNDATED_DAY)
    return [part for part in staged if any(holders[day] > 1 for day in part.days)]


def read_parquet(caches: Iterable[Path]) -> str:
    paths = ", ".join(literal(glob.escape(str(cache))) for cache in caches)
    return f"read_parquet([{paths}], hive_partitioning = false)"
