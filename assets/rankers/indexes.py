"""Numbering the users and songs of some listening, and songs that nobody played there."""

from earspan.assets.core.build import Build
from earspan.sql import files
from earspan.store.database import set_variables
from earspan.store.listening import EVENTS_PER_SHARD

ITEMS = "FROM item_index"


def index(build: Build, events: str, further_items: str) -> None:
    """Make the temporary tables `user_index` and `item_index`. The further items come last."""
    set_variables(build.db, events_per_shard=EVENTS_PER_SHARD)
    build.temporary("user_index", files.query("rankers/user_index", chosen=events))
    query = files.query("rankers/item_index", chosen=events, further=f"FROM {further_items}")
    build.temporary("item_index", query)
