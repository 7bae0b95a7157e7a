"""How a table is declared. Its DDL, comments, checks, UI metadata and docs derive from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    description: str
    nullable: bool = False
    low: float | None = None
    high: float | None = None
    allowed: tuple[str, ...] = ()

    def optional(self) -> Self:
        return replace(self, nullable=True)

    def meaning(self, description: str) -> Self:
        return replace(self, description=description)


@dataclass(frozen=True)
class EveryRow:
    """A rule that `condition` is never false. `check` is the kind of rule."""

    check: str
    name: str
    condition: str
    # If it says no more than that one column is at least another: each such two.
    pairs: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class NoRows:
    """A rule that `offenders` returns nothing."""

    check: str
    name: str
    offenders: str


@dataclass(frozen=True)
class Within:
    """A rule whose `query` returns one row: a count, its lowest and highest right value, a note.

    The note may reach Dagster's logs, so it holds no listening data.
    """

    check: str
    name: str
    query: str
    offenders: str | None = None
    # If a failure does not stop the run: what is wrong, and what that means for the answers.
    warning: str = ""


Rule = EveryRow | NoRows | Within


def descending(check: str, *columns: str, name: str = "") -> EveryRow:
    """A rule that each of these columns is at least the next."""
    pairs = tuple(pairwise(columns))
    condition = " AND ".join(f"{larger} >= {smaller}" for larger, smaller in pairs)
    return EveryRow(check, name or " >= ".join(columns), condition, pairs)


def conserved(name: str, here: str, before: str) -> Within:
    """A rule that two totals, each a SELECT, are equal. `events` are those that the rows are of."""
    query = f"""
        SELECT coalesce(here, 0), coalesce(before, 0), coalesce(before, 0), NULL
        FROM ({here}) AS _here(here), ({before}) AS _before(before)"""
    return Within("conservation", name, query)


def to_mend(check: str, name: str, offenders: str, advice: str) -> Within:
    """As NoRows. The note names the first few by file and row: user ids stay in check_failures."""
    places = "list(file || ' row ' || position)[:6]"
    note = f"'{advice}: ' || array_to_string({places}, ', ') || '.'"
    return Within(check, name, f"SELECT count(*), 0, 0, {note} FROM ({offenders})", offenders)


@dataclass(frozen=True)
class Table:
    name: str
    grain: str
    description: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    # Column to the table that must hold each of its values, in a column of the same name.
    references: Mapping[str, str] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    # Label to an aggregate over the table, shown in Dagster.
    summary: Mapping[str, str] = field(default_factory=dict)
    # For a table that is written a period at a time: the kind of period, and a day of each row.
    partitioned_by: tuple[str, str] | None = None

    def comment(self, simulated: bool = False) -> str:
        label = "Simulated data. " if simulated else ""
        return f"{label}One row per {self.grain}. {self.description}"
