"""Last.fm 1K: the dated plays of 992 listeners. Their profiles are not used."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.reader import Part
from earspan.sources.streams import head
from earspan.sources.tables.headerless import HeaderlessFile

MBID_OR_NOTHING = "(?:[0-9a-f-]{36})?"
NAME = r"[^\t]{0,1000}"
SHAPE = {
    "user_id": r"[\w-]+",
    "played_at": r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*",
    "artist_mbid": MBID_OR_NOTHING,
    "artist": NAME,
    "track_mbid": MBID_OR_NOTHING,
    "title": NAME,
}
# Many rows have no MBID, so using them would split one track in two.
COLUMNS = {name: name for name in ("user_id", "played_at", "artist", "title")}
NOTES = {"identity": "A Last.fm 1K track is its artist and title, whatever its MusicBrainz id."}


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    """A copy with a header is a plain table."""
    tables = (_open(file, settings.reading.encoding) for file in files)
    return [
        Source(format="lastfm_1k", path=str(table.file))
        for table in tables
        if table and not table.has_added_header
    ]


def parts(files: Mapping[Path, Source], settings: Settings) -> list[Part]:
    found = []
    for file, source in files.items():
        table = _open(file, settings.reading_for(source).encoding)
        if table is None:
            raise EarspanError(
                f"{file} is not the Last.fm 1K log, whose columns are {', '.join(SHAPE)}."
            )
        found.append(Part("events", file, source, partial(table.batches, COLUMNS), notes=NOTES))
    return found


def _open(file: Path, encoding: str) -> HeaderlessFile | None:
    return HeaderlessFile.matching(file, encoding, head(file, encoding), SHAPE)
