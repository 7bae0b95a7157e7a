"""Keeping the rows of a table whose file is gone. Events are kept in `sources/kept_events.py`."""

from earspan.assets.core.asset import Asset
from earspan.assets.core.build import Build
from earspan.sources.missing_files import note_loaded, rows_at_stake
from earspan.sql.store.tables import SOURCES
from earspan.store.database import scalar
from earspan.store.spans import EVERYTHING

# By table: the inputs that it holds, and what makes a row the same as one in another file.
LOADED = {
    "items": (("items",), "item_id"),
    "source_attributes": (("items", "artists"), "level, name, attribute"),
    "source_tags": (("item_tags", "artist_tags"), "item_id, tag_key"),
    "item_vectors": (("item_vectors",), "item_id"),
    "playlists": (("playlists",), "playlist_id"),
    "user_attributes": (("users",), "user_id, attribute"),
    "subscriptions": (("subscriptions",), "user_id, started_at"),
    "assignments": (("assignments",), "experiment, user_id"),
    "recommendations": (("recommendations",), "ranker, user_id"),
}


def missing(asset: Asset, build: Build) -> dict[str, list[str]]:
    """Its tables that have rows of files that are gone, with those files."""
    found = {
        name: build.staging.missing(*LOADED[name][0]) for name in asset.names if name in LOADED
    }
    return {name: gone for name, gone in found.items() if gone and name in build.status}


def must_decide(asset: Asset, build: Build) -> bool:
    """Rows that were kept for one run are at stake again in the next."""
    return build.project.settings.refresh.missing_files != "keep" and bool(missing(asset, build))


def set_aside(asset: Asset, build: Build) -> None:
    """Call it before the asset writes."""
    for name in missing(asset, build):
        build.temporary(f"earlier_{name}", f"FROM main.{name}")


def carry_over(asset: Asset, build: Build) -> bool:
    """Call it after the asset has written. Returns whether it added rows."""
    db, staging, choice = build.db, build.staging, build.project.settings.refresh.missing_files
    kept: list[str] = []
    for name, gone in missing(asset, build).items() if choice != "drop" else ():
        lacking = f"FROM earlier_{name} ANTI JOIN {name} USING ({LOADED[name][1]})"
        if rows := scalar(db, f"INSERT INTO {name} BY NAME {lacking}"):
            if choice == "stop":
                raise rows_at_stake(gone, rows, name)
            kept += gone
    if inputs := {own for name in LOADED.keys() & asset.names for own in LOADED[name][0]}:
        note_loaded(db, inputs, staging.parts(inputs), kept)
    if asset.grain == "day":
        _note_events(build)
    return bool(kept)


def _note_events(build: Build) -> None:
    """After a backfill of some days, the others are still from the files as they were."""
    db, parts = build.db, build.staging.parts(["events"])
    is_whole = build.window == EVERYTHING or not build.digests("interactions")["interactions"]
    loaded = db.execute(f"SELECT file FROM {SOURCES.name} WHERE input = 'events'").fetchall()
    earlier = [] if is_whole else [file for (file,) in loaded]
    note_loaded(db, ["events"], parts, earlier)
