"""The stored events as their files would give them today, and the files that no longer do."""

from collections.abc import Collection
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from earspan.project import Project
from earspan.settings import Source
from earspan.sources.manifest import ReadAs, Staged
from earspan.sources.missing_files import named_by
from earspan.sources.staged_file import in_zone_of
from earspan.sql import files
from earspan.sql.store.tables import EARLIER_RELEASE, SOURCES
from earspan.store.database import Connection, literal, read_parquet, records, set_variables
from earspan.store.spans import UNDATED_DAY

# What follows a file's name once its events are kept and it holds others.
REPLACED = " (replaced"


class HeldEvents:
    def __init__(
        self, db: Connection, project: Project, folder: Path, staged: list[Staged]
    ) -> None:
        self._db, self._project, self._folder = db, project, folder
        self.present = [part for part in staged if part.input == "events"]
        self._parts = {own.file: part for part in self.present for own in part.outcomes}
        loaded = records(db, f"FROM {SOURCES.name} WHERE input = 'events'")
        self._digests = {row["file"]: row["digest"] for row in loaded}
        self._then = {row["file"]: ReadAs.stored(row["reading"]) for row in loaded}

    @cached_property
    def read_as(self) -> dict[str, ReadAs]:
        """By file. Times that had no offset take the zone that their source has now."""
        settings = self._project.settings
        local = {file: own for file, own in self._then.items() if own.zone}
        unlisted = Source(format="plain", path="")
        sources = {file: unlisted for file, own in local.items() if own.set_by == "project"}
        paths = {file: file.partition(REPLACED)[0] for file in local}
        for source in sorted(settings.sources, key=lambda source: len(source.path)):
            if source.format == "plain" and source.input in (None, "events"):
                named = {*named_by(source, self._project, paths.values())}
                sources |= {file: source for file in local if paths[file] in named}
        return self._then | {
            file: in_zone_of(source, settings, local[file].key) for file, source in sources.items()
        }

    @property
    def are_read_otherwise(self) -> bool:
        now = self.read_as | {file: part.reading for file, part in self._parts.items()}
        return any(own[:2] != now[file][:2] for file, own in self._then.items())

    def query(self) -> str:
        zones = ((file, own.zone, self.read_as[file].zone) for file, own in self._then.items())
        moves = [", ".join(map(literal, own)) for own in zones if own[1] != own[2]]
        stored = files.query("store/held_events")
        if not moves:
            return stored
        moved = f"FROM (VALUES ({'), ('.join(moves)})) AS moves(file, zone_then, zone_now)"
        return files.query("store/held_in_zones", stored=stored, moved=moved)

    def events_of(self, parts: Collection[Staged]) -> str:
        caches = sorted({self._folder / part.cache for part in parts})
        return (
            f"FROM {read_parquet(caches)} WHERE outcome = 'kept'" if caches else "FROM held LIMIT 0"
        )

    def replaced(self, missing: Collection[str]) -> dict[str, date]:
        """Files that have dropped their history since they were loaded, with its last day."""
        if None in self._digests.values():
            return self._of_earlier_release(missing)
        changed = [
            file
            for file, digest in self._digests.items()
            if file in self._parts and digest != self._parts[file].digest
        ]
        # Under other columns or another order of dates, the same rows have other times.
        reread = [file for file in changed if self._then[file].key != self._parts[file].reading.key]
        plays = dict(self._ask("reread_files", reread))
        return {
            file: day or UNDATED_DAY
            for file, day, lost_most in self._ask(
                "replaced_files", [file for file in changed if plays.get(file) != "same"]
            )
            if not (lost_most and plays.get(file) == "alike")
        }

    def _of_earlier_release(self, missing: Collection[str]) -> dict[str, date]:
        """It did not store which file each event came from."""
        if missing:
            return {EARLIER_RELEASE: date.max}
        as_one = f"SELECT * REPLACE ({literal(EARLIER_RELEASE)} AS file)"
        present = f"{as_one} FROM ({self.events_of(self.present)})"
        found = self._ask("replaced_files", [EARLIER_RELEASE], present)
        return {file: day or UNDATED_DAY for file, day, _ in found}

    def _ask(self, name: str, compared: list[str], present: str = "") -> list[Any]:
        if not compared:
            return []
        set_variables(self._db, compared_files=compared)
        present = present or self.events_of([self._parts[file] for file in compared])
        query = files.query(f"ingest/{name}", held=self.query(), present=present)
        return self._db.execute(query).fetchall()
