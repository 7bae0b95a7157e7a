"""Where the work on shards is done: on threads, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

from earspan.parallel import on_threads
from earspan.project import Project
from earspan.store import cluster
from earspan.store.memory import Budget

Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    threads: int
    address: str
    # The folder that a cluster's workers see too.
    shared: Path

    @classmethod
    def of(cls, project: Project) -> Self:
        settings = project.settings
        return cls(
            Budget.of(settings.memory_limit).shard_threads, settings.cluster, project.derived
        )

    def map(self, tasks: Iterable[tuple[Callable[[Any], Result], Any]]) -> Iterator[Result]:
        """Each function on its argument, in order. Both must be picklable."""
        if self.address:
            return cluster.map_tasks(self.address, tasks, self.shared)
        return on_threads((partial(work, argument) for work, argument in tasks), self.threads)
