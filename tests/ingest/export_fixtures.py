"""Invented rows in the layouts of personal exports, and a look at what staging makes of them."""

import json
import zipfile

from tests.support import staged

# 2023-06-14 09:00:00 UTC
START = 1_686_733_200
PRIVATE = {
    "username": "hidden_account",
    "platform": "HiddenPhone 9",
    "ip_addr_decrypted": "198.51.100.23",
    "user_agent_decrypted": "HiddenBrowser",
    "conn_country": "Hiddenland",
    "city": "Hiddenville",
}


def stream(clock, title="Ebb", ms=180_000, artist="Marl", **more):
    """A row of Spotify's extended history."""
    return PRIVATE | {
        "ts": f"2023-06-14T{clock}Z",
        "ms_played": ms,
        "master_metadata_track_name": title,
        "master_metadata_album_artist_name": artist,
        "reason_end": "trackdone",
        "skipped": None,
        **more,
    }


def account_row(clock, title="Ebb", ms=180_000, artist="Marl"):
    return {
        "endTime": f"2023-06-14 {clock}",
        "artistName": artist,
        "trackName": title,
        "msPlayed": ms,
    }


def listen(seconds, title="Ebb", time_key="listened_at", **more):
    names = {"artist_name": "Marl", "track_name": title}
    device = {"additional_info": {"media_player": PRIVATE["platform"]}}
    return {time_key: START + seconds, "track_metadata": names | device, **more}


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def save(file, content):
    """Text as it is, and anything else as JSON."""
    file.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, indent=1)
    file.write_bytes(text.encode())
    return file


def save_zip(file, members):
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return file


def outcomes(folder, *settings):
    """File name to the outcomes of its rows, in order."""
    query = "SELECT parse_filename(file), list(outcome ORDER BY position) FROM staged_rows"
    return dict(staged([folder], f"{query} GROUP BY file", *settings))


def plays(folder, *settings):
    """User, track and UTC time of each kept row."""
    time = "strftime(played_at AT TIME ZONE 'UTC', '%Y-%m-%d %H:%M:%S')"
    query = f"SELECT user_id, item_id, {time} FROM staged_events ORDER BY ALL"
    return staged([folder], query, *settings)
