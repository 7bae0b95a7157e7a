"""The rules that make each input's columns. A row's outcome is the fault of the first it fails."""

from dataclasses import dataclass

from earspan.sources.inputs import LOOKUP


@dataclass(frozen=True)
class Rule:
    """A query in `staging/` from a row of `cells` to staged columns, and perhaps a `fault`."""

    query: str
    reads: tuple[str, ...]
    # The fault where its one column comes out null.
    if_null: str | None = None


def _own(column: str) -> Rule:
    return Rule(column, (column,))


def _text(column: str, if_null: str | None = None) -> Rule:
    return Rule("text", (column,), if_null)


_USER = _text("user_id", "missing_user")
_ITEM = Rule("item_id", ("item_id", "artist", "title"), "missing_item")
_ITEM_ID = _text("item_id", "missing_item")
_PERIOD = Rule("period", ("started_at", "ended_at"))
_PLAY = map(_own, ("played_at", "plays", "ms_played", "skipped", "context"))

RULES = {
    "events": (_USER, _ITEM, _text("artist"), _text("title"), *_PLAY),
    "item_tags": (_ITEM, _text("artist"), _own("tag_key"), _text("tag"), _own("strength")),
    "items": (_ITEM_ID, _text("title"), _text("artist")),
    "playlists": (_text("playlist_id", "missing_playlist"), _ITEM, _own("position")),
    "item_vectors": (_ITEM_ID, _own("vector")),
    "users": (_USER, _own("attributes")),
    "subscriptions": (_USER, _own("plan"), _PERIOD),
    "assignments": (
        _text("experiment", "missing_experiment"),
        _USER,
        _text("arm", "missing_arm"),
        _PERIOD,
    ),
    "recommendations": (_text("ranker", "missing_ranker"), _USER, _ITEM, _own("rank")),
    LOOKUP: (),
}
