"""Running the work on shards on a Dask cluster whose workers share the project's folder."""

import pickle
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from earspan.errors import EarspanError
from earspan.fingerprint import code_fingerprint

SECONDS_TO_CONNECT, SECONDS_WITHOUT_WORKERS = 10, 60
SHARDS_PER_THREAD = 2

Result = TypeVar("Result")


def map_files(
    address: str, work: Callable[[Path], Result], paths: Sequence[Path], shared: Path
) -> Iterator[Result]:
    """In order, with only a few results held at a time. Dask redoes a lost worker's shards."""
    for abandoned in shared.glob("work-*/work.pickle"):  # by a run that was killed
        abandoned.unlink()
    with _connected(address) as client, TemporaryDirectory(prefix="work-", dir=shared) as folder:
        # It holds the catalogue. From a file, a worker loads it once, also one that joins late.
        stored = Path(folder, "work.pickle")
        stored.write_bytes(pickle.dumps(work))
        _wait_for_a_worker(client, address)
        most = SHARDS_PER_THREAD * sum(client.nthreads().values())
        running: deque[Any] = deque()
        for path in paths:
            running.append(client.submit(_on_worker, code_fingerprint(), stored, path, pure=False))
            if len(running) > most:
                yield _result(client, address, running.popleft())
        while running:
            yield _result(client, address, running.popleft())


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


def _on_worker(code: str, stored: Path, path: Path) -> object:
    if code != code_fingerprint():
        raise EarspanError("A worker runs another version of Earspan. Install this one on each.")
    if not stored.exists():
        raise EarspanError(
            f"A worker cannot see {stored.parents[1]}. The project must be in a folder that every "
            "worker can read and write, under the same path."
        )
    return _loaded(stored)(path)


@lru_cache(maxsize=1)
def _loaded(stored: Path) -> Callable[[Path], object]:
    work: Callable[[Path], object] = pickle.loads(stored.read_bytes())
    return work
