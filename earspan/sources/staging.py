"""A cache of cleaned rows: each input file is parsed once, into Parquet, until it changes."""

import shutil
from collections import defaultdict, deque
from collections.abc import Collection, Iterable
from concurrent.futures import CancelledError
from functools import cached_property, partial
from pathlib import Path
from threading import Event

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
from earspan.sources.manifest import Staged, sharing_days
from earspan.sources.paths import files_on_disk, project_path, without_account_names
from earspan.sources.reader import Part
from earspan.sources.staged_file import Job
from earspan.store.workers import Workers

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
            [(s.format, s.user, s.borrow, self._project.settings.reading_for(s)) for s in sources],
            [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()],
        )

    def _job(self, part: Part, sources: list[Source], unpacker: Unpacker) -> Job:
        def shown(file: Path | str) -> str:
            known = unpacker.known_as(Path(file))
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
        if workers.address and (logs := [job.portable() for job in jobs if job.is_portable]):
            for done, _ in enumerate(workers.map((Job.run_if_seen, job) for job in logs), 1):
                self._progress(f"reading on the cluster: file {done} of {len(logs)}")
        stop = Event()

        def progress(message: str) -> None:
            if stop.is_set():  # or a failure or Ctrl-C would wait for the other files
                raise CancelledError
            self._progress(message)

        # The parts of other formats share what they have read.
        threads = workers.threads if all(job.part.source.format == "plain" for job in jobs) else 1
        left = (partial(job.run, progress) for job in jobs if not job.is_done)
        deque(on_threads(left, threads, stop), maxlen=0)
