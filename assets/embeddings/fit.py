"""Deciding when the vocabulary and the vectors are renewed."""

import pandas as pd

from earspan.assets.core.asset import LISTENING, asset, declared
from earspan.assets.core.build import Build
from earspan.assets.core.freshness import unbuilt
from earspan.fingerprint import fingerprint
from earspan.sql import files
from earspan.sql.embeddings.tables import FIT, FIT_ITEMS, FIT_SAMPLE
from earspan.store import writing
from earspan.store.database import scalar

DRIFT_THAT_RENEWS = 0.25
OWN_SOURCES = ("source_tags", "playlists", "item_vectors")
# Raise it when the same input would give other vectors, so that stored projects renew theirs.
METHOD_VERSION = 2


_SETTINGS = (
    *LISTENING,
    "streams.min_seconds",
    "tags",
    "channels",
    "exclude",
    "erased",
    "embeddings",
)


@asset(
    *(FIT, FIT_ITEMS, FIT_SAMPLE),
    reads=("interactions", "items", *OWN_SOURCES),
    settings=_SETTINGS,
    in_fit=True,
    keeps_rows=True,
)
def fit(build: Build) -> None:
    settings = declared(_SETTINGS, build.values, always=())
    sources = fingerprint(METHOD_VERSION, build.digests(*OWN_SOURCES), settings)
    if build.refit or _is_outdated(build, sources):
        writing.create(build.db, *fit.tables)
        for table in (FIT_ITEMS, FIT_SAMPLE):
            build.append(table, files.query(f"embeddings/{table.name}"))
        loaded = build.status["interactions"]
        row = {
            "events": loaded.row_count,
            "events_digest": loaded.digest,
            "sources_digest": sources,
        }
        build.append(FIT, pd.DataFrame([row]))


def _is_outdated(build: Build, sources: str) -> bool:
    return bool(
        unbuilt(fit.names, build)
        or scalar(build.db, "SELECT sources_digest FROM fit") != sources
        or scalar(build.db, files.query("embeddings/fit_drift")) >= DRIFT_THAT_RENEWS
    )
