"""The stored events as their files would give them today, and the files that no longer do."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from earspan.errors import EarspanError
from earspan.project import Project
from earspan.settings import Source
from earspan.sources.manifest import ReadAs, Staged
from earspan.sources.missing_files import named_by
from earspan.sources.names import some_of
from earspan.sources.staged_file import in_zone_of
from earspan.sql import files
from earspan.sql.store.tables import EARLIER_RELEASE, SOURCES
from earspan.store.database import Connection, literal, read_parquet, records, set_variables

# What follows a file's name once its events are kept and it holds others.
REPLACED = " (replaced"
# In microseconds, for a file that may have lost events of any time.
FOREVER = 2**63 - 1


class HeldEvents:
    def __init__(
        self, db: Connection, project: Project, folder: Path, staged: list[Staged]
    ) -> None:
        self._db, self._project, self._folder = db, project, folder
        self.present = [part for part in staged if part.input == "events"]
        self._parts = {own.file: part for part in self.present for own in part.outcomes}
        loaded = records(db, f"FROM {SOURCES.name} WHERE input = 'events'")
        self.digests = {row["file"]: row["digest"] for row in loaded}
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
            if source.input in (None, "events"):
                named = {*named_by(source, self._project, paths.values())}
                own_format = (file for file in local if local[file].format == source.format)
                sources |= {file: source for file in own_format if paths[file] in named}
        now = dict(self._then)
        for file, source in sources.items():
            own = in_zone_of(source, settings, local[file].key)
            first_zone = local[file].first_zone or local[file].zone
            first_zone = "" if first_zone == own.zone else first_zone
            now[file] = own._replace(format=local[file].format, first_zone=first_zone)
        return now

    @cached_property
    def _changed(self) -> dict[str, Staged]:
        """By file, the parts of those that are new or have other rows than were loaded."""
        return {
            file: own for file, own in self._parts.items() if own.digest != self.digests.get(file)
        }

    def allow_a_range(self) -> bool:
        """Not if they are read otherwise now, or some may have moved to another file.

        Those outside the range would stay under a name that no longer says where they are.
        """
        now = self.read_as | {file: part.readings[file] for file, part in self._parts.items()}
        if any(own[:2] != now[file][:2] for file, own in self._then.items()):
            return False
        compared = [*self._changed, *self.digests.keys() - self._parts.keys()]
        return not self._ask("moved_events", compared, self.events_of(self._changed.values()))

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

    def replaced(self, missing: Collection[str]) -> dict[str, int]:
        """Files that have dropped their history since they were loaded, with the time it ends."""
        if None in self.digests.values():
            return self._of_earlier_release(missing)
        changed = [file for file in self._changed if file in self.digests]
        # Under other columns or another order of dates, the same rows have other times.
        reread = [f for f in changed if self._then[f].key != self._parts[f].readings[f].key]
        plays = dict(self._ask("reread_files", reread))
        found = self._cut([file for file in changed if plays.get(file) != "same"])
        cut = [file for file, _, lost_most in found if not lost_most]
        retimed = {file for (file,) in self._ask("retimed_files", cut)}
        return {
            file: until or FOREVER
            for file, until, lost_most in found
            if file not in retimed and not (lost_most and plays.get(file) == "alike")
        }

    def refuse_merged_listeners(self, kept: list[Staged]) -> None:
        """An export with no `user` gets the first free number, which may be a kept listener's."""
        if unnamed := [part for part in self.present if part.is_unnamed]:
            tables = {"held": self.query(), "kept": self.events_of(kept)}
            query = files.query("ingest/strangers", **tables, present=self.events_of(unnamed))
            if strangers := [file for (file,) in self._db.execute(query).fetchall()]:
                raise EarspanError(
                    f"{some_of(strangers)}: its listener would get the name of one whose export is "
                    "gone, and they share no play. Give it a source with a `user` in earspan.toml."
                )

    def _of_earlier_release(self, missing: Collection[str]) -> dict[str, int]:
        """It did not store which file each event came from."""
        if missing:
            return {EARLIER_RELEASE: FOREVER}
        as_one = f"SELECT * REPLACE ({literal(EARLIER_RELEASE)} AS file)"
        present = f"{as_one} FROM ({self.events_of(self.present)})"
        found = self._cut([EARLIER_RELEASE], present)
        return {file: until or FOREVER for file, until, _ in found}

    def _cut(self, compared: list[str], present: str = "") -> list[Any]:
        capped = [file for (file,) in self._ask("capped_files", compared, present)]
        set_variables(self._db, capped_files=capped)
        return self._ask("replaced_files", compared, present)

    def _ask(self, name: str, compared: list[str], present: str = "") -> list[Any]:
        if not compared:
            return []
        set_variables(self._db, compared_files=compared)
        present = present or self.events_of([self._parts[file] for file in compared])
        query = files.query(f"ingest/{name}", held=self.query(), present=present)
        return self._db.execute(query).fetchall()
