"""Events that the warehouse holds and no file does, staged again as if their files were there."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import pyarrow as pa

from earspan.fingerprint import fingerprint, reading_fingerprint
from earspan.project import Project
from earspan.settings import Reading, Source
from earspan.sources.held_events import FOREVER, REPLACED, HeldEvents
from earspan.sources.manifest import ReadAs, Staged
from earspan.sources.missing_files import rows_at_stake
from earspan.sources.reader import ROWS_PER_BATCH, Batches, Part
from earspan.sources.staged_file import Job
from earspan.sql import files
from earspan.sql.ingest.tables import ITEMS, SOURCE_NOTES
from earspan.sql.store.tables import EARLIER_RELEASE
from earspan.store import writing
from earspan.store.batches import in_batches
from earspan.store.database import Connection, literal, set_variables
from earspan.store.spans import UNDATED_DAY

MALFORMED = ("bad_", "missing_", "ragged_", "implausible_")
NOTE = {"missing_files": "Some source files are gone. Their events are kept from earlier runs."}


class KeptEvents:
    def __init__(
        self, db: Connection, project: Project, folder: Path, staged: list[Staged], gone: list[str]
    ) -> None:
        """Under refresh.missing_files = stop, it raises if there would be any."""
        self._db, self._settings, self._folder = db, project.settings, folder
        self._held = HeldEvents(db, project, folder, staged)
        self._present, choice = self._held.present, self._settings.refresh.missing_files
        self._will_stop = choice == "stop"
        is_wanted = choice != "drop" and not self._will_be_refused()
        self._replaced = self._held.replaced(gone) if is_wanted else {}
        lost = dict.fromkeys(gone if is_wanted else (), FOREVER) | self._replaced
        self.parts = [part for part in self._staged(lost) if part.rows_read] if lost else []
        if self.parts:
            self._held.refuse_merged_listeners(self.parts)
        if self.parts and self._will_stop:
            named = {own.file.partition(REPLACED)[0] for p in self.parts for own in p.outcomes}
            named = (named - {EARLIER_RELEASE}) or {*gone} or named
            raise rows_at_stake(named, sum(part.rows_read for part in self.parts), "interactions")

    def allow_a_range(self) -> bool:
        """A replaced file's old events could not be told from its new ones again."""
        return not self._replaced and self._held.allow_a_range()

    def _will_be_refused(self) -> bool:
        """The check on malformed rows names that cause better."""
        counts: dict[str, list[int]] = defaultdict(lambda: [0, 0])
        for own in (outcome for part in self._present for outcome in part.outcomes):
            counts[own.file][own.outcome.startswith(MALFORMED)] += own.row_count
        share = self._settings.streams.max_rejected_share
        return any(bad > (good + bad) * share + 1e-9 for good, bad in counts.values())

    def _staged(self, lost: dict[str, int]) -> Iterator[Staged]:
        db, jobs, near = self._db, [], {}
        # After a first run of `interactions` alone.
        built = {name for (name,) in db.execute("SHOW TABLES").fetchall()}
        unbuilt = [table for table in (ITEMS, SOURCE_NOTES) if table.name not in built]
        writing.create(db, *unbuilt, temporary=True)
        notes = dict(db.execute("FROM source_notes").fetchall()) | NOTE
        holders = defaultdict(list)
        for other in self._present:
            for day in other.days:
                holders[day].append(other)
        counted = "SELECT file, count(*), list(DISTINCT played_on), bool_or(own_rule) FROM held"
        query = files.given(
            f"{counted} WHERE list_contains(?, file) GROUP BY 1 ORDER BY 1", held=self._held.query()
        )
        for file, count, days, own_rule in db.execute(query, [[*lost]]).fetchall():
            # A day's neighbours too, in case the time zone has changed.
            around = (d for day in days for d in _around(day))
            others = {part.digest: part for day in around for part in holders.get(day, ())}
            read_as = self._held.read_as.get(file, ReadAs())
            how = reading_fingerprint(), self._settings.erased, self._settings.timezone, read_as
            is_in_use = file in self._replaced and file != EARLIER_RELEASE
            which = file, count, lost[file], is_in_use and self._held.digests[file]
            key = fingerprint(how, which, sorted(others), self._will_stop)
            name = f"{file}{REPLACED}, {key[:10]})" if is_in_use else file
            zone = Reading(timezone=read_as.zone or "project")
            source = Source(format="plain", path=name, reading=zone)
            rows = partial(self._rows, file)
            part = Part("events", Path(name), source, rows, own_stream_rule=own_rule, notes=notes)
            job = Job(part, self._settings, self._folder / f"{key}.parquet", name, str)
            jobs.append((job, read_as))
            if not job.is_done:
                near[file] = others
        if near:
            self._find_rows(lost, [*near], [part for own in near.values() for part in own.values()])
        for job, read_as in jobs:
            if not job.is_done:
                job.run(lambda _: None)
            yield job.manifest().model_copy(update={"readings": {job.name: read_as}})
        for name in ("at_stake", *(table.name for table in unbuilt)):
            db.execute(f"DROP TABLE IF EXISTS temp.{name}")

    def _find_rows(self, lost: dict[str, int], wanted: list[str], present: list[Staged]) -> None:
        db, given = self._db, {"held": self._held.query(), "present": self._held.events_of(present)}
        set_variables(db, lost_files=[*lost], lost_until=[*lost.values()], wanted_files=wanted)
        set_variables(db, will_stop=self._will_stop)
        both_sides = files.query("ingest/held_and_present", **given)
        hashes = f"SELECT who_what_when, cells, surplus FROM ({both_sides})"
        in_batches(db, "differing_events", "ingest/differing_events", hashes, narrow=True)
        firsts = files.query("ingest/first_times", **given)
        db.execute(f"CREATE OR REPLACE TEMP TABLE first_times AS {firsts}")
        unsure = f"FROM ({both_sides}) WHERE (who_what_when IN (FROM differing_events)) IS TRUE"
        in_batches(db, "at_stake", "ingest/events_at_stake", unsure)
        db.execute("DROP TABLE first_times; DROP TABLE differing_events")
        read_as = self._held.read_as
        if moved := {f: read_as[f] for f in wanted if f in read_as and read_as[f].first_zone}:
            then, now = zip(*((own.first_zone, own.zone) for own in moved.values()), strict=True)
            set_variables(db, moved_files=[*moved], zones_then=[*then], zones_now=[*now])
            again = files.query("ingest/skipped_hours", **given)
            db.execute(f"DELETE FROM at_stake WHERE rowid IN ({again})")

    def _rows(self, file: str) -> Batches:
        numbered = "SELECT row_number() OVER () AS row_number, NULL::TEXT AS problem"
        query = f"{numbered}, * EXCLUDE (file) FROM temp.at_stake WHERE file = {literal(file)}"
        for batch in self._db.sql(query).to_arrow_reader(ROWS_PER_BATCH):
            yield pa.table(batch)


def _around(day: date | None) -> list[date]:
    return [day + timedelta(step) for step in (-1, 0, 1)] if day else [UNDATED_DAY]
