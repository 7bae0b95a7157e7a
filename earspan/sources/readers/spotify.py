"""Spotify's extended streaming history, and the shorter history in its account data."""

import re
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

from earspan.sources.exports.plays import CELLS, CLUES, History
from earspan.sources.exports.service import Service
from earspan.sources.reader import batched
from earspan.sources.streams import head
from earspan.sources.tables.nested_json import Record, is_blank_json, keys_in, records

HISTORY_NAME = re.compile(
    r"Streaming_History_(Audio|Video)(_\d{4}(-\d{4})?)?(_\d+)?"
    r"|(endsong|endvideo|Streaming_?History(_(audiobook|music|podcast))?)(_?\d+)?",
    re.IGNORECASE,
)
# Video files have the keys of audio files, and older account data do not mark podcasts.
VIDEO_NAME = re.compile(r"endvideo|History_Video", re.IGNORECASE)
UNSORTED_NAME = re.compile(r"StreamingHistory\d*\.")
PERSON_KEY = re.compile(
    r"user|listener|member|participant|person|subject|donor|pseud|^[pu]?id$", re.IGNORECASE
)
SPOTIFYS_OWN_USER_KEYS = {"username", "user_agent_decrypted", "user_agent"}
# `skipped` alone is false throughout from 2015 to 2022.
SKIPPING_ENDS = ("fwdbtn", "backbtn", "endplay", "unknown")
PODCAST_KEYS = ("spotify_episode_uri", "episode_name", "episode_show_name")
AUDIOBOOK_KEYS = ("audiobook_uri", "audiobook_title", "audiobook_chapter_uri")


def _is_history(file: Path, encoding: str) -> bool:
    start = head(file, encoding)
    keys = keys_in(start)
    if any(PERSON_KEY.search(key) for key in keys - SPOTIFYS_OWN_USER_KEYS):
        return False  # several people's exports merged into one table
    return (
        {"ms_played", "master_metadata_track_name"} <= keys
        or {"ts", "ms_played", "conn_country"} <= keys
        or {"endTime", "msPlayed"} <= keys
        or keys - {"msPlayed"} == {"time", "artistName", "trackName"}
        or (is_blank_json(start) and bool(HISTORY_NAME.search(file.name)))
    )


def _export_of(file: Path, encoding: str) -> Hashable:
    """The folder, and whatever was added to Spotify's name, as in `p07_endsong_0.json`."""
    return file.parent, HISTORY_NAME.sub("", file.name.split(".json")[0]).strip(" _-")


def _read(file: Path, encoding: str) -> History:
    is_video = bool(VIDEO_NAME.search(file.name))
    rows = (
        _cells(stream)
        | {"row_number": number}
        | ({"problem": "video"} if is_video and not _is_song(stream) else {})
        for number, stream in records(file, encoding)
    )
    is_extended = "ms_played" in keys_in(head(file, encoding))
    return History(batched(rows, (*CELLS, *CLUES)), to_the_second=is_extended)


def _is_song(stream: Record | None) -> bool:
    """A music video is a play of its track."""
    return bool(
        stream and stream.get("master_metadata_track_name") and stream.get("spotify_track_uri")
    )


def _cells(stream: Record | None) -> dict[str, Any]:
    """Only the keys named here leave the file: the others hold addresses, devices and places."""
    if stream is None:
        return {"problem": "bad_json"}
    if "ts" in stream:
        cells = _extended(stream)
    elif "endTime" in stream or "time" in stream:
        cells = _account_data(stream)
    else:
        return {"problem": "bad_record"}
    # Without its length, a skip would count as a stream. Only the 2018 layout never has one.
    has_length = re.search(r"\d", str(cells["ms_played"]))
    if not (cells["problem"] or has_length or "time" in stream):
        cells["problem"] = "missing_ms_played"
    return cells


def _extended(stream: Record) -> dict[str, Any]:
    problem = None
    if any(map(stream.get, AUDIOBOOK_KEYS)):
        problem = "audiobook"
    elif any(map(stream.get, PODCAST_KEYS)):
        problem = "podcast"
    # Seconds or milliseconds, so its first ten digits. 0 and 1 stand for no time.
    offline_at = re.match(r"\d{10}", str(stream.get("offline_timestamp")))
    return {
        "problem": problem,
        "artist": stream.get("master_metadata_album_artist_name")
        or stream.get("episode_show_name"),
        "title": stream.get("master_metadata_track_name") or stream.get("episode_name"),
        "played_at": stream["ts"],
        "ms_played": stream.get("ms_played"),
        "skipped": _skipped(stream),
        "uri": stream.get("spotify_track_uri"),
        "offline": stream.get("offline") is True or None,
        "offline_at": offline_at and offline_at[0],
    }


def _skipped(stream: Record) -> object:
    reason, flag = stream.get("reason_end"), stream.get("skipped")
    if reason in SKIPPING_ENDS:
        return "true"
    return "false" if reason and flag is None else flag


def _account_data(stream: Record) -> dict[str, Any]:
    artist = stream.get("artistName") or stream.get("podcastName")
    title = stream.get("trackName") or stream.get("episodeName")
    problem = None
    if "audiobookName" in stream:
        problem = "audiobook"
    elif stream.get("podcastName") or stream.get("episodeName"):
        problem = "podcast"
    elif (artist, title) == ("Unknown Artist", "Unknown Track"):
        problem = "unidentified"
    return {
        "problem": problem,
        "artist": artist,
        "title": title,
        "played_at": stream.get("endTime", stream.get("time")),
        "ms_played": stream.get("msPlayed"),
    }


def _notes(files: Sequence[Path]) -> Mapping[str, str]:
    notes = {
        "channel": "Spotify exports have no channel: organic or programmed is unknown.",
        "time": "Spotify stamps the end of a play.",
    }
    if any(UNSORTED_NAME.search(file.name) for file in files):
        notes["podcasts"] = "Older Spotify account data do not mark podcasts; some count as music."
    return notes


_SERVICE = Service("spotify", _is_history, _export_of, _read, _notes)
recognise, parts = _SERVICE.recognise, _SERVICE.parts
