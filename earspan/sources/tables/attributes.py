"""A users file, whose columns are not known beforehand."""

import json
from collections.abc import Sequence

import pyarrow as pa

from earspan.sources.reader import Batches
from earspan.sources.tables.opening import TabularFile


def attribute_batches(table: TabularFile, user_column: str, attributes: Sequence[str]) -> Batches:
    """Each row's `user_id`, and its other cells as one JSON object in `attributes`."""
    # Numbered, because the file's own names could be `problem` or `row_number`.
    numbered = {str(place): name for place, name in enumerate(attributes)}
    for batch in table.batches({"user_id": user_column, **numbered}):
        objects = [
            json.dumps({name: row[place] for place, name in numbered.items()})
            for row in batch.to_pylist()
        ]
        packed = pa.array(objects, pa.string())
        yield batch.drop_columns(list(numbered)).append_column("attributes", packed)
