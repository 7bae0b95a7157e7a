"""Writing one part's cleaned rows to Parquet, with their manifest."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from earspan.files import replacing
from earspan.fingerprint import file_fingerprint, fingerprint
from earspan.project import Progress
from earspan.settings import Settings, Source
from earspan.sources.cell_rules import new_cursor
from earspan.sources.cleaning import Cleaner
from earspan.sources.distinct import map_texts, repeated
from earspan.sources.manifest import ReadAs, Staged
from earspan.sources.reader import Batches, Part, grouped
from earspan.sql import files
from earspan.store.database import read_parquet
from earspan.store.spans import UNDATED_DAY

# Numbers that seldom repeat. The other columns are stored as dictionaries.
_AS_DIFFERENCES = ("position", "played_at", "ms_played")


@dataclass(frozen=True)
class Job:
    part: Part
    settings: Settings
    cache: Path
    # Of its file in the ledger, and of any other that its rows name.
    name: str
    shown: Callable[[str], str]

    @property
    def is_done(self) -> bool:
        return self.cache.exists() and self.cache.with_suffix(".json").exists()

    @property
    def is_portable(self) -> bool:
        return self.part.source.format == "plain" and not self.part.needs

    def portable(self) -> Self:
        """For another process. A plain file's rows name no other."""
        return replace(self, shown=str)

    def manifest(self) -> Staged:
        return Staged.model_validate_json(self.cache.with_suffix(".json").read_bytes())

    def run_if_seen(self) -> None:
        """A worker need not see the user's files. Those that it does not are left to the run."""
        if os.access(self.part.file, os.R_OK) and os.access(self.cache.parent, os.W_OK):
            self.run(lambda _: None)

    def run(self, progress: Progress) -> None:
        part, settings = self.part, self.settings
        cleaner = Cleaner(part.input, settings.reading_for(part.source), part, settings.erased)
        with replacing(self.cache) as unfinished:
            rows_read = write_cleaned(
                (with_files(batch, self.name, self.shown) for batch in part.batches()),
                cleaner,
                unfinished,
                lambda rows: progress(f"reading {Path(self.name).name}: {rows:,} rows"),
            )
        with new_cursor(settings.timezone) as db:

            def found(name: str) -> list[Any]:
                query = files.query(f"ingest/{name}", staged=f"FROM {read_parquet([self.cache])}")
                return db.execute(query).fetchall()

            listed = found("days") if part.input == "events" else []
            days = [day or UNDATED_DAY for _, day in listed]
            outcomes = found("outcomes")
            staged = Staged(
                cache=self.cache.name,
                digest=file_fingerprint(self.cache),
                readings=self._readings({file for file, *_ in outcomes}, cleaner),
                input=part.input,
                borrowed=part.source.borrow,
                in_ledger=part.in_ledger,
                is_unnamed=part.is_unnamed,
                rows_read=rows_read,  # counted before cleaning, for the check that none is lost
                notes=dict(part.notes),
                outcomes=outcomes,
                # Other readers have compared their own files, and know better how.
                days=sorted(days if part.source.format == "plain" else {*days}),
            )
        with replacing(self.cache.with_suffix(".json")) as unfinished:
            unfinished.write_text(staged.model_dump_json(), encoding="utf-8")

    def _readings(self, names: set[str], cleaner: Cleaner) -> dict[str, ReadAs]:
        part, settings = self.part, self.settings
        reading = settings.reading_for(part.source)
        key = fingerprint(reading.date_order, dict(part.columns), part.source.query)
        if part.source.format != "plain":  # its reader chooses the columns, and may apply the zone
            key = fingerprint(reading.date_order, reading.timezone)
        local = {self.shown(str(file)): source for file, source in part.local_files.items()}
        local |= dict.fromkeys(names, part.source) if cleaner.has_local_times() else {}
        absolute = ReadAs(key, format=part.source.format)
        return {
            name: in_zone_of(local[name], settings, key) if name in local else absolute
            for name in sorted(names)
        }


def in_zone_of(source: Source, settings: Settings, key: str) -> ReadAs:
    set_by = "source" if "timezone" in source.reading.model_fields_set else "project"
    return ReadAs(key, settings.reading_for(source).timezone, set_by, source.format)


def write_cleaned(
    batches: Batches, cleaner: Cleaner, file: Path, progress: Callable[[int], None]
) -> int:
    """Returns the rows read. Each group of rows is cleaned and written while the next is read."""
    rows_read = 0
    with _writer(file, cleaner.empty().schema) as writer, ThreadPoolExecutor(1) as helper:
        written = helper.submit(lambda: None)
        # Encoded at once, so that only one group's text is ever in memory.
        for group in map(cleaner.encode, grouped(batches)):
            written.result()
            written = helper.submit(lambda rows: writer.write_table(cleaner.clean(rows)), group)
            rows_read += len(group)
            progress(rows_read)
        written.result()
    return rows_read


def _writer(file: Path, schema: pa.Schema) -> pq.ParquetWriter:
    differences = [name for name in schema.names if name in _AS_DIFFERENCES]
    return pq.ParquetWriter(
        file,
        schema,
        compression="zstd",
        use_dictionary=[name for name in schema.names if name not in differences],
        dictionary_pagesize_limit=1 << 30,
        column_encoding=dict.fromkeys(differences, "DELTA_BINARY_PACKED"),
        write_statistics=["outcome", "content", "played_at", "artist", "title"],
        store_schema=False,
    )


def with_files(batch: pa.Table, name: str, shown: Callable[[str], str]) -> pa.Table:
    if "file" not in batch.column_names:
        return batch.append_column("file", repeated(pa.scalar(name), len(batch)))
    return batch.drop_columns("file").append_column("file", map_texts(batch["file"], shown))
