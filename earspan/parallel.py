"""Working on several things at once, and taking the results in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TypeVar

TASKS_PER_THREAD = 2

Result = TypeVar("Result")


def in_order(started: Iterable[Result], threads: int) -> Iterator[Result]:
    """Stays a few tasks ahead of the caller, so that threads are busy and few results are held."""
    running: deque[Result] = deque()
    for task in started:
        running.append(task)
        if len(running) > TASKS_PER_THREAD * threads:
            yield running.popleft()
    while running:
        yield running.popleft()


def on_threads(
    tasks: Iterable[Callable[[], Result]], threads: int = 0, ended: Event | None = None
) -> Iterator[Result]:
    """By default on every core. `ended` is set when no more results are wanted."""
    threads = threads or os.cpu_count() or 1
    pool = ThreadPoolExecutor(threads)
    try:
        for future in in_order(map(pool.submit, tasks), threads):
            yield future.result()
    finally:
        if ended:
            ended.set()
        pool.shutdown(cancel_futures=True)
