"""What is known of each item, as arrays. `items` is a query for item_id and item_index."""

import numpy as np

from earspan.measures.arrays import Floats, Integers, Matrix, matrix
from earspan.sql import files
from earspan.store.database import Connection, arrays, scalar

STORED_ITEMS = "FROM earspan_store.items"
STORED_VOCABULARY, STORED_VECTORS = "FROM tag_vocabulary", "FROM item_embeddings"


def tag_weights(db: Connection, items: str = STORED_ITEMS, vocabulary: str | None = None) -> Matrix:
    """Items by tags, in the order of their keys. Without a `vocabulary`, it is `item_tags`."""
    edges = "FROM item_tags"
    if vocabulary:
        edges = files.query("tags/item_tags", wanted_items=items, vocabulary=vocabulary)
    vocabulary = vocabulary or STORED_VOCABULARY
    query = files.query("tags/edges", edges=edges, indexed_items=items, vocabulary=vocabulary)
    item, tag, weight = arrays(db, query)
    return matrix(item, tag, weight, (_count(db, items), _count(db, vocabulary)))


def item_vectors(
    db: Connection, items: str = STORED_ITEMS, vectors: str = STORED_VECTORS
) -> Floats:
    """With zeros for an item that has none."""
    query = f"SELECT item_index, vector FROM ({vectors}) JOIN ({items}) USING (item_id)"
    index, lists = (own.combine_chunks() for own in db.sql(query).to_arrow_table().columns)
    placed = np.zeros((_count(db, items), len(lists[0]) if len(lists) else 0))
    placed[index.to_numpy()] = lists.flatten().to_numpy().reshape(len(lists), placed.shape[1])
    return placed


def artists(db: Connection) -> Integers:
    """A number for each stored item's artist, or -1."""
    _, item, artist = arrays(db, files.query("store/artist_index"))
    found = np.full(_count(db, STORED_ITEMS), -1)
    found[item] = artist
    return found


def _count(db: Connection, rows: str) -> int:
    return int(scalar(db, f"SELECT count(*) FROM ({rows})"))
