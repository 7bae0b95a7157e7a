"""The public ListenBrainz dumps, as JSON lines or Spark's Parquet. Users are their numeric ids."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.exports.listens import NO_CHANNEL, is_dump, listen_cells
from earspan.sources.exports.service import IDENTITY, own_files
from earspan.sources.reader import Batches, Part, batched, from_file, with_column
from earspan.sources.repeats import without_repeats
from earspan.sources.streams import first_bytes, head
from earspan.sources.tables.nested_json import member, records
from earspan.sources.tables.parquet import ParquetFile
from earspan.sources.tables.texts import as_texts

SPARK_COLUMNS = {
    "user_id": "user_id",
    "artist": "artist_name",
    "title": "recording_name",
    "played_at": "listened_at",
    "msid": "recording_msid",
}
# JSON has Unix seconds, and Parquet has timestamps.
SECOND = "floor(coalesce(try_cast(played_at AS DOUBLE), epoch(try_cast(played_at AS TIMESTAMPTZ))))"


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    found = (file for file in files if _is_dump(file, settings.reading.encoding))
    return [Source(format="listenbrainz_dump", path=str(file)) for file in found]


def parts(files: Mapping[Path, Source], settings: Settings) -> list[Part]:
    """One part for all, since a full dump and the incremental ones around it overlap."""
    files = own_files(files, settings, _is_dump, has_other_files=True)
    first, *others = files
    in_utc = files[first].reading.model_copy(update={"timezone": "UTC"})
    source = files[first].model_copy(update={"reading": in_utc})
    read = partial(_batches, files, settings)
    return [Part("events", first, source, read, tuple(others), notes=IDENTITY | NO_CHANNEL)]


def _is_parquet(file: Path) -> bool:
    return first_bytes(file, 4) == b"PAR1"


def _is_dump(file: Path, encoding: str) -> bool:
    if not _is_parquet(file):
        return is_dump(head(file, encoding))
    try:
        return set(SPARK_COLUMNS.values()) <= set(ParquetFile(file).names)
    except EarspanError:
        # A damaged file has lost its column names, and must not be passed over for that.
        return file.parent.name.startswith("listenbrainz")


def _batches(files: Mapping[Path, Source], settings: Settings) -> Batches:
    """Two clients give one play two recording ids, and the Spark dump gives it other names."""
    batches: Batches = (
        _marking_unnamed(batch)
        for file, source in files.items()
        for batch in from_file(_read(file, settings.reading_for(source).encoding), file)
    )
    for recording in ("msid", "lower(trim(artist)) || chr(9) || lower(trim(title))"):
        known = f"{SECOND} IS NOT NULL AND {recording} IS NOT NULL"
        batches = without_repeats(batches, f"user_id, {recording}, {SECOND}", known, "duplicate")
    return batches


def _marking_unnamed(batch: pa.Table) -> pa.Table:
    is_unnamed = pc.or_(_is_empty(batch["artist"]), _is_empty(batch["title"]))
    problem = pc.coalesce(batch["problem"], pc.if_else(is_unnamed, "unidentified", None))
    return with_column(batch, "problem", problem)


def _read(file: Path, encoding: str) -> Batches:
    if _is_parquet(file):
        return map(as_texts, ParquetFile(file).batches(SPARK_COLUMNS))
    rows = (
        listen_cells(listen)
        | {"row_number": number, "user_id": _user_id(listen)}
        | {"msid": member(listen, "recording_msid")}
        for number, listen in records(file, encoding)
    )
    return batched(rows, SPARK_COLUMNS)


def _user_id(listen: object) -> object:
    """A file that has been through pandas may have 7.0 for 7."""
    user = member(listen, "user_id")
    return user.removesuffix(".0") if isinstance(user, str) else user


def _is_empty(names: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.equal(pc.utf8_trim_whitespace(names.fill_null("")), "")
