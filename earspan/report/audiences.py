"""How broad tags' audiences are."""

from collections.abc import Iterator

from earspan.report.wording import Sentence, sample
from earspan.store.database import Connection, records, scalar

READS = ("dataset", "measure_agreement")
# Not the calibrated value's: that is far from 0 even where all users are alike.
WITH_VOLUME = (
    "FROM measure_agreement WHERE side = 'tag' AND spearman_low IS NOT NULL "
    "AND list_sort([measure, other_measure]) = ['herfindahl', 'volume']"
)


def sentences(db: Connection) -> Iterator[Sentence]:
    users = scalar(db, "SELECT users FROM dataset")
    if users > 1:
        for row in records(db, WITH_VOLUME):
            basis = sample(row, "spearman", ".2f", f"{row['members']:,} tags")
            yield Sentence(
                "A tag's effective number of listeners has a rank correlation of "
                f"{row['spearman']:.2f} with its number of plays ({basis}).",
                users,
            )
