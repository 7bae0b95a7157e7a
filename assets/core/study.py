"""What the steps that compare slices and periods of the listening start from."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import TypeVar

import numpy as np

from earspan.assets.core import segments
from earspan.assets.core.asset import GRAPH, LISTENING
from earspan.assets.core.build import Build
from earspan.measures import slices
from earspan.measures.arrays import Integers, run_starts
from earspan.measures.log import THURSDAY, UNDATED, Grain, Log
from earspan.store.shards import Shard
from earspan.store.spans import EPOCH, Span

READS, SETTINGS = (*GRAPH, *segments.READS), (*LISTENING, *segments.SETTINGS)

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
        on_shard = partial(_on_log, work, self._context_index, self._begins)
        return [*self._listening.map(on_shard, activity)]


class Study(Logs):
    def __init__(self, build: Build, is_whole: bool = True) -> None:
        super().__init__(build, is_whole)
        self._events, self.named = build.events, build.events.named
        self.measures = [measure for measure in build.measures if measure.scorable.any()]
        self.segments = segments.Segments(build, by_users=is_whole, by_mix=not is_whole)

    def map_logs(self, work: Callable[[Log], Result], activity: str) -> list[Result]:
        """Nothing if no stream can be scored."""
        return self.map(work, activity) if self.measures else []

    def is_complete(self, grain: Grain, *periods: int) -> bool:
        spans = (Span.of(grain, first_day(grain, period)) for period in periods)
        covered = self._listening.span
        return all(self._events.is_complete(own) and own.end <= covered.end for own in spans)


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
