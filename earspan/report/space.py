"""What the GS-score follows."""

from collections.abc import Iterator

from earspan.report.wording import Sentence, listed, sample
from earspan.store.database import Connection, records

READS = ("space_agreement",)
YARDSTICKS = {
    "tags": "narrowness by tags",
    "popularity": "the popularity of what is played, at like {held_equal}",
    "other_space": "the score in a second space, trained by {other_method}",
}
WORDS = {"items": "numbers of items", "tags and items": "tag diversity and numbers of items"}


def sentences(db: Connection) -> Iterator[Sentence]:
    rows = {row["compared_with"]: row for row in records(db, "FROM space_agreement")}
    parts = [
        f"{row['spearman']:.2f} with "
        + text.format(**row | {"held_equal": WORDS.get(row["held_equal"])})
        + f" ({sample(row, 'spearman', '.2f')})"
        for name, text in YARDSTICKS.items()
        if (row := rows.get(name))
    ]
    if parts:
        fewest = min(row["users"] for row in rows.values())
        yield Sentence(f"Across users, the GS-score correlates {listed(parts)}.", fewest)
