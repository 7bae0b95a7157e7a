"""The project as it stood before a day, for analyses that must not see what came after."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import date

from earspan.assets import corpora, embeddings
from earspan.assets.step import Build
from earspan.sql import files, writing
from earspan.sql.database import identifier, scalar
from earspan.sql.tables.fit import ITEM_EMBEDDINGS

# Which tags are kept depends on which items were played.
_FROM_LISTENING = ("fit_items", "tag_vocabulary", "item_tags")
_SOURCES = {table for name in _FROM_LISTENING for table in files.tables_read_by(name)}
READS = (
    *sorted((_SOURCES - {*_FROM_LISTENING}).union(corpora.READS)),
    *("item_embeddings", "embedding_space"),
)


def before(build: Build, day: date) -> AbstractContextManager[str | None]:
    """The events before this day. Undated ones might be later, so they are hidden too."""
    stored = identifier(scalar(build.db, "SELECT current_database()"))
    return only(build, f"FROM {stored}.main.interactions WHERE played_on < DATE '{day}'")


@contextmanager
def only(build: Build, events: str, *, vectors_from: str | None = None) -> Iterator[str | None]:
    """Hide `interactions` and the fit behind temporary namesakes made from a query's events.

    Every query and helper then sees these alone. `vectors_from` is fewer events, for the vectors.
    Yields the reason if the vectors had to be trained again and could not be.
    """
    db = build.db
    db.execute(f"CREATE TEMP VIEW interactions AS {vectors_from or events}")
    origin = scalar(db, "SELECT origin FROM embedding_space")
    reason = None
    if origin not in ("given", "borrowed", "playlists"):
        verdict, vectors = embeddings.train(build)
        db.execute("CREATE TEMP TABLE item_embeddings AS FROM item_embeddings LIMIT 0")
        writing.append(db, ITEM_EMBEDDINGS, vectors)
        reason = verdict.reason
    db.execute(f"CREATE OR REPLACE TEMP VIEW interactions AS {events}")
    for name in _FROM_LISTENING:
        build.temporary(name, name)
    # After an error, the step's rollback removes the namesakes.
    yield reason
    db.execute("DROP VIEW temp.interactions")
    for name in (*_FROM_LISTENING, ITEM_EMBEDDINGS.name):
        db.execute(f"DROP TABLE IF EXISTS temp.main.{name}")
