"""HetRec 2011 Last.fm: undated plays of artists, and the tags that listeners gave them."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from earspan.errors import EarspanError
from earspan.settings import Reading, Settings, Source
from earspan.sources.inputs import LOOKUP
from earspan.sources.reader import Batches, Part
from earspan.sources.streams import head
from earspan.sources.tables.signatures import SignedFile, open_sources, roles_of

SIGNATURES = {
    "plays": "userID artistID weight",
    "artists": "id name url pictureURL",
    "tag_names": "tagID tagValue",
    "assignments": "userID artistID tagID day month year",
    "stamped_assignments": "userID artistID tagID timestamp",
}
NOTES = {"identity": "In HetRec an item is an artist, and only each listener's top 50 are given."}


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    roles = roles_of(files, SIGNATURES)
    if "assignments" in roles.values():  # the stamped file lists the same assignments again
        roles = {file: role for file, role in roles.items() if role != "stamped_assignments"}
    return [
        Source(format="hetrec", path=str(file), reading=_reading(file, role))
        for file, role in roles.items()
    ]


def _reading(file: Path, role: str) -> Reading:
    """The publisher's tag names are Latin-1. In some copies they are UTF-8, like the rest."""
    as_published = role == "tag_names" and "\ufffd" in head(file, size=1 << 20)
    return Reading(encoding="latin-1") if as_published else Reading()


def parts(files: Mapping[Path, Source], settings: Settings) -> list[Part]:
    opened = open_sources(files, settings, SIGNATURES)
    names = next((signed for signed, _ in opened if signed.role == "tag_names"), None)
    found = []
    for signed, source in opened:
        part = partial(Part, file=signed.file, source=source)
        if signed.role == "plays":
            read = partial(signed.batches, user_id="userID", item_id="artistID", plays="weight")
            found.append(part("events", batches=read, notes=NOTES))
        elif signed.role == "artists":
            read = partial(signed.batches, item_id="id", title="name", artist="name")
            found.append(part("items", batches=read))
        elif signed.role == "tag_names":
            found.append(part(LOOKUP, batches=signed.batches))
        elif names is None:
            raise EarspanError(f"{signed.file} gives tags by number. Add tags.dat to the sources.")
        else:
            read = partial(_named_assignments, signed, names)
            found.append(part("item_tags", batches=read, needs=(names.file,)))
    return found


def _named_assignments(assignments: SignedFile, names: SignedFile) -> Batches:
    """Each assignment has strength 1, so a tag's strength is how many listeners gave it."""
    rows = [row for batch in names.batches(id="tagID", tag="tagValue") for row in batch.to_pylist()]
    ids, tags = (pa.array([row[key] for row in rows], pa.string()) for key in ("id", "tag"))
    for batch in assignments.batches(item_id="artistID", tag="tagID"):
        tag = tags.take(pc.index_in(batch["tag"], ids))
        unnamed = pc.if_else(pc.is_null(tag), "bad_tag_id", None)
        yield pa.table(
            {
                "row_number": batch["row_number"],
                "problem": pc.coalesce(batch["problem"], unnamed),
                "item_id": batch["item_id"],
                "tag": tag,
                "strength": pa.repeat("1", len(batch)),
            }
        )
