"""Another Earspan project's warehouse, to borrow its tags and vectors by artist name."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.numbers import NUMBER_COLUMNS, unmistakable_texts
from earspan.sources.reader import ROWS_PER_BATCH, Batches, Part
from earspan.store.database import attach, new_session

SELECTS = {
    "items": "item_id, artist FROM items",
    "item_tags": "item_id, tag, strength FROM source_tags",
    "item_vectors": "item_id, vector FROM item_embeddings",
}


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    """A project that happens to lie among the input files is not input: --borrow must name it."""
    return []


def parts(files: Mapping[Path, Source], settings: Settings) -> list[Part]:
    if not all(source.borrow for source in files.values()):
        raise EarspanError("A source of format project needs borrow = true.")
    return [
        Part(name, file, source, partial(_rows, file, select))
        for file, source in files.items()
        for name, select in SELECTS.items()
    ]


def _rows(warehouse: Path, select: str) -> Batches:
    with new_session() as db:
        try:
            attach(db, warehouse, "lender", read_only=True)
            db.execute("USE lender")
            rows = db.sql(f"SELECT rowid + 1 AS row_number, NULL::VARCHAR AS problem, {select}")
        except duckdb.Error:
            raise EarspanError(
                f"{warehouse} has no tables to lend, or is open for writing. Run its project, and "
                "close any client that writes to it."
            ) from None
        for batch in rows.to_arrow_reader(ROWS_PER_BATCH):
            cells = zip(batch.column_names, batch.columns, strict=True)
            yield pa.table(
                {n: unmistakable_texts(c) if n in NUMBER_COLUMNS else c for n, c in cells}
            )
