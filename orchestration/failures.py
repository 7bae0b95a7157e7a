"""What the machine can do to a run, in words that say what to do about it."""

import errno
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import current_thread, main_thread

import duckdb

from earspan.errors import EarspanError

_NO_ROOM = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
# SQLite has words of its own, and the second are all it says of a file that may not grow.
_NO_ROOM += ["database or disk is full", "disk I/O error"]


@contextmanager
def keeping_interrupts() -> Iterator[None]:
    """What a signal raises inside a library's callback may come out as another error, or none."""
    raised: list[BaseException] = []

    def handle(usual: Callable[..., object], *arguments: object) -> None:
        try:
            usual(*arguments)
        except BaseException as interrupt:
            raised.append(interrupt)
            raise

    with ExitStack() as restoring:
        for number in (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ():
            if callable(usual := signal.getsignal(number)):
                restoring.callback(signal.signal, number, usual)
                signal.signal(number, partial(handle, usual))
        try:
            yield
        finally:
            if raised:
                raise raised[0] from None


def explained(error: BaseException) -> EarspanError | None:
    """None for a fault in the code, which deserves its traceback."""
    if isinstance(error, EarspanError):
        return error
    if cause := next((words for words in _NO_ROOM if words in str(error)), None):
        return EarspanError(
            f"The project's files cannot be written ({cause}). Free some space and run again: "
            "the warehouse is whole, and finished steps are kept."
        )
    if isinstance(error, duckdb.OutOfMemoryException):
        return EarspanError("DuckDB ran out of memory. Raise the setting memory_limit.")
    if isinstance(error, MemoryError):
        return EarspanError(
            "The run ran out of memory. Give it more, or lower the setting memory_limit so that "
            "DuckDB spills to disk sooner."
        )
    return explained(error.__cause__) if error.__cause__ else None
