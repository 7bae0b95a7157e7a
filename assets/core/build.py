"""All that an asset may use while it writes."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from types import SimpleNamespace
from typing import Any, Self, TypeVar, cast

import numpy as np
import pandas as pd

from earspan.assets.core.asset import ALWAYS, LISTENING, Asset, declared
from earspan.fingerprint import code_fingerprint, fingerprint
from earspan.measures.arrays import Integers, Matrix
from earspan.measures.breadth import Measure, breadth_measures
from earspan.measures.space import Space
from earspan.measures.walk import ItemTotals, TagWalk
from earspan.project import Progress, Project
from earspan.settings import Settings
from earspan.sources.staging import Staging
from earspan.sql import files
from earspan.sql.ingest.tables import INTERACTIONS
from earspan.sql.schema import Table
from earspan.store import catalogue, status, working, writing
from earspan.store.cache import Cached
from earspan.store.database import Connection, arrays
from earspan.store.events import Events
from earspan.store.listening import Listening
from earspan.store.memory import give_back_freed_memory
from earspan.store.sorting import IN_A_MONTH
from earspan.store.spans import EVERYTHING, Span
from earspan.store.status import Status
from earspan.store.workers import Workers

Value = TypeVar("Value")


@dataclass(frozen=True)
class Build:
    db: Connection
    project: Project
    staging: Staging
    progress: Progress
    # In an asset, only those that it declares.
    settings: Settings
    # By table. All copies of a build share it, and the runner keeps it up to date.
    status: dict[str, Status]
    # The days of interactions to load.
    window: Span = EVERYTHING
    refit: bool = False
    # The events to write rows for: one span, or each partition that is out of date.
    spans: Sequence[Span] = (EVERYTHING,)
    # The tables that it reads and that have changed. None if anything else has.
    changed: frozenset[str] | None = None
    _kept: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def handed_to(self, asset: Asset) -> Self:
        values = declared((*asset.settings, "seed"), self.values)  # shards always hold seeds
        before = self._kept.get("variables", (None, {}))[1]
        for key in before.keys() - values.keys():
            self.db.execute(f"RESET VARIABLE {key.replace('.', '_')}")
        working.set_settings(self.db, {key: values[key] for key in values.keys() - before.keys()})
        self._kept["variables"] = None, values
        return replace(self, settings=_only(self.project.settings, (*ALWAYS, *asset.settings)))

    @property
    def values(self) -> Mapping[str, object]:
        """Of all settings, by dotted key, to tell what has changed."""
        return self.once("values", None, partial(working.variables, self.project.settings))

    @property
    def workers(self) -> Workers:
        return Workers.of(self.project)

    def append(self, table: Table, rows: str | pd.DataFrame, **constants: object) -> None:
        writing.append(self.db, table, rows, **constants)

    def temporary(self, name: str, query: str) -> None:
        self.db.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {query}")

    def once(self, name: str, key: object, compute: Callable[[], Value]) -> Value:
        """For what several assets of a run need. Only the value for the latest key is kept."""
        if name not in self._kept or self._kept[name][0] != key:
            self._kept.pop(name, None)
            self._kept[name] = key, compute()
        return cast(Value, self._kept[name][1])

    def make_room(self) -> None:
        """Before work in Python that takes much memory."""
        give_back_freed_memory(self.db, self.project)

    def forget(self, name: str) -> None:
        del self._kept[name]

    def cached(self, name: str, span: Span, reads: Iterable[str], *settings: str) -> Cached:
        """As `once`, but between runs, for a frame that is made from these days' events."""
        values = declared((*LISTENING, *settings), self.values)
        key = fingerprint(code_fingerprint(), values, self.digests(*reads, span=span))
        return Cached(self.project, name, key)

    def digests(self, *names: str, span: Span = EVERYTHING) -> dict[str, str]:
        """What identifies the rows of each table, as far as they bear on these days."""
        found = {name: self.status[name].digest if name in self.status else "" for name in names}
        if span != EVERYTHING:
            for name in {"items", "item_tags", "item_attributes"}.intersection(names):
                found[name] = self._digest_by_item(name, span)
            if INTERACTIONS.name in found:
                found[INTERACTIONS.name] = self.events.digest(span)
        return found

    @property
    def events(self) -> Events:
        def new() -> Events:
            folder = self.project.derived / "run-events"
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            days = status.read_partitions(self.db, INTERACTIONS)
            return Events(self.db, {day: own for day, own in days.items() if own.row_count}, folder)

        return self.once("events", self.digests(INTERACTIONS.name), new)

    def listening(self, span: Span | None = None) -> Listening:
        """By default, the events that the asset covers."""
        (span,) = [span] if span else self.spans
        new = partial(self._listening, span, self.events.months(span))
        return self.once("listening", self.events, new) if span == EVERYTHING else new()

    def listenings(self) -> list[Listening]:
        """Of each partition to write that has events."""
        return [own for span in self.spans if (own := self.listening(span)).stretches]

    def chosen(self, rows: str) -> Listening:
        """From a query for some rows of interactions. Its `span` and `windows` are the log's."""
        numbered = files.query("store/numbered", chosen=rows)
        order = ", ".join(f"{name} NULLS FIRST" for name in IN_A_MONTH)
        stretch = self.events.write(f"{numbered} ORDER BY {order}")
        return self._listening(EVERYTHING, [stretch])

    @property
    def weights(self) -> Matrix:
        return self._of_items("weights", ("tag_vocabulary", "item_tags"), catalogue.tag_weights)

    @property
    def walk(self) -> TagWalk:
        """To be given the totals of some listening."""
        tables, nothing = ("tag_vocabulary", "item_tags"), np.zeros((3, len(self.events.item_ids)))
        return self._of_items("walk", tables, lambda _: TagWalk(self.weights, ItemTotals(*nothing)))

    @property
    def space(self) -> Space:
        return self._of_items(
            "space", ("item_embeddings",), lambda db: Space(catalogue.item_vectors(db))
        )

    @property
    def measures(self) -> list[Measure]:
        tables = ("tag_vocabulary", "item_tags", "item_embeddings")
        return self._of_items(
            "measures", tables, lambda _: breadth_measures(self.weights, self.space)
        )

    @property
    def artists(self) -> Integers:
        return self._of_items("artists", ("items",), catalogue.artists)

    def _listening(self, span: Span, stretches: Any) -> Listening:
        _, gap = self.settings.seed, self.settings.streams.session_gap_minutes  # must be declared
        return Listening(self.events, self.workers, self.progress, gap, span, stretches)

    def _of_items(self, name: str, tables: Sequence[str], load: Callable[[Any], Value]) -> Value:
        return self.once(name, self.digests(INTERACTIONS.name, *tables), partial(load, self.db))

    def _digest_by_item(self, name: str, span: Span) -> str:
        """Of the rows of the items of these days, so that a new item leaves old months alone."""

        def load(db: Connection) -> np.ndarray:
            rows = f"SELECT item_id, bit_xor(hash(*COLUMNS(*))) AS hashes FROM {name} GROUP BY 1"
            query = f"SELECT coalesce(hashes, 0) FROM earspan_store.items LEFT JOIN ({rows})"
            return np.asarray(*arrays(db, f"{query} USING (item_id) ORDER BY item_index"))

        hashes = self._of_items(f"hashes of {name}", (name,), load)
        months = self.events.months(span)
        items = (own.played_items if name == "item_tags" else own.items for own in months)
        return fingerprint([int(hashes[own].sum()) for own in items], bool(hashes.any()))


@contextmanager
def open_build(project: Project, progress: Progress, tables: Iterable[Table]) -> Iterator[Build]:
    """Call it under the project's lock."""

    def remove_files_of_runs() -> None:
        for folder in project.derived.glob("*"):
            if folder.is_dir():
                shutil.rmtree(folder, ignore_errors=True)

    with working.open_working_database(project, tables) as db:
        remove_files_of_runs()
        try:
            staging = Staging(project, progress, db)
            yield Build(db, project, staging, progress, project.settings, status.read(db))
        finally:
            remove_files_of_runs()


def _only(settings: Settings, keys: Sequence[str]) -> Settings:
    """Reading any other raises AttributeError."""
    chosen = SimpleNamespace(**{k: getattr(settings, k) for k in keys if hasattr(settings, k)})
    for section, name in (key.split(".") for key in keys if "." in key):
        if section not in keys:
            own = vars(chosen).setdefault(section, SimpleNamespace())
            setattr(own, name, getattr(getattr(settings, section), name))
    return cast(Settings, chosen)
