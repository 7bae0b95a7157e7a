"""What the steps that compare slices and periods of the listening start from."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from earspan.assets import graph, segments, walks
from earspan.assets.shard_files import read_log
from earspan.assets.shards import Shards
from earspan.assets.step import Build
from earspan.measures.arrays import Integers
from earspan.measures.breadth import breadth_measures
from earspan.measures.log import PERIODS_PER_YEAR, Grain, Log

READS = tuple(dict.fromkeys((*graph.READS, *segments.READS, "periods")))


class Study:
    def __init__(self, build: Build) -> None:
        self._shards = shards = Shards(build)
        shards.temporary("user_index", "context_list")
        build.temporary("context_index", "study/context_index")
        self.contexts = build.db.execute(
            "SELECT DISTINCT context_index, name, channel, kind FROM context_index ORDER BY ALL"
        ).fetchdf()
        numbers = "SELECT context_index FROM context_index ORDER BY context_number"
        self._context_index = graph.arrays(build, numbers)["context_index"]
        catalogue = walks.catalogue(shards)
        measures = breadth_measures(catalogue.weights, catalogue.space)
        self.measures = [measure for measure in measures if measure.scorable.any()]
        self.windows, self.named = shards.windows, shards.named
        self.segments = segments.Segments(build)
        complete = "SELECT grain, first_day FROM periods WHERE complete"
        self._complete = set(build.db.execute(complete).fetchall())

    def map_logs(self, work: Callable[[Log], graph.Result], activity: str) -> list[graph.Result]:
        """As `Shards.map`. Nothing if no stream can be scored."""
        if not self.measures:
            return []
        return [*self._shards.map(partial(_on_log, work, self._context_index), activity)]

    def is_complete(self, grain: Grain, *periods: int) -> bool:
        return all((grain, first_day(grain, period)) in self._complete for period in periods)


def _on_log(
    work: Callable[[Log], graph.Result], context_index: Integers, file: Path
) -> graph.Result:
    log = read_log(file)
    return work(replace(log, context=context_index[log.context]))


def first_day(grain: Grain, period: int) -> date:
    years, month = divmod(period, PERIODS_PER_YEAR[grain])
    return date(1970 + years, month + 1, 1)
