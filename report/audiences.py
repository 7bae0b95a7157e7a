"""How broad tags' audiences are."""

from collections.abc import Iterator
from typing import Any

from earspan.report.wording import Sentence, sample
from earspan.sql.database import Connection, records, scalar

READS = ("dataset", "measure_agreement")
WITH_VOLUME = (
    "FROM measure_agreement WHERE side = 'tag' AND spearman_low IS NOT NULL "
    "AND [measure, other_measure] IN (['volume', $1], [$1, 'volume'])"
)


def _correlation(row: dict[str, Any]) -> str:
    size = f"{row['members']:,} tags"
    return f"{row['spearman']:.2f} ({sample(row, 'spearman', '.2f', size)})"


def sentences(db: Connection) -> Iterator[Sentence]:
    users = scalar(db, "SELECT users FROM dataset")
    found = [
        _correlation(row)
        for measure in ("herfindahl", "herfindahl_calibrated")
        for row in records(db, WITH_VOLUME, measure)
    ]
    if users > 1 and len(found) == 2:
        yield Sentence(
            "The diversity of a tag's audience has a rank correlation with its volume of "
            f"{found[0]}, and of {found[1]} once calibrated.",
            users,
        )
