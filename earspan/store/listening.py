"""Some of the stored events, split into shards of users to work on."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, pairwise
from typing import Self, TypeVar

import numpy as np

from earspan.measures.arrays import Floats, Integers
from earspan.measures.log import Windows
from earspan.measures.walk import ItemTotals
from earspan.project import Progress
from earspan.sql import files
from earspan.store.database import one_row
from earspan.store.events import Events, Stretch
from earspan.store.shards import Shard
from earspan.store.spans import Span
from earspan.store.workers import Workers

EVENTS_PER_SHARD = 500_000
SHORT_LOG_DAYS = 42

Result = TypeVar("Result")


@dataclass(frozen=True)
class Listening:
    events: Events
    workers: Workers
    progress: Progress
    gap_minutes: float
    span: Span
    stretches: Sequence[Stretch]
    # As in Shard. Only the shards and the totals heed it.
    channel: int | None = None

    def of_channel(self, channel: int) -> Self:
        return replace(self, channel=channel)

    def query(self, name: str) -> str:
        """An SQL file that reads `events`, on this span."""
        return files.query(name, events=self.events.query(self.span))

    @cached_property
    def users(self) -> Integers:
        return np.flatnonzero(self._events_per_user)

    @cached_property
    def items(self) -> Integers:
        return self._among_items([stretch.items for stretch in self.stretches])

    @cached_property
    def played_items(self) -> Integers:
        return self._among_items([stretch.played_items for stretch in self.stretches])

    @cached_property
    def windows(self) -> Windows:
        days, dated_share = one_row(
            self.events.db,
            "SELECT max(played_on) - min(played_on) + 1, "
            f"sum(if(played_on IS NULL, 0, plays)) / sum(plays) {self.events.query(self.span)}",
        )
        return Windows(bool(days and days < SHORT_LOG_DAYS), (dated_share or 0) >= 1 / 2)

    @cached_property
    def shards(self) -> list[Shard]:
        """They follow from these events alone, so neither threads nor other days change a sum."""
        counts = self._events_per_user[self.users]
        shards = math.ceil(counts.sum() / EVENTS_PER_SHARD)
        shard = (counts.cumsum() - counts) * shards // max(1, counts.sum())
        bounds = np.append(self.users[np.diff(shard, prepend=-1) > 0], len(self.events.user_ids))
        rows = [
            (own.first_row + own.starts[np.searchsorted(own.users, bounds)]).tolist()
            for own in self.stretches
        ]
        return [
            Shard(
                self.events.folder,
                tuple((a, b - a) for a, b in own),
                self.gap_minutes,
                self.channel,
            )
            for own in zip(*map(pairwise, rows), strict=True)
        ]

    @cached_property
    def totals(self) -> ItemTotals:
        (totals,) = item_totals([self])
        return totals

    def map(self, work: Callable[[Shard], Result], activity: str) -> Iterator[Result]:
        """`work` on each shard, in the order of the users. It must be picklable."""
        return _map([self], [work], activity)

    @cached_property
    def _events_per_user(self) -> Integers:
        counts = np.zeros(len(self.events.user_ids), np.int64)
        for stretch in self.stretches:
            counts[stretch.users] += np.diff(stretch.starts)
        return counts

    def _among_items(self, some: list[Integers]) -> Integers:
        return np.flatnonzero(np.bincount(np.concatenate([np.zeros(0, np.int64), *some])))


def map_each(
    listenings: Sequence[Listening], work: Sequence[Callable[[Shard], Result]], activity: str
) -> Iterator[list[Result]]:
    """Each one's results with its own work, while the threads go on to the next."""
    results = _map(listenings, work, activity)
    for listening in listenings:
        yield [*islice(results, len(listening.shards))]
    next(results, None)  # lets the workers go


def item_totals(listenings: Sequence[Listening]) -> Iterator[ItemTotals]:
    items = len(listenings[0].events.item_ids)
    results = _map(listenings, [partial(_shard_totals, items)] * len(listenings), "counting plays")
    for listening in listenings:
        yield ItemTotals(*sum(islice(results, len(listening.shards)), np.zeros((3, items))))
    next(results, None)


def _shard_totals(items: int, shard: Shard) -> Floats:
    return np.stack([*vars(ItemTotals.of(shard.plays(items)[1])).values()])


def _map(
    listenings: Sequence[Listening], work: Sequence[Callable[[Shard], Result]], activity: str
) -> Iterator[Result]:
    tasks = [(own, s) for of, own in zip(listenings, work, strict=True) for s in of.shards]
    for done, result in enumerate(listenings[0].workers.map(tasks) if tasks else (), 1):
        listenings[0].progress(f"{activity}: shard {done} of {len(tasks)}")
        yield result
