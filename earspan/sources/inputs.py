"""The plain input layout, which every reader produces, and the names that people give its parts."""

from dataclasses import dataclass, field

USER_ID = "user_id uid listener_id account_id customer_id user listener username"
ITEM_ID = (
    "item_id track_id song_id spotify_track_uri track_uri recording_id recording_mbid movie_id "
    "product_id asin video_id item track song"
)
STARTED_AT = "started_at start_date start_time starts_at valid_from started start"
ENDED_AT = (
    "ended_at end_date end_time ends_at valid_to valid_until expires_at expiry_date "
    "expiration_date expire_date membership_expire_date ended end"
)
TAG, STRENGTH = (
    "tag tag_name genre category style tags genres styles",
    "strength weight score relevance count",
)
# Without an item id, a track is its artist and title.
NAMES = {
    "title": "title track_name song_name track_title song_title track song name",
    "artist": "artist artist_name",
}
# It is no column of the file: it holds all the others, as a JSON object.
OTHER_COLUMNS = {"attributes": ""}

# A file that a reader joins into another, such as a list of tag names.
LOOKUP = "lookup"


@dataclass(frozen=True)
class Input:
    """File names and each column's synonyms are separated by spaces, best first."""

    file_names: str
    required: dict[str, str]
    optional: dict[str, str] = field(default_factory=dict)
    numbers: tuple[str, ...] = ()
    times: tuple[str, ...] = ()
    can_be_borrowed: bool = False

    @property
    def columns(self) -> dict[str, str]:
        return self.required | self.optional


INPUTS = {
    "events": Input(
        "events interactions streams plays listens scrobbles listening history",
        {"user_id": USER_ID, "item_id": f"{ITEM_ID} artist_id"},
        {
            "played_at": "played_at listened_at streamed_at timestamp ts datetime event_time "
            "timestamp_ms time_ms start_time end_time played_on date time day",
            "plays": "plays play_count listen_count streams stream_count listens count weight",
            "ms_played": "ms_played played_ms milliseconds_played play_time_ms play_duration_ms",
            "seconds_played": "seconds_played played_seconds secs_played play_duration_seconds",
            "skipped": "skipped is_skipped skip was_skipped",
            "context": "context context_type play_context source_type source channel",
            "event_type": "event_type event_name action",
            "event_id": "event_id event_uuid message_id play_id listen_id",
            **NAMES,
        },
        numbers=("plays", "ms_played", "seconds_played"),
        times=("played_at",),
    ),
    "item_tags": Input(
        "item_tags track_tags song_tags tags genres",
        {"item_id": ITEM_ID, "tag": TAG},
        {"strength": STRENGTH, **NAMES},
        numbers=("strength",),
        can_be_borrowed=True,
    ),
    "artist_tags": Input(
        "artist_tags artist_genres",
        {"artist": "artist artist_name name artist_id", "tag": TAG},
        {"strength": STRENGTH},
        numbers=("strength",),
    ),
    "items": Input(
        "items tracks songs catalog catalogue",
        {"item_id": f"{ITEM_ID} id"},
        NAMES | {"artist": "artist artist_name artist_id author_id"} | OTHER_COLUMNS,
        can_be_borrowed=True,
    ),
    "artists": Input("artists", {"artist": "artist artist_name artist_id name id"}, OTHER_COLUMNS),
    "playlists": Input(
        "playlists playlist_tracks",
        {"playlist_id": "playlist_id pid playlist", "item_id": ITEM_ID},
        {"position": "position pos track_position", **NAMES},
        numbers=("position",),
    ),
    "item_vectors": Input(
        "item_vectors vectors item_embeddings embeddings",
        {"item_id": f"{ITEM_ID} id"},
        {"vector": "vector embedding embed"},
        numbers=("vector",),
        can_be_borrowed=True,
    ),
    "users": Input("users", {"user_id": f"{USER_ID} id"}, OTHER_COLUMNS),
    "subscriptions": Input(
        "subscriptions",
        {"user_id": USER_ID, "plan": "plan tier plan_type product", "started_at": STARTED_AT},
        {"ended_at": ENDED_AT},
        times=("started_at", "ended_at"),
    ),
    "assignments": Input(
        "assignments",
        {
            "experiment": "experiment experiment_id experiment_name",
            "user_id": USER_ID,
            "arm": "arm variant treatment group condition",
            "started_at": f"{STARTED_AT} assigned_at",
            "ended_at": ENDED_AT,
        },
        times=("started_at", "ended_at"),
    ),
    "recommendations": Input(
        "recommendations",
        {
            "ranker": "ranker recommender model algorithm",
            "user_id": USER_ID,
            "rank": "rank position pos",
            "item_id": f"{ITEM_ID} artist_id",
        },
        NAMES,
        numbers=("rank",),
    ),
    LOOKUP: Input("", {}, can_be_borrowed=True),
}
