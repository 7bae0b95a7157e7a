"""Writing one part's cleaned rows to Parquet."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from earspan.sources.cleaning import Cleaner, map_texts
from earspan.sources.reader import Batches

ROWS_READ = b"earspan_rows_read"


def write_cleaned(
    batches: Batches, cleaner: Cleaner, file: Path, progress: Callable[[int], None]
) -> int:
    """Returns the rows read. Each batch is cleaned and written while the next one is read."""
    rows_read, schema = 0, cleaner.empty().schema
    repetitive = [name for name in schema.names if name not in ("position", "played_at")]
    with (
        pq.ParquetWriter(file, schema, use_dictionary=repetitive, write_statistics=False) as writer,
        ThreadPoolExecutor(1) as helper,
    ):
        written = helper.submit(lambda: None)
        for batch in batches:
            written.result()
            written = helper.submit(lambda rows: writer.write_table(cleaner.clean(rows)), batch)
            rows_read += len(batch)
            progress(rows_read)
        written.result()
        # Counted before cleaning, for the check that the ledger loses none.
        writer.add_key_value_metadata({ROWS_READ: str(rows_read)})
    return rows_read


def with_files(batch: pa.Table, name: str, shown: Callable[[str], str]) -> pa.Table:
    if "file" not in batch.column_names:
        return batch.append_column("file", pa.repeat(name, len(batch)))
    return batch.drop_columns("file").append_column("file", map_texts(batch["file"], shown))
