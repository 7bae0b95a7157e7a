"""What the steps that compare slices and periods of the listening start from."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from typing import TypeVar, get_args

import numpy as np
import pandas as pd

from earspan.assets.core import segments
from earspan.assets.core.asset import GRAPH, LISTENING
from earspan.assets.core.build import Build
from earspan.measures import slices
from earspan.measures.arrays import Integers, run_starts
from earspan.measures.log import THURSDAY, UNDATED, Grain, Log
from earspan.store.parking import Parked, parked
from earspan.store.shards import Shard
from earspan.store.spans import EPOCH

READS, SETTINGS = (*GRAPH, *segments.READS), (*LISTENING, *segments.SETTINGS)

Key = TypeVar("Key")
Result = TypeVar("Result")


def studies(build: Build) -> Iterator["Study"]:
    """Of everyone and, if it is cut by listening_mix, of the sessions after those that set it."""
    yield Study(build)
    if segments.is_cut_by_mix(build):
        yield Study(build, is_whole=False)


class Logs:
    """The listening that an asset covers, with its contexts numbered as in `contexts`."""

    def __init__(self, build: Build, is_whole: bool = True) -> None:
        self._listening, self.is_whole = build.listening(), is_whole
        contexts = build.db.execute(self._listening.query("channels/context_index")).fetchdf()
        self._context_index = np.zeros(len(build.events.contexts), np.int64)
        self._context_index[contexts.pop("stored_index")] = contexts["context_index"]
        self.contexts = contexts.drop_duplicates().sort_values("context_index", ignore_index=True)
        self.windows = self._listening.windows
        self._begins = None if is_whole else segments.mix_chosen_until(build)

    def map(self, work: Callable[[Log], Result], activity: str) -> list[Result]:
        return [*self._listening.map(self._on_shard(work), activity)]

    def _on_shard(self, work: Callable[[Log], Result]) -> Callable[[Shard], Result]:
        return partial(_on_log, work, self._context_index, self._begins)


@dataclass(frozen=True)
class Grouping:
    """How a study's results are labelled and cut. Workers can be handed it."""

    is_whole: bool
    contexts: pd.DataFrame
    segments: segments.Segments
    complete: frozenset[tuple[Grain, date]]

    def is_complete(self, grain: Grain, *periods: int) -> bool:
        return all((grain, first_day(grain, period)) in self.complete for period in periods)


class Study(Logs):
    def __init__(self, build: Build, is_whole: bool = True) -> None:
        super().__init__(build, is_whole)
        self.measures = [measure for measure in build.measures if measure.scorable.any()]
        events, end = build.events, self._listening.span.end
        complete = frozenset(
            (grain, span.first)
            for grain in get_args(Grain)[1:]
            for span in events.periods(grain)
            if events.is_complete(span) and span.end <= end
        )
        cuts = segments.Segments(build, by_users=is_whole, by_mix=not is_whole)
        self.grouping = Grouping(is_whole, self.contexts, cuts, complete)

    def parked(
        self, work: Callable[[Log], Mapping[Key, object]], activity: str
    ) -> AbstractContextManager[dict[Key, list[Parked]]]:
        """There are no results if no stream can be scored."""
        if not self.measures:
            return nullcontext({})
        return parked(self._listening, self._on_shard(work), activity)


def _on_log(
    work: Callable[[Log], Result], context_index: Integers, begins: Integers | None, shard: Shard
) -> Result:
    log = shard.log()
    if begins is not None:
        starts = run_starts(log.user, log.session)
        began = log.time[starts[:-1]].repeat(np.diff(starts))
        log = log.rows((began >= begins[log.user]) & (log.day != UNDATED))
    return work(replace(log, context=context_index[log.context]))


def first_day(grain: Grain, period: int) -> date:
    if grain == "week":
        return EPOCH + timedelta(7 * period - THURSDAY)
    return slices.first_day(period * slices.MONTHS_IN[grain])
