"""Which value of each attribute gets the most listening."""

from collections.abc import Iterator

from earspan.report.wording import Sentence
from earspan.store.database import Connection, records, scalar

READS = ("dataset", "attribute_exposure")
LARGEST = """SELECT DISTINCT ON (attribute) * FROM attribute_exposure
    WHERE grain = 'all' AND channel = 'all' ORDER BY attribute, plays DESC, value"""


def sentences(db: Connection) -> Iterator[Sentence]:
    users = scalar(db, "SELECT users FROM dataset")
    for row in records(db, LARGEST):
        text = (
            "By {attribute}, {value} gets the most: {share:.1%} of the plays with a label. "
            "Whatever the others are, it gets {share_at_least:.1%} to {share_at_most:.1%} "
            "of all plays"
        )
        yield Sentence(f"{text.format(**row)} (n = {users:,}).", users)
