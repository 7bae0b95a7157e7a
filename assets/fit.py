"""Deciding when the vocabulary and the vectors are renewed."""

from earspan.assets.step import Build, Step
from earspan.fingerprint import fingerprint
from earspan.sql import files
from earspan.sql.database import literal, scalar
from earspan.sql.tables.fit import FIT, FIT_ITEMS, FIT_SAMPLE

DRIFT_THAT_RENEWS = 0.25
OWN_SOURCES = ("source_tags", "playlists", "item_vectors")
# Raise it when the same input would give other vectors, so that stored projects renew theirs.
METHOD_VERSION = 2


def _write(build: Build) -> None:
    settings = build.settings
    sources = fingerprint(
        METHOD_VERSION,
        build.digests(*OWN_SOURCES),
        settings.model_dump(include={"seed", "tags", "channels", "exclude", "embeddings"}),
        settings.streams.model_dump(exclude={"max_rejected_share"}),
    )
    if build.refit or _is_outdated(build, sources):
        events = build.digests("interactions")["interactions"]
        for table in (FIT_ITEMS, FIT_SAMPLE):
            build.replace(table, files.query(table.name))
        build.replace(
            FIT,
            f"SELECT count(*) AS events, {literal(events)} AS events_digest, "
            f"{literal(sources)} AS sources_digest FROM interactions",
        )


def _is_outdated(build: Build, sources: str) -> bool:
    return bool(
        not build.digests(FIT.name)
        or scalar(build.db, "SELECT sources_digest FROM fit") != sources
        or scalar(build.db, files.query("fit_drift")) >= DRIFT_THAT_RENEWS
    )


GROUPS = {
    "fit": (
        Step(
            (FIT, FIT_ITEMS, FIT_SAMPLE),
            _write,
            reads=("interactions", "items", *OWN_SOURCES),
            in_fit=True,
        ),
    )
}
