"""The user ids of a plain table, read by the same rules as a project's files."""

from pathlib import Path

import pyarrow as pa

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.cleaning import Cleaner
from earspan.sources.readers import plain


def read_user_ids(file: Path, settings: Settings) -> list[str]:
    """Each once, sorted. A row without one is an error, since its user would be in no arm."""
    source = Source(format="plain", path=str(file), input="users")
    (part,) = plain.parts({file: source}, settings)
    cleaner = Cleaner("users", settings.reading_for(source), part)
    ids: set[str] = set()
    for batch in part.batches():
        rows = cleaner.clean(batch.append_column("file", pa.repeat("", len(batch)))).to_pandas()
        if len(bad := rows[rows["outcome"] != "kept"].sort_values("position")):
            first = bad.iloc[0]
            raise EarspanError(f"{file}, row {first['position']}: {first['outcome']}. Mend it.")
        ids.update(rows["user_id"])
    if not ids:
        raise EarspanError(f"{file} lists no user.")
    return sorted(ids)
