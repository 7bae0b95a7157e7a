"""What the settings say of tags, the vocabulary, and the edges that the walks cross."""

from collections.abc import Iterable
from typing import TypeVar

import pandas as pd

from earspan.assets.core.asset import asset
from earspan.assets.core.build import Build
from earspan.errors import EarspanError
from earspan.fingerprint import fingerprint
from earspan.settings.measures import Tags
from earspan.sources.names import name_key
from earspan.sql import files
from earspan.sql.tags.tables import ITEM_TAGS, KIND, TAG_LABELS, TAG_VOCABULARY
from earspan.store import writing
from earspan.store.database import arrays
from earspan.store.memory import Budget

SOURCES = ("source_tags", "tag_labels")
BYTES_PER_EDGE = 800

Label = TypeVar("Label")


def _by_key(labelled: Iterable[tuple[str, Label]], lists: str) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    for name, label in labelled:
        if not name_key(name):
            raise EarspanError(f"{lists}: '{name}' has no letter or digit, so it names no tag.")
        if labels.setdefault(name_key(name), label) != label:
            raise EarspanError(f"{lists}: '{name}' is in more than one list; keep it in one.")
    return labels


def _kinds(tags: Tags) -> dict[str, str]:
    labelled = ((name, kind) for kind in KIND.allowed for name in getattr(tags, kind))
    return _by_key(labelled, "tags.style, tags.generic, tags.mixed")


@asset(TAG_LABELS, reads=("source_tags",), settings=("tags",))
def tag_labels(build: Build) -> None:
    tags = build.settings.tags
    groups = _by_key(((name, group) for group in tags.aliases for name in group), "tags.aliases")
    excluded = _by_key(((name, True) for name in tags.exclude), "tags.exclude").keys()
    kinds, default_kinds = _kinds(tags), _kinds(Tags())
    given = {key for (key,) in build.db.sql("SELECT DISTINCT tag_key FROM source_tags").fetchall()}
    rows = []
    for key in sorted({*groups, *excluded, *kinds}):
        members = [name_key(name) for name in groups.get(key, ())] or [key]
        # A group of aliases has the kind of its first member that has one.
        labelled = next((member for member in members if member in kinds), key)
        kind = kinds.get(labelled)
        # The first name of a group may well be a new one.
        should_match = key in members[1:] or (key in excluded and key not in groups)
        rows.append(
            {
                "tag_key": key,
                "merged_key": members[0] if key in groups else None,
                "merged_tag": groups[key][0] if key in groups else None,
                "kind": kind,
                "model_labelled": kind is not None and kind == default_kinds.get(labelled),
                "left_out": bool(excluded & members) or (tags.styles_only and kind != "style"),
                "unmatched": should_match and key not in given,
            }
        )
    build.append(TAG_LABELS, pd.DataFrame(rows))


def vocabulary_of(played_items: str) -> str:
    return files.query("tags/tag_vocabulary", played_items=played_items)


@asset(TAG_VOCABULARY, reads=(*SOURCES, "fit_items"), settings=("tags",))
def tag_vocabulary(build: Build) -> None:
    build.append(TAG_VOCABULARY, vocabulary_of("FROM fit_items WHERE plays > 0"))


def _whatever_is_played(build: Build) -> str:
    return fingerprint(item_tags.version(build.values), build.digests(*SOURCES, "tag_vocabulary"))


@asset(
    ITEM_TAGS,
    reads=("interactions", *SOURCES, "tag_vocabulary"),
    settings=("tags.weighting",),
    data_version=_whatever_is_played,
    keeps_rows=True,
)
def item_tags(build: Build) -> None:
    wanted = "SELECT item_id FROM earspan_store.items WHERE plays > 0"
    if build.changed == frozenset({"interactions"}):  # the tags of known items still hold
        build.db.execute(f"DELETE FROM item_tags WHERE item_id NOT IN ({wanted})")
        wanted += " EXCEPT SELECT item_id FROM item_tags"
    else:
        writing.create(build.db, ITEM_TAGS)
    # DuckDB cannot group, sort and store many more edges at once without running out of memory.
    room = Budget.of(build.project.settings.memory_limit).database_bytes
    piece = f"(sum(count(*)) OVER (ORDER BY item_id) * {BYTES_PER_EDGE}) // {room}"
    build.temporary(
        "untagged",
        f"SELECT item_id, ({piece})::INTEGER AS piece FROM source_tags "
        f"SEMI JOIN ({wanted}) USING (item_id) GROUP BY item_id",
    )
    for number in arrays(build.db, "SELECT DISTINCT piece FROM untagged ORDER BY 1")[0]:
        items = f"FROM untagged WHERE piece = {number}"
        edges = files.query("tags/item_tags", wanted_items=items, vocabulary="FROM tag_vocabulary")
        build.append(ITEM_TAGS, f"{edges} ORDER BY item_id, tag_key")


ASSETS = (tag_labels, tag_vocabulary, item_tags)
