"""Where the work on shards is done: on threads, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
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

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """For files that pass between this process and the workers."""
        self.shared.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix="run-", dir=self.shared) as folder:
            yield Path(folder)

    def map(self, tasks: Iterable[tuple[Callable[[Any], Result], Any]]) -> Iterator[Result]:
        """Each function on its argument, in order. Both must be picklable."""
        if self.address:
            with self.folder() as folder:
                yield from cluster.map_tasks(self.address, tasks, folder)
        else:
            yield from on_threads((partial(work, own) for work, own in tasks), self.threads)
