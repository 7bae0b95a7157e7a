"""MovieLens: each dated rating is one play, whatever its stars, and genres are the tags."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pyarrow.compute as pc

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.reader import Batches, Part
from earspan.sources.streams import first_bytes
from earspan.sources.tables.repairs import one_row_per_tag
from earspan.sources.tables.signatures import SignedFile, open_sources, roles_of

SIGNATURES = {"ratings": "userId movieId rating timestamp", "movies": "movieId title genres"}
NO_GENRE = "(no genres listed)"


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    for file in files:
        if re.match(rb"\d+::\d+::[\d.]+::\d{9,10}\s", first_bytes(file, 64)):
            raise EarspanError(
                f"{file} is from MovieLens 1M or 10M, and Earspan does not read those editions. "
                "Use one in CSV, such as `earspan download movielens-32m DIR`."
            )
    return [Source(format="movielens", path=str(file)) for file in roles_of(files, SIGNATURES)]


def parts(files: Mapping[Path, Source], settings: Settings) -> list[Part]:
    found = []
    for signed, source in open_sources(files, settings, SIGNATURES):
        part = partial(Part, file=signed.file, source=source)
        if signed.role == "ratings":
            read = partial(
                signed.batches, user_id="userId", item_id="movieId", played_at="timestamp"
            )
            found.append(part("events", batches=read))
        else:
            read = partial(signed.batches, item_id="movieId", title="title")
            found.append(part("items", batches=read))
            found.append(part("item_tags", batches=partial(_genres, signed), in_ledger=False))
    return found


def _genres(movies: SignedFile) -> Batches:
    for rows in one_row_per_tag(movies.batches(item_id="movieId", tag="genres"), "|"):
        yield rows.filter(pc.not_equal(pc.utf8_lower(rows["tag"]), NO_GENRE))
