"""What a finished run hands to its users."""

from earspan.assets.core.build import Build
from earspan.assets.core.freshness import mark_tables_behind
from earspan.assets.registry import ASSETS, OPTIONAL_TABLES, TABLES
from earspan.store import status
from earspan.store.publish import publish_tables


def publish_warehouse(build: Build) -> set[str]:
    """Returns the tables on which a full run still has work to do."""
    status.remove_tables(build.db, retired := build.status.keys() - TABLES.keys())
    for name in retired:
        del build.status[name]
    behind = mark_tables_behind(ASSETS, build)
    publish_tables(build.project, build.db, TABLES.keys() - OPTIONAL_TABLES)
    return behind
