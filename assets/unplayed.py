"""A catalogue that also holds songs which nobody has played, as a playlist or a list may."""

from earspan.assets import graph
from earspan.assets.step import Build
from earspan.sql import files

READS = tuple(sorted({*files.tables_read_by("item_tags"), *graph.READS}))


def catalogue_with(build: Build, table: str) -> graph.Catalogue:
    """Index users and items, and then this table's other items, with their tags and vectors."""
    graph.index(build)
    build.db.execute(
        "INSERT INTO item_index BY NAME SELECT item_id, (SELECT count(*) FROM item_index) "
        "+ row_number() OVER (ORDER BY item_id) - 1 AS item_index "
        f"FROM (SELECT DISTINCT item_id FROM {table}) ANTI JOIN item_index USING (item_id)"
    )
    build.db.execute(
        "CREATE OR REPLACE TEMP TABLE item_tags AS "
        "WITH interactions AS (SELECT item_id, 1 AS plays FROM item_index) "
        f"FROM ({files.query('item_tags')})"
    )
    return graph.Catalogue.load(build)
