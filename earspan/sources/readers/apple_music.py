"""Apple Music Play Activity.csv, from Apple's data and privacy site."""

import pyarrow as pa
import pyarrow.compute as pc

from earspan.sources.exports.headed import service
from earspan.sources.reader import with_column

# Only these leave the file: the others hold addresses, devices and places.
COLUMNS = {
    "artist": ("Artist Name",),
    "title": ("Content Name", "Song Name"),
    "played_at": ("Event Start Timestamp",),
    "ms_played": ("Play Duration Milliseconds",),
    "event": ("Event Type",),
    "ending": ("End Reason Type",),
}
SKIPS = pa.array(
    [
        "TRACK_SKIPPED_FORWARDS",
        "TRACK_SKIPPED_BACKWARDS",
        "MANUALLY_SELECTED_PLAYBACK_OF_A_DIFF_ITEM",
    ]
)


def _judged(rows: pa.Table) -> pa.Table:
    """A start and a look at the lyrics have rows of their own."""
    has_length = pc.match_substring_regex(rows["ms_played"], r"^\d")
    problem = pc.coalesce(
        rows["problem"],
        pc.if_else(pc.equal(pc.utf8_upper(rows["event"]), "PLAY_END"), None, "not_a_listen"),
        pc.if_else(has_length, None, "unknown_length"),
    )
    rows = with_column(rows, "problem", problem)
    if "ending" in rows.column_names:
        rows = with_column(rows, "skipped", pc.is_in(rows["ending"], SKIPS))
    return rows


_MARKS = ("Play Duration Milliseconds", "Event Type", "Event Start Timestamp")
_SERVICE = service("apple_music", _MARKS, COLUMNS, _judged, is_utc=True)
recognise, parts = _SERVICE.recognise, _SERVICE.parts
