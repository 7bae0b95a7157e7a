"""Keeping the rows of a table whose file is gone. Events are kept in `sources/kept_events.py`."""

from earspan.assets.core.asset import Asset
from earspan.assets.core.build import Build
from earspan.sources.missing_files import note_loaded, rows_at_stake
from earspan.sql.store.tables import SOURCES
from earspan.store.database import scalar
from earspan.store.spans import EVERYTHING

# It may have been read in another time zone.
SAME_SPELL = """old.user_id = new.user_id AND (old.started_at = new.started_at OR (
    old.plan = new.plan AND abs(epoch(old.started_at - new.started_at)) <= 26 * 3600
    AND (greatest(old.started_at, new.started_at)
        < least(old.ended_at, new.ended_at)) IS NOT FALSE))"""
HAS_LOST_A_NAME = """old.item_id = new.item_id AND (
    (old.title NOTNULL AND new.title ISNULL) OR (old.artist NOTNULL AND new.artist ISNULL))"""
# By table: the inputs that it holds, and what makes a row the same as one in another file.
LOADED = {
    "items": (("items",), "USING (item_id)"),
    "source_attributes": (("items", "artists"), "USING (level, name, attribute)"),
    "source_tags": (("item_tags", "artist_tags"), "USING (item_id, tag_key)"),
    "item_vectors": (("item_vectors",), "USING (item_id)"),
    "playlists": (("playlists",), "USING (playlist_id)"),
    "user_attributes": (("users",), "USING (user_id, attribute)"),
    "subscriptions": (("subscriptions",), f"ON {SAME_SPELL}"),
    "assignments": (("assignments",), "USING (experiment, user_id)"),
    "recommendations": (("recommendations",), "USING (ranker, user_id)"),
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
    if asset.inputs and build.project.settings.refresh.missing_files == "drop":
        build.project.dropping.touch()
    for name in missing(asset, build):
        build.temporary(f"earlier_{name}", f"FROM main.{name}")


def carry_over(asset: Asset, build: Build) -> bool:
    """Call it after the asset has written. Returns whether it added rows."""
    db, staging, choice = build.db, build.staging, build.project.settings.refresh.missing_files
    kept: list[str] = []
    for name, gone in missing(asset, build).items() if choice != "drop" else ():
        if name == "items":  # the events still give the id, but perhaps not the names
            db.execute(f"DELETE FROM items new USING earlier_items old WHERE {HAS_LOST_A_NAME}")
        lacking = f"FROM earlier_{name} old ANTI JOIN {name} new {LOADED[name][1]}"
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
