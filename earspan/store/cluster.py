"""Running the work on shards on a Dask cluster whose workers share the project's folder."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from earspan.errors import EarspanError
from earspan.fingerprint import code_fingerprint
from earspan.parallel import in_order

SECONDS_TO_CONNECT, SECONDS_WITHOUT_WORKERS = 10, 60

Result = TypeVar("Result")


def map_tasks(
    address: str, tasks: Iterable[tuple[Callable[[Any], Result], Any]], folder: Path
) -> Iterator[Result]:
    """In order, with only a few results held at a time. Dask redoes a lost worker's tasks."""
    tasks = [*tasks]
    with _connected(address) as client:
        # The functions hold the catalogue. From a file, a worker loads it once, even a late one.
        stored = folder / "work.pickle"
        with stored.open("wb") as file:
            pickle.dump([work for work, _ in tasks], file, protocol=5)
        started = (
            client.submit(_on_worker, code_fingerprint(), stored, number, argument, pure=False)
            for number, (_, argument) in enumerate(tasks)
        )
        _wait_for_a_worker(client, address)
        for future in in_order(started, sum(client.nthreads().values())):
            yield pickle.loads(_result(client, address, future))


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
        from distributed.comm import CommClosedError
    except ImportError:
        raise EarspanError(
            "A cluster takes Dask. Install it with `pip install 'earspan[dask]'`, or run without "
            "the setting cluster."
        ) from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise EarspanError(
            f"No Dask scheduler answers at {address}. Check the address and that the scheduler is "
            "running, or run without the setting cluster."
        ) from None
    try:
        yield client
    except KilledWorker:
        raise EarspanError(
            f"Several workers at {address} died on the same shard. Give them more memory."
        ) from None
    except (CommClosedError, FutureCancelledError):
        raise EarspanError(
            f"The Dask scheduler at {address} was lost. Run again: finished tables are kept."
        ) from None
    except (ImportError, RuntimeError) as error:
        if not isinstance(error.__cause__ or error, ImportError):
            raise
        raise EarspanError(
            f"Install this version of Earspan on the scheduler at {address} and on its workers."
        ) from None
    finally:
        client.close()


def _wait_for_a_worker(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=SECONDS_WITHOUT_WORKERS)
    except TimeoutError:
        raise EarspanError(
            f"The Dask scheduler at {address} has no workers. Start some, and run again."
        ) from None


def _result(client: Any, address: str, future: Any) -> Any:
    while True:
        try:
            return future.result(timeout=SECONDS_TO_CONNECT)
        except TimeoutError:
            if future.status == "error":
                raise
            _wait_for_a_worker(client, address)


def _on_worker(code: str, stored: Path, number: int, argument: object) -> bytes:
    """Pickled here, since Dask would turn lists and named tuples into plain tuples."""
    if code != code_fingerprint():
        raise EarspanError("A worker runs another version of Earspan. Install this one on each.")
    if not stored.exists():
        raise EarspanError(
            f"A worker cannot see {stored.parents[1]}. The project must be in a folder that every "
            "worker can read and write, under the same path."
        )
    work = _loaded(stored)[number]
    threadpool_limits(1, "blas")  # the worker's threads already take every core
    return pickle.dumps(work(argument))


@lru_cache(maxsize=1)
def _loaded(stored: Path) -> list[Callable[[object], object]]:
    with stored.open("rb") as file:
        work: list[Callable[[object], object]] = pickle.load(file)
    return work
