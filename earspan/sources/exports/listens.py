"""A ListenBrainz listen, as its dumps, exports and API all write it."""

from typing import Any

from earspan.sources.streams import json_object
from earspan.sources.tables.nested_json import Record, member

NO_CHANNEL = {"channel": "Listens do not say what chose a track, so their channel is unknown."}


def listen_cells(listen: Record | None) -> dict[str, Any]:
    """The names are those submitted: the MusicBrainz match is often missing, and can change."""
    if listen is None:
        return {"problem": "bad_json"}
    if listen.get("playing_now") is True:
        return {"problem": "now_playing"}
    if "track_metadata" not in listen or not {"listened_at", "timestamp"} & listen.keys():
        return {"problem": "bad_record"}
    return {
        "artist": member(listen, "track_metadata", "artist_name"),
        "title": member(listen, "track_metadata", "track_name"),
        "played_at": listen.get("listened_at", listen.get("timestamp")),
    }


def is_dump(start: str) -> bool:
    """Dumps and exports both have a listen a line, but only a dump says whose each is."""
    listens = filter(None, map(json_object, start.lstrip().split("\n", 5)[:5]))
    return not start.lstrip().startswith("[") and any(
        "track_metadata" in listen and {"user_id", "timestamp"} & listen.keys()
        for listen in listens
    )
