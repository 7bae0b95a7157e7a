"""The answers on the latest experiments, and what to know about them."""

from collections.abc import Iterator

from earspan.report.wording import Sentence
from earspan.store.database import Connection, records, scalar

READS = ("experiments", "answers")
LATEST = 5


def sentences(db: Connection) -> Iterator[Sentence]:
    latest = "FROM experiments ORDER BY first_day DESC, experiment LIMIT ?"
    for row in records(db, latest, LATEST):
        name, arms = row["experiment"], row["arms"]
        # Each arm against the one before it, and against the first.
        subjects = [
            f"{name}: {arm} over {control}"
            for place, arm in enumerate(arms[1:])
            for control in dict.fromkeys([arms[place], arms[0]])
        ]
        found = records(
            db,
            "FROM answers WHERE list_contains($1::VARCHAR[], subject) "
            "ORDER BY list_position($1::VARCHAR[], subject), question DESC",
            subjects,
        )
        if (caveat := row["caveat"]) and not any(caveat in answer["sentence"] for answer in found):
            yield Sentence(f"Before trusting {name}: {caveat}")
        yield from (Sentence(answer["sentence"]) for answer in found)
    if (older := scalar(db, "SELECT count(*) FROM experiments") - LATEST) > 0:
        yield Sentence(f"Older experiments: {older}. See the table answers.")
