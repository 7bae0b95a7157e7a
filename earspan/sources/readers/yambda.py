"""Yandex Yambda: listens with an organic flag and relative times, audio vectors and artists."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.numbers import unmistakable_texts
from earspan.sources.reader import ROWS_PER_BATCH, Batches, Part
from earspan.sources.streams import first_bytes
from earspan.sources.tables.typed_parquet import TypedParquetFile

IDS = {"uid": pa.string(), "item_id": pa.string()}
NUMBERS = ("timestamp", "is_organic", "played_ratio_pct", "track_length_seconds")
LISTEN = IDS | dict.fromkeys(NUMBERS, pa.int64())
SIGNATURES = {
    frozenset(LISTEN): "listens",
    frozenset({*LISTEN, "event_type"}): "listens",
    frozenset({"item_id", "embed", "normalized_embed"}): "vectors",
    frozenset({"artist_id", "item_id"}): "artists",
}
OTHER_EVENTS = pa.array(["like", "dislike", "unlike", "undislike"])
SIZES = {"50m", "500m", "5b"}
# The publisher's benchmark counts a listen from this share of the track.
COUNTED_FROM_PERCENT = 50
NOMINAL_START = int(datetime(2000, 1, 1, tzinfo=UTC).timestamp())
# A listener has thousands of events, and a vector 128 numbers.
LISTENERS_PER_BATCH, VECTORS_PER_BATCH = 32, 20_000

LISTEN_NOTES = {
    "relative_time": "Yambda has no dates: days count from a nominal start, shown as 2000-01-01.",
    "streams": "A Yambda listen counts from 50% of the track, whatever streams.min_seconds says.",
}
VECTOR_NOTES = {"vectors": "Yambda's vectors are its raw embed column, learned from audio."}
ARTIST_NOTES = {"identity": "A Yambda track with several artists counts under the first listed."}

# The items that were listened to, or None if the listens come from elsewhere.
Listened = Callable[[], frozenset[str] | None]


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    by_role: dict[str | None, list[TypedParquetFile]] = defaultdict(list)
    for file in files:
        if first_bytes(file, 4) == b"PAR1":
            with suppress(EarspanError):  # a damaged file has no columns to be known by
                table = TypedParquetFile(file)
                by_role[_role(table)].append(table)
    tables = by_role["vectors"]
    if listens := by_role["listens"]:
        # The flat, sequential and multi-event files all hold the same listens.
        simplest = min(map(_layout, listens))
        tables += [table for table in listens if _layout(table) == simplest]
        tables += by_role["artists"]  # alone, those two columns could be anyone's
    return [Source(format="yambda", path=str(table.file)) for table in tables]


def parts(files: Mapping[Path, Source], settings: Settings) -> list[Part]:
    tables = [TypedParquetFile(file) for file in files]
    listens = [table for table in tables if _role(table) == "listens"]
    if len(sizes := SIZES & {table.file.parent.name for table in listens}) > 1:
        raise EarspanError(
            f"The Yambda sizes {' and '.join(sorted(sizes))} are samples of one log, so listens "
            "could count twice. Use one size in a project."
        )
    listened = cache(partial(_listened_items, listens))
    needs = tuple(table.file for table in listens)
    found = []
    for table in tables:
        part = partial(Part, file=table.file, source=files[table.file])
        match _role(table):
            case "listens":
                read = partial(_listens, table)
                found.append(part("events", batches=read, own_stream_rule=True, notes=LISTEN_NOTES))
            case "vectors":
                read = partial(_vectors, table, listened)
                found.append(part("item_vectors", batches=read, needs=needs, notes=VECTOR_NOTES))
            case "artists":
                read = partial(_artists, table, listened)
                found.append(part("items", batches=read, needs=needs, notes=ARTIST_NOTES))
            case _:
                raise EarspanError(
                    f"{table.file} is not Yambda's listens, embeddings or artist mapping. Take it "
                    "out of the sources."
                )
    return found


def _role(table: TypedParquetFile) -> str | None:
    """pandas adds its index to a file that it has filtered."""
    return SIGNATURES.get(frozenset(table.names) - {"__index_level_0__"})


def _layout(table: TypedParquetFile) -> tuple[bool, bool]:
    return "event_type" in table.names, table.is_list("item_id")


def _events(table: TypedParquetFile, types: Mapping[str, pa.DataType]) -> Iterator[pa.Table]:
    """One row an event in every layout, with a problem for each that is not a listen."""
    is_mixed, is_sequential = _layout(table)
    types = {**types, "event_type": pa.string()} if is_mixed else types
    size = LISTENERS_PER_BATCH if is_sequential else ROWS_PER_BATCH
    for rows in _numbered(table.tables(types, size)):
        kind = rows["event_type"] if is_mixed else pa.repeat("listen", len(rows))
        reason = pc.if_else(pc.is_in(kind, OTHER_EVENTS), "not_a_listen", "bad_event_type")
        is_listen = pc.fill_null(pc.equal(kind, "listen"), False)
        yield rows.append_column("problem", pc.if_else(is_listen, None, reason))


def _listens(table: TypedParquetFile) -> Batches:
    for rows in _events(table, LISTEN):
        percent, seconds = rows["played_ratio_pct"], rows["track_length_seconds"]
        unjudged = pc.if_else(pc.is_null(percent), "missing_played_ratio", None)
        flag = pc.index_in(rows["is_organic"], pa.array([0, 1]))
        cells = {
            "problem": pc.coalesce(rows["problem"], unjudged),
            "user_id": rows["uid"],
            "item_id": rows["item_id"],
            "played_at": pc.add(rows["timestamp"], NOMINAL_START),
            "plays": pc.greater_equal(percent, COUNTED_FROM_PERCENT).cast(pa.int8()),
            "ms_played": pc.multiply(pc.multiply(percent, seconds), 1000 // 100),
            "context": pc.take(pa.array(["programmed", "organic"]), flag),
        }
        yield pa.table({"row_number": rows["row_number"], **cells})


def _listened_items(listens: Sequence[TypedParquetFile]) -> frozenset[str] | None:
    if not listens:
        return None
    return frozenset(
        item
        for table in listens
        for rows in _events(table, {"item_id": pa.string()})
        for item in rows["item_id"].filter(pc.is_null(rows["problem"])).unique().to_pylist()
    )


def _vectors(table: TypedParquetFile, listened: Listened) -> Batches:
    types = {"item_id": pa.string(), "embed": pa.list_(pa.float64())}
    for rows in _marking_unheard(table.tables(types, VECTORS_PER_BATCH), listened):
        # Most vectors are of unheard items, and writing numbers as text is the slow part.
        wanted = pc.if_else(pc.is_null(rows["problem"]), np.arange(len(rows)), None)
        vectors = unmistakable_texts(rows["embed"].take(wanted).combine_chunks())
        yield rows.drop_columns("embed").append_column("vector", vectors)


def _artists(table: TypedParquetFile, listened: Listened) -> Batches:
    types = dict.fromkeys(("item_id", "artist_id"), pa.string())
    for rows in _marking_unheard(table.tables(types, ROWS_PER_BATCH), listened):
        yield rows.rename_columns({"artist_id": "artist"})


def _marking_unheard(tables: Iterable[pa.Table], listened: Listened) -> Batches:
    heard = listened()
    for rows in _numbered(tables):
        items = rows["item_id"].to_pylist()
        problems = (None if heard is None or item in heard else "unheard_item" for item in items)
        yield rows.append_column("problem", pa.array(problems, pa.string()))


def _numbered(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    rows_before = 0
    for rows in tables:
        yield rows.append_column("row_number", pa.array(np.arange(len(rows)) + rows_before + 1))
        rows_before += len(rows)
