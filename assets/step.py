"""What an asset is made of, apart from Dagster."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

import pandas as pd

from earspan.project import Progress
from earspan.settings import Settings
from earspan.sources.staging import Staging
from earspan.sql import files, writing
from earspan.sql.database import Connection
from earspan.sql.schema import Table


@dataclass(frozen=True)
class Window:
    """The days to load, both ends included. None is no bound."""

    first: date | None = None
    last: date | None = None


@dataclass(frozen=True)
class Build:
    """All that a step may use."""

    db: Connection
    settings: Settings
    staging: Staging
    progress: Progress
    window: Window = field(default_factory=Window)
    refit: bool = False

    def replace(self, table: Table, rows: str | pd.DataFrame) -> None:
        writing.create(self.db, table)
        writing.append(self.db, table, rows)

    def temporary(self, name: str, query_name: str) -> None:
        self.db.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {files.query(query_name)}")

    def digests(self, *table_names: str) -> dict[str, str]:
        """What identifies the present rows of each of these tables that has been built."""
        query = "SELECT table_name, digest FROM table_status WHERE list_contains(?, table_name)"
        return dict(self.db.execute(query, [list(table_names)]).fetchall())


@dataclass(frozen=True)
class Step:
    """Tables that are written, checked and committed together."""

    tables: tuple[Table, ...]
    write: Callable[[Build], None]
    reads: tuple[str, ...] = ()
    # Inputs whose staged rows it reads.
    inputs: tuple[str, ...] = ()
    # Tables whose checks must pass first, although it does not read them.
    after: tuple[str, ...] = ()
    # For a step partitioned by date: whether the days outside the window are up to date too.
    is_whole: Callable[[Build], bool] | None = None
    # What calls for a rebuild, where that is less than its code, settings, inputs and reads.
    triggers: Callable[[Build], object] | None = None
    # Rebuilt by a refit even if nothing changed.
    in_fit: bool = False
    # Built only by the rankers job, or with rankers.enabled.
    optional: bool = False
    # Set by the registry on a step that reads optional tables: the optional steps. Unless they are
    # all up to date, it sees their tables empty.
    may_read: tuple["Step", ...] = ()
    # Set by the registry: the module whose code, with all that it imports, is the step's.
    module: str = __name__

    @property
    def name(self) -> str:
        return self.tables[0].name

    @property
    def upstream(self) -> tuple[str, ...]:
        """The tables that must come first in a run."""
        return (*self.reads, *self.after, *(t.name for step in self.may_read for t in step.tables))


def sql_step(
    table: Table,
    *,
    inputs: tuple[str, ...] = (),
    after: tuple[str, ...] = (),
    optional: bool = False,
) -> Step:
    """A table that is the query of the same name. What it reads is parsed from the query."""
    reads = tuple(name for name in files.tables_read_by(table.name) if "staged_" not in name)
    return Step(
        (table,),
        lambda build: build.replace(table, files.query(table.name)),
        reads,
        inputs,
        after,
        optional=optional,
    )
