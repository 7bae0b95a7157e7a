"""The public ListenBrainz dumps, as JSON lines or Spark's Parquet. Users are their numeric ids."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.exports.listens import NO_CHANNEL, is_dump, listen_cells
from earspan.sources.exports.service import IDENTITY, own_files
from earspan.sources.reader import Batches, Part, batched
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
SECONDS_A_DAY = 86_400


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
    seen = _SeenListens()
    for file, source in files.items():
        for batch in _read(file, settings.reading_for(source).encoding):
            is_unnamed = pc.or_(_is_empty(batch["artist"]), _is_empty(batch["title"]))
            problem = pc.coalesce(
                batch["problem"],
                pc.if_else(is_unnamed, "unidentified", None),
                pc.if_else(seen.add(batch), "duplicate", None),
            )
            batch = batch.drop_columns(["problem", "msid"]).append_column("problem", problem)
            yield batch.append_column("file", pa.repeat(str(file), len(batch)))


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


class _SeenListens:
    """Eight bytes a listen, kept by day so that a batch is compared with few of them."""

    def __init__(self) -> None:
        self._by_day: dict[object, NDArray[np.uint64]] = defaultdict(lambda: np.empty(0, np.uint64))

    def add(self, batch: pa.Table) -> NDArray[np.bool_]:
        """Which of these were there already: same user, second and recording, as at the source."""
        recording = pc.coalesce(batch["msid"], batch["title"])
        listens = pa.table({"user": batch["user_id"], "recording": recording}).to_pandas()
        listens["second"] = _seconds(batch["played_at"].to_pandas())
        listens = listens.dropna()
        hashes = pd.util.hash_pandas_object(listens, index=False)
        repeated = np.zeros(len(batch), np.bool_)
        for day, of_day in hashes.groupby(listens["second"] // SECONDS_A_DAY):
            repeated[of_day.index] = of_day.duplicated() | np.isin(of_day, self._by_day[day])
            self._by_day[day] = np.concatenate([self._by_day[day], of_day])
        return repeated


def _seconds(times: "pd.Series[str]") -> "pd.Series[float]":
    """JSON has Unix seconds, and Parquet has timestamps."""
    unix = pd.to_numeric(times, errors="coerce").astype(float)
    stamps = pd.to_datetime(times.where(unix.isna()), format="ISO8601", utc=True, errors="coerce")
    return unix.fillna((stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds()) // 1
