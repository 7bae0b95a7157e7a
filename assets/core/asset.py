"""How an asset is declared: its tables, what they are made from, and the function that writes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

from earspan.fingerprint import code_fingerprint, fingerprint
from earspan.sql import files
from earspan.sql.schema import Table
from earspan.store.spans import EVERYTHING, Span

if TYPE_CHECKING:
    from earspan.assets.core.build import Build

# Every comment says whether the data are simulated, and days are cut in the time zone.
ALWAYS = ("simulated", "timezone")
# For an asset that works on shards, and for one that loads a file.
LISTENING, LOADING = ("seed", "streams.session_gap_minutes"), ("streams.max_rejected_share",)
# What `Build.measures` and `Build.walk` are made from.
GRAPH = ("interactions", "tag_vocabulary", "item_tags", "item_embeddings")


def all_events(build: "Build") -> Span:
    return EVERYTHING


def complete_months(build: "Build") -> Span:
    """For estimates that take the whole history again, which a night cannot afford."""
    return build.events.complete_months


@dataclass(frozen=True)
class Asset:
    """Tables that are written, checked and committed together."""

    tables: tuple[Table, ...]
    write: Callable[["Build"], None]
    reads: tuple[str, ...] = ()
    # Sections or dotted keys. It is handed no others, in Python or in SQL.
    settings: tuple[str, ...] = ()
    # Inputs whose staged rows it reads.
    inputs: tuple[str, ...] = ()
    # Tables that come first, although its rows do not depend on theirs.
    after: tuple[str, ...] = ()
    # The events that its rows are of, unless its tables are partitioned.
    covers: Callable[["Build"], Span] = all_events
    # For partitioned tables: False leaves them with no partitions, and so no work.
    applies: Callable[["Build"], bool] = lambda _: True
    # What calls for writing each partition, where that is less than all of the above.
    triggers: Callable[["Build"], Mapping[date, object]] | None = None
    # For Dagster, in place of its rows. It leaves out what other partitions do not depend on.
    data_version: Callable[["Build"], str] | None = None
    # It is handed its tables as they were, and not empty.
    keeps_rows: bool = False
    # Written by a refit even if nothing changed.
    in_fit: bool = False
    # Written only by the rankers job, or with rankers.enabled.
    optional: bool = False
    # An optional asset. Its tables look empty unless they are up to date.
    may_read: "Asset | None" = None

    @property
    def name(self) -> str:
        return self.tables[0].name

    @property
    def names(self) -> list[str]:
        return [table.name for table in self.tables]

    @property
    def grain(self) -> str | None:
        return (self.tables[0].partitioned_by or (None,))[0]

    @property
    def upstream(self) -> tuple[str, ...]:
        return (*self.reads, *self.after, *(self.may_read.names if self.may_read else ()))

    def version(self, values: Mapping[str, object]) -> str:
        """Of its code and its settings, among the `values` of all."""
        return fingerprint(code_fingerprint(), declared(self.settings, values))


def declared(
    settings: Sequence[str], values: Mapping[str, object], always: Sequence[str] = ALWAYS
) -> dict[str, object]:
    names = {*always, *settings}
    return {
        key: value
        for key, value in values.items()
        if names & {key, key.partition(".")[0]} and key != "rankers.enabled"
    }


def asset(*tables: Table, **declarations: Any) -> Callable[[Callable[["Build"], None]], Asset]:
    """Decorates the function that writes these tables. Its keywords are the fields of Asset."""
    return lambda write: Asset(tables, write, **declarations)


def sql_asset(table: Table, query: str, **declarations: Any) -> Asset:
    """A table that is one SQL file. What it reads is parsed from that."""
    reads = tuple(name for name in files.tables_read_by(query) if "staged_" not in name)
    return Asset((table,), lambda b: b.append(table, files.query(query)), reads, **declarations)
