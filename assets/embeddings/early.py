"""The fit as it could have been made on earlier listening, for analyses that must not see ahead."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from earspan.assets import tags
from earspan.assets.core.build import Build
from earspan.assets.embeddings import corpora, vectors
from earspan.sql.embeddings.tables import ITEM_EMBEDDINGS
from earspan.store import catalogue, writing
from earspan.store.database import scalar
from earspan.store.listening import Listening
from earspan.store.spans import Span

READS = (*corpora.READS, *tags.SOURCES, "item_embeddings", "embedding_space")
SETTINGS = (*corpora.SETTINGS, "tags")
_WITHOUT_DATES = ("given", "borrowed", "playlists")


class EarlyVectors(NamedTuple):
    query: str = catalogue.STORED_VECTORS
    # Why there are none, if they had to be trained again and could not be.
    reason: str | None = None


def vocabulary(build: Build, listening: Listening) -> str:
    """A query for the tags to keep, which depend on the items that were played."""
    played = build.events.item_ids.iloc[listening.played_items]
    build.db.register("played_early", pd.DataFrame({"item_id": played}))
    build.temporary("early_vocabulary", tags.vocabulary_of("FROM played_early"))
    build.db.unregister("played_early")
    return "FROM early_vocabulary"


def vectors_of(build: Build, listening: Listening) -> EarlyVectors:
    return _stored(build, _trained(build, listening)) if _must_train(build) else EarlyVectors()


def vectors_before(build: Build, span: Span, name: str) -> EarlyVectors:
    """They are kept under this name while the events of those days stand."""
    if not _must_train(build):
        return EarlyVectors()
    cached = build.cached(f"vectors-{name}", span, corpora.READS, *corpora.SETTINGS)
    return _stored(build, cached.or_else(lambda: _trained(build, build.listening(span))))


def _must_train(build: Build) -> bool:
    return scalar(build.db, "SELECT origin FROM embedding_space") not in _WITHOUT_DATES


def _trained(build: Build, listening: Listening) -> pd.DataFrame:
    verdict, rows = vectors.train(build, listening)
    build.make_room()
    return pd.DataFrame({"reason": [verdict.reason]}) if verdict.reason else rows


def _stored(build: Build, rows: pd.DataFrame) -> EarlyVectors:
    table = replace(ITEM_EMBEDDINGS, name="early_vectors")
    writing.create(build.db, table, temporary=True)
    if "reason" in rows:
        return EarlyVectors("FROM early_vectors", rows["reason"].iloc[0])
    build.append(table, rows)
    return EarlyVectors("FROM early_vectors")
