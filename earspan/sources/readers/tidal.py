"""streaming.csv in Tidal's export. Its times are to the minute, and name no zone."""

import pyarrow as pa
import pyarrow.compute as pc

from earspan.sources.exports.headed import service
from earspan.sources.reader import with_column

COLUMNS = {
    "artist": ("artist_name",),
    "title": ("track_title",),
    "played_at": ("entry_date",),
    "ms_played": ("stream_duration_ms",),
}


def _judged(rows: pa.Table) -> pa.Table:
    unknown = pc.if_else(pc.equal(rows["ms_played"], ""), "unknown_length", None)
    return with_column(rows, "problem", pc.coalesce(rows["problem"], unknown))


_SERVICE = service("tidal", ("stream_duration_ms", "entry_date"), COLUMNS, _judged, is_utc=False)
recognise, parts = _SERVICE.recognise, _SERVICE.parts
