"""Writing one part's cleaned rows to Parquet."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from earspan.sources.cleaning import Cleaner
from earspan.sources.distinct import map_texts, repeated
from earspan.sources.reader import Batches, grouped

ROWS_READ = b"earspan_rows_read"
# Numbers that seldom repeat. The other columns are stored as dictionaries.
_AS_DIFFERENCES = ("position", "played_at", "ms_played")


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
        # Counted before cleaning, for the check that the ledger loses none.
        writer.add_key_value_metadata({ROWS_READ: str(rows_read)})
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
