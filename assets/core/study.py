"""What the steps that compare slices and periods of the listening start from."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TypeVar

import numpy as np

from earspan.assets.core import segments
from earspan.assets.core.asset import GRAPH, LISTENING
from earspan.assets.core.build import Build
from earspan.measures import slices
from earspan.measures.arrays import Integers
from earspan.measures.log import Grain, Log
from earspan.store.shards import Shard
from earspan.store.spans import Span

READS, SETTINGS = (*GRAPH, *segments.READS), (*LISTENING, *segments.SETTINGS)

Result = TypeVar("Result")


class Study:
    def __init__(self, build: Build) -> None:
        self._events, self._listening = build.events, build.listening()
        contexts = build.db.execute(self._listening.query("channels/context_index")).fetchdf()
        self._context_index = np.zeros(len(build.events.contexts), np.int64)
        self._context_index[contexts.pop("stored_index")] = contexts["context_index"]
        self.contexts = contexts.drop_duplicates().sort_values("context_index", ignore_index=True)
        self.measures = [measure for measure in build.measures if measure.scorable.any()]
        self.windows, self.named = self._listening.windows, build.events.named
        self.segments = segments.Segments(build)

    def map_logs(self, work: Callable[[Log], Result], activity: str) -> list[Result]:
        """As `Listening.map`. Nothing if no stream can be scored."""
        if not self.measures:
            return []
        return [*self._listening.map(partial(_on_log, work, self._context_index), activity)]

    def is_complete(self, grain: Grain, *periods: int) -> bool:
        spans = (Span.of(grain, first_day(grain, period)) for period in periods)
        return all(map(self._events.is_complete, spans))


def _on_log(work: Callable[[Log], Result], context_index: Integers, shard: Shard) -> Result:
    log = shard.log()
    return work(replace(log, context=context_index[log.context]))


def first_day(grain: Grain, period: int) -> date:
    return slices.first_day(period * slices.MONTHS_IN[grain])
