"""The further columns of users, items and artists, which are not known beforehand."""

from collections.abc import Mapping, Sequence

from earspan.sources.reader import Batches
from earspan.sources.tables.opening import TabularFile
from earspan.store.database import literal, new_session


def attribute_batches(
    table: TabularFile, columns: Mapping[str, str], attributes: Sequence[str]
) -> Batches:
    """Each row's `columns`, and its other cells as one JSON object in `attributes`."""
    # Numbered, because the file's own names could be `problem` or `row_number`.
    numbered = {str(place): name for place, name in enumerate(attributes)}
    cells = ", ".join(f'{literal(name)}, "{place}"::VARCHAR' for place, name in numbered.items())
    with new_session() as db:
        for batch in table.batches({**columns, **numbered}):
            packed = db.from_arrow(batch).select(f"json_object({cells})::VARCHAR").to_arrow_table()
            yield batch.drop_columns(list(numbered)).append_column("attributes", packed[0])
