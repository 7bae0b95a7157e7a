"""Which input of the plain layout each file is."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from earspan.errors import EarspanError
from earspan.sources.inputs import INPUTS
from earspan.sources.names import name_key
from earspan.sources.paths import table_of
from earspan.sources.reader import Part

TABLE_SUFFIX = re.compile(r"\.(csv|tsv|txt|dat|json|jsonl|ndjson|parquet|pq|xlsx)\b", re.IGNORECASE)

# Hive, Athena and Trino give the pieces of a table no ending.
PIECE = re.compile(r"(?=.*\d)[^._][^.]*(\.(gz|zst|bz2))?")
# The file read as that input, or None if it lacks the columns.
Attempt = Callable[[Path, str], Part | None]


def tables_among(files: Sequence[Path]) -> list[Path]:
    return [f for f in files if TABLE_SUFFIX.search(f.name) or PIECE.fullmatch(f.name)] or [*files]


def inputs_of(files: Sequence[Path], attempt: Attempt) -> list[tuple[Path, str]]:
    """By name where the name says what a file is. Columns decide the inputs that are left."""
    tables = tables_among(files)
    inputs = {file: name for file in tables if (name := by_name(file, attempt))}
    wanted = [name for name in ("events", "item_tags", "playlists") if name not in inputs.values()]
    # A log may well be called tracks.csv or users.csv.
    misnamed = ("items", "artists", "users") if "events" in wanted else ()
    guessed = [p for f in tables if f not in inputs and (p := _by_columns(f, wanted, attempt))]
    if not any(part.input == "events" for part in guessed):
        doubtful = (file for file, name in inputs.items() if name in misnamed)
        guessed += filter(None, (_by_columns(file, ["events"], attempt) for file in doubtful))
    _refuse_unlike_logs([part for part in guessed if part.input == "events"])
    inputs |= {part.file: part.input for part in guessed}
    if not inputs and len(files) == 1:
        return [(files[0], "events")]  # so that the error says which column is missing
    return _with_catalogues([(file, inputs[file]) for file in tables if file in inputs], attempt)


def _with_catalogues(inputs: list[tuple[Path, str]], attempt: Attempt) -> list[tuple[Path, str]]:
    """One table may give both tags and artists, and a table of artists tags their songs."""
    given = {name: file for file, name in reversed(inputs)}
    log = attempt(given["events"], "events") if "events" in given else None
    names_artists = bool(log and "artist" in log.columns) or "items" in given
    found = []
    for file, name in inputs:
        part = attempt(file, "item_tags") if name in ("items", "item_tags") else None
        artist = part.columns.get("artist") if part else None
        if part and name == "item_tags" and artist == part.columns.get("item_id"):
            name = "artist_tags" if names_artists else name
        elif part and name == "items" and "item_tags" not in given:
            found.append((file, "item_tags"))
        elif part and artist and "item_id" in part.columns and "items" not in given:
            found.append((file, "items"))
        elif name == "artists" and not {"item_tags", "artist_tags"} & given.keys():
            found += [(file, "artist_tags")] if attempt(file, "artist_tags") else []
        found.append((file, name))
    return found


def _words(file: Path) -> list[str]:
    return re.findall("[a-z]+", file.name.lower().split(".")[0]) or [""]


def by_name(file: Path, attempt: Attempt) -> str | None:
    """`events_2024-01.csv` and `events/year=2024/part-0.parquet` are both events."""
    file = table_of(file)
    folder = next((folder for folder in file.parents if "=" not in folder.name), file.parent)
    named = {name: input for input in INPUTS for name in INPUTS[input].file_names.split()}
    words = _words(file)
    if found := named.get("_".join(words)):
        return found
    is_piece = words[0] in ("", "part", "data") or folder.name.lower() in INPUTS
    if is_piece and (found := named.get(folder.name.lower())):
        return found
    # Only the layout's own names may have more words: `events_march`, but not `history_notes`.
    found = next((name for name in INPUTS if "_".join(words).startswith(f"{name}_")), None)
    is_ambiguous = found in ("users", "artists")
    return None if is_ambiguous and attempt(file, "events") else found  # as `users_plays`


def _by_columns(file: Path, wanted: Sequence[str], attempt: Attempt) -> Part | None:
    parts = (part for name in wanted if (part := attempt(file, name)))
    return next((part for part in parts if part.input != "events" or _is_listening(part)), None)


def _is_listening(part: Part) -> bool:
    """Who tagged or listed what, or what was recommended, is not what was played."""
    others = set(map(name_key, part.unused))
    is_a_list = "playlistid" in others and not {"played_at", "plays"} & part.columns.keys()
    return not is_a_list and not {"tag", "ranker"} & others


def _refuse_unlike_logs(parts: Sequence[Part]) -> None:
    """Likes and dislikes have a user and an item too. Pieces of one log have the same columns."""
    by_columns = {frozenset([*part.columns.values(), *part.unused]): part.file for part in parts}
    if len(by_columns) > 1:
        names = ", ".join(file.name for file in by_columns.values())
        raise EarspanError(
            f"Any of {names} could be the listening log. Name the log with --events, or give "
            "only the files to read."
        )
