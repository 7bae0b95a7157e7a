"""Columns that were not recognised, and whose loss would change what a file means."""

import re
from collections.abc import Callable, Mapping, Sequence

from earspan.sources.names import name_key
from earspan.sources.tables.columns import ARTISTS, TITLES

_TIME = r"\b(time|timestamp|date|datetime|day|ts|dt|utc|uts|epoch|when)\b| (at|on)$"
# By input and column: what happens without it, and the words that its name may have.
_CLUES = {
    "events": {
        "title": ("items would be artists", r"\b(title|name|track|song|recording|id)\b"),
        "artist": ("songs of one title would be one", r"\b(artists?|performer|band|creator)\b"),
        "played_at": ("plays would have no time", _TIME),
        "ms_played": (
            "skips would count as plays",
            r"\b(ms|millis|milliseconds|secs?|seconds|minutes|duration)\b"
            r"|\b(play|listen)\w* time\b",
        ),
        "plays": (
            "each row would be one play",
            r"\b(plays|streams|listens|scrobbles)\b|\b(play|stream|listen|scrobble) ?(count|cnt)"
            r"|^(n|cnt|num|total|freq|frequency|quantity)$",
        ),
        "skipped": ("no play would be a skip", r"\bskip(ped|s)?\b"),
    },
    "item_tags": {
        "strength": ("all tags would weigh alike", r"weight|score|count\b|votes|confidence")
    },
    "playlists": {"position": ("the file's order would count", r"\b(position|order|seq|rank)\b")},
    "subscriptions": {
        "ended_at": ("no plan would end", rf"\b(end|expir|cancel|until|to\b)|{_TIME}")
    },
}
# These describe the song, the listener or the export, and not the play.
_UNRELATED = re.compile(
    r"\b(release|birth|sign ?up|regist|upload|load|ingest|updated|zone|album|playlist|device|client"
    r"|session|user|genre|country|file)|\b(track|song|video|media) (duration|length)"
)
_A_TIME = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.]\d{2,4}\b.*|1\d{9}(\d{3})?")


def doubt(
    input_name: str,
    found: Mapping[str, str],
    chosen: Mapping[str, object],
    unused: Sequence[str],
    first_cells: Callable[[str], list[str]] = lambda _: [],
) -> str | None:
    """A sentence on the first unused column that could fill an open role, and what to set."""
    candidates = [own for own in unused if not _UNRELATED.search(_words(own))]
    for column, (effect, clue) in _CLUES.get(input_name, {}).items():
        if column in chosen or not _is_open(column, found, chosen):
            continue
        for own in candidates:
            words = _words(own)
            if column == "title" and "artist" in words:
                continue
            if column in found:  # a bare day
                fits = bool(re.search(r"\b(timestamp|datetime|ts|epoch)\b| at$", words))
            else:
                is_a_time = column.endswith("_at") and not words.endswith("id")
                fits = bool(re.search(clue, words)) or (is_a_time and _are_times(first_cells(own)))
            if fits:
                return _asking(input_name, column, own, effect)
    return None


def _is_open(column: str, found: Mapping[str, str], chosen: Mapping[str, object]) -> bool:
    item = "" if "item_id" in chosen else name_key(found.get("item_id", ""))
    match column:
        case "title":
            return item in ARTISTS
        case "artist":
            return item in TITLES and column not in found
        case "ms_played":
            return not {column, "seconds_played", "plays"} & {*found, *chosen}
        case "played_at":
            return name_key(found.get(column, "day")) in ("day", "date") and "clock" not in found
    return column not in found


def _asking(input_name: str, column: str, own: str, effect: str) -> str:
    other = {"ms_played": "seconds_played", "title": "item_id"}.get(column)
    return (
        f"its column {own} is not used, so {effect}. Set columns.{input_name}.{column}"
        f"{f' or columns.{input_name}.{other}' if other else ''} to the column that has it, or "
        f"columns.{input_name}.{column} to none."
    )


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _are_times(cells: list[str]) -> bool:
    cells = [cell for cell in cells if cell[0].isdigit()]  # not infinity, or a mark for NULL
    return 2 * sum(bool(_A_TIME.fullmatch(cell)) for cell in cells) > len(cells)
