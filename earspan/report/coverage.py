"""Whether artists, tags or vectors reach enough of the listening to speak for it."""

from typing import NamedTuple

from earspan.answers.verdict import LEAST_COVERAGE
from earspan.store.database import Connection, one_row


def _of_level(level: str) -> str:
    return (
        "SELECT own.richness, own.herfindahl, every.plays, coalesce(own.plays, 0) AS scorable "
        "FROM user_level_diversity AS every LEFT JOIN user_level_diversity AS own "
        f"ON own.user_id = every.user_id AND own.level = '{level}' WHERE every.level = 'item'"
    )


# Each user's measures, their plays, and how many of those the measures rest on.
SCORED = {
    "artist": _of_level("artist"),
    "item": _of_level("item"),
    "tag": "SELECT *, coalesce(round(plays * tag_coverage), 0) AS scorable FROM user_diversity",
    "vector": "SELECT *, coalesce(round(plays * vector_coverage), 0) AS scorable "
    "FROM user_diversity",
}
READS = ("user_diversity", "user_level_diversity")


class Coverage(NamedTuple):
    of_all_plays: float
    # Among users with enough plays for a median. A few heavy listeners can set the other share.
    of_median_user: float | None

    @property
    def suffices(self) -> bool:
        return all(share is None or share >= LEAST_COVERAGE for share in self)


def coverage_of(db: Connection, label: str) -> Coverage:
    return Coverage(
        *one_row(
            db,
            "SELECT coalesce(sum(scorable) / nullif(sum(plays), 0), 0), median(scorable / plays) "
            f"FILTER (plays >= getvariable('comparisons_min_streams')) FROM ({SCORED[label]})",
        )
    )
