"""What is known of a staged file without opening it."""

from collections import Counter
from datetime import date
from typing import NamedTuple, Self

from pydantic import BaseModel

from earspan.store.spans import UNDATED_DAY


class Outcome(NamedTuple):
    file: str
    input: str
    outcome: str
    row_count: int
    first_position: int


class ReadAs(NamedTuple):
    """The settings under which the same file would give other events."""

    key: str = ""
    # Of times that were written without an offset, and whether their source sets it.
    zone: str = ""
    set_by: str = ""
    format: str = "plain"
    # The zone that kept times were read in, once they have been taken to another.
    first_zone: str = ""

    @classmethod
    def stored(cls, text: str | None) -> Self:
        return cls(*(text or "").split(" "))


class Staged(BaseModel):
    """One part's rows, in the Parquet file `cache`."""

    cache: str
    # Of those rows, so that a file that was only moved or touched is not loaded again.
    digest: str
    # By file.
    readings: dict[str, ReadAs]
    input: str
    borrowed: bool
    in_ledger: bool
    is_unnamed: bool
    rows_read: int
    notes: dict[str, str]
    # By the file's own rules, before exclusions and other files have a say.
    outcomes: list[Outcome]
    # Of its kept events, in the project's time zone. In a bundle, once for each of its files.
    days: list[date]


def sharing_days(staged: list[Staged]) -> list[Staged]:
    """Only these files can hold each other's plays."""
    holders = Counter(day for part in staged for day in part.days if day != UNDATED_DAY)
    return [part for part in staged if any(holders[day] > 1 for day in part.days)]
