"""Writing one part's cleaned rows to Parquet."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from earspan.sources.cleaning import Cleaner
from earspan.sources.distinct import map_texts, repeated
from earspan.sources.reader import Batches, grouped

ROWS_READ = b"earspan_rows_read"
# Numbers that seldom repeat. All other columns are stored as dictionaries, but for vectors.
_AS_DIFFERENCES = ("position", "played_at", "ms_played")
_WITH_STATISTICS = ["outcome", "content", "played_at", "artist", "title"]


def write_cleaned(
    batches: Batches, cleaner: Cleaner, file: Path, progress: Callable[[int], None]
) -> int:
    """Returns the rows read. Reading, cleaning and writing each have a thread."""
    rows_read, schema = 0, cleaner.empty().schema

    def counted() -> Batches:
        nonlocal rows_read
        for group in grouped(batches):
            rows_read += len(group)
            progress(rows_read)
            yield group

    differences = [name for name in schema.names if name in _AS_DIFFERENCES]
    with pq.ParquetWriter(
        file,
        schema,
        compression="zstd",
        use_dictionary=[name for name in schema.names if name not in differences],
        dictionary_pagesize_limit=1 << 30,
        column_encoding=dict.fromkeys(differences, "DELTA_BINARY_PACKED"),
        write_statistics=_WITH_STATISTICS,
        store_schema=False,
    ) as writer:
        list(_one_behind(writer.write_table, _one_behind(cleaner.clean, counted())))
        # Counted before cleaning, for the check that the ledger loses none.
        writer.add_key_value_metadata({ROWS_READ: str(rows_read)})
    return rows_read


def _one_behind(function: Callable[[pa.Table], pa.Table], tables: Batches) -> Batches:
    """Like `map`, but works on each table in another thread while the next is fetched."""
    with ThreadPoolExecutor(1) as helper:
        waiting: list[Future[pa.Table]] = []
        for table in tables:
            done = [future.result() for future in waiting]
            waiting = [helper.submit(function, table)]
            yield from done
        yield from (future.result() for future in waiting)


def with_files(batch: pa.Table, name: str, shown: Callable[[str], str]) -> pa.Table:
    if "file" not in batch.column_names:
        return batch.append_column("file", repeated(pa.scalar(name), len(batch)))
    return batch.drop_columns("file").append_column("file", map_texts(batch["file"], shown))
