"""A cache of cleaned rows: each input file is parsed once, into Parquet, until it changes."""

import re
import shutil
from collections import defaultdict, deque
from collections.abc import Collection, Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from threading import Event

import duckdb
import pyarrow as pa
from pydantic import TypeAdapter

from earspan.errors import EarspanError
from earspan.files import replacing
from earspan.fingerprint import fingerprint, reading_fingerprint
from earspan.parallel import on_threads
from earspan.project import Progress, Project
from earspan.settings import Source
from earspan.sources.archives import Unpacker, unpacking
from earspan.sources.discovery import parts_of
from earspan.sources.folders import as_files_are_now
from earspan.sources.kept_events import KeptEvents
from earspan.sources.manifest import Staged, sharing_days
from earspan.sources.missing_files import missing_files, was_loaded
from earspan.sources.paths import files_on_disk, project_path, table_of, without_account_names
from earspan.sources.reader import Part
from earspan.sources.staged_file import Job
from earspan.store.database import Connection
from earspan.store.workers import Workers

_MANIFEST = TypeAdapter(list[Staged])


class Staging:
    """The project's files as they are when first asked for. Use it under the project's lock."""

    def __init__(self, project: Project, progress: Progress, db: Connection | None = None) -> None:
        """With the working database, it also looks after the rows of files that are gone."""
        self._project, self._db = project, db
        self._progress = progress
        self.folder = project.state / "staged"

    def parts(self, inputs: Collection[str]) -> list[Staged]:
        return [part for part in self._all if part.input in inputs] if inputs else []

    def version(self, inputs: Collection[str]) -> object:
        """All that their staged rows depend on."""
        parts = [part.model_dump(exclude={"cache", "days"}) for part in self.parts(inputs)]
        return parts, "items" in inputs and len(self.kept_artists) > 0

    def portable(self) -> "Staging":
        """The same parts, for another process, which need not see the user's files."""
        other = Staging(self._project, print)
        other._all, other.kept_artists = self._all, self.kept_artists
        return other

    def overlaps_file(self, staged: list[Staged]) -> Path:
        return self.folder / f"{fingerprint(sharing_days(staged))}.overlaps"

    def missing(self, *inputs: str) -> list[str]:
        """The files that these inputs were last loaded from, and that are gone or empty."""
        return [name for own in inputs for name in self._missing.get(own, ())]

    @property
    def allows_a_range(self) -> bool:
        """Whether the stored events of other days can stay beside those of today's files."""
        return self._kept.allow_a_range()

    @cached_property
    def kept_artists(self) -> pa.Table:
        """By item, for exclusions, if an items file is gone and its rows are kept."""
        settings = self._project.settings
        is_wanted = settings.exclude.artists and settings.refresh.missing_files != "drop"
        if self._db and is_wanted and self.missing("items"):
            with suppress(duckdb.CatalogException):  # a user has dropped it
                return self._db.sql("SELECT item_id, artist FROM main.items").to_arrow_table()
        return pa.schema({"item_id": pa.string(), "artist": pa.string()}).empty_table()

    @cached_property
    def _kept(self) -> KeptEvents:
        assert self._db
        present, gone = self._present[0], self.missing("events")
        return KeptEvents(self._db, self._project, self.folder, present, gone)

    @cached_property
    def _missing(self) -> dict[str, list[str]]:
        return missing_files(self._db, self._project, self._present[0]) if self._db else {}

    @cached_property
    def _present(self) -> tuple[list[Staged], set[Path]]:
        """With their manifests."""
        self.folder.mkdir(parents=True, exist_ok=True)
        root, by_format = self._project.root, defaultdict(list)
        for source in as_files_are_now(self._project).settings.sources:
            has_content = any(file.stat().st_size for file in files_on_disk(source.path, root))
            if has_content or not self._was_loaded(source):
                by_format[source.format].append(source)
        manifests = dict(map(self._manifest, by_format.values()))
        return [part for parts in manifests.values() for part in parts], {*manifests}

    def _was_loaded(self, source: Source) -> bool:
        """Otherwise a source with no file is a mistake. Without the database, a run will tell."""
        return (
            was_loaded(self._db, self._project, source)
            if self._db
            else self._project.warehouse.exists()
        )

    @cached_property
    def _all(self) -> list[Staged]:
        staged, manifests = self._present
        if self._db is None:  # and so it cannot tell which caches are still wanted
            return staged
        staged = [*staged, *self._kept.parts]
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
            jobs = [self._job(part, sources, unpacker) for part in parts]
            self._stage([job for job in jobs if not job.is_done])
            staged = [job.manifest() for job in jobs]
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
            sorted({fingerprint(self._how(source)) for source in sources}),
            [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()],
        )

    def _how(self, source: Source) -> object:
        own = source.model_dump(exclude={"path", "input", "reading"})
        return own, self._project.settings.reading_for(source)

    def _job(self, part: Part, sources: list[Source], unpacker: Unpacker) -> Job:
        def shown(file: Path | str) -> str:
            known = unpacker.known_as(table_of(Path(file)))
            if query := part.source.query:
                table = re.fullmatch(r'FROM "(\w+)"', query)
                known /= table[1] if table else f"query-{fingerprint(query)[:8]}"
            return without_account_names(project_path(known, self._project.root))

        read = (part.file, *part.needs)
        # A part of several files depends on how each of them is read.
        version = self._versions(
            sources if part.needs else [part.source], map(unpacker.on_disk, read)
        )
        key = fingerprint(version, [*map(shown, read)], part.input, part.in_ledger, part.columns)
        return Job(
            part, self._project.settings, self.folder / f"{key}.parquet", shown(part.file), shown
        )

    def _stage(self, jobs: list[Job]) -> None:
        workers = Workers.of(self._project)
        if workers.address and (plain := [job.portable() for job in jobs if job.is_portable]):
            for done, _ in enumerate(workers.map((Job.run_if_seen, job) for job in plain), 1):
                self._progress(f"reading on the cluster: file {done} of {len(plain)}")
        stop = Event()

        def progress(message: str) -> None:
            if stop.is_set():  # or a failure or Ctrl-C would wait for the other files
                raise CancelledError
            self._progress(message)

        # The parts of other formats share what they have read.
        threads = workers.threads if all(job.part.source.format == "plain" for job in jobs) else 1
        left = (partial(job.run, progress) for job in jobs if not job.is_done)
        deque(on_threads(left, threads, stop), maxlen=0)
