"""Great Expectations takes seconds to load, so it has a process that starts as a run does."""

import atexit
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import Any

from earspan.errors import EarspanError

# Its many objects are next to never garbage, and it has no use for idle threads.
_PROGRAM = """import gc, runpy, sys
gc.set_threshold(50_000, 20)
runpy.run_path(sys.argv[1], run_name="__main__")"""
_VARIABLES = {"GX_ANALYTICS_ENABLED": "false", "OPENBLAS_NUM_THREADS": "1"}
_ONE_AT_A_TIME = Lock()


class _Helper:
    def __init__(self) -> None:
        self._printed = TemporaryFile()  # noqa: SIM115 (it lasts as long as the process)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, Path(__file__).with_name("library.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._printed,
            env=os.environ | _VARIABLES,
            start_new_session=True,  # Ctrl-C is for the run to handle
        )
        atexit.register(self.end, os.getpid())

    def call(self, function: str, *arguments: object) -> Any:
        requests, answers = self.process.stdin, self.process.stdout
        assert requests
        assert answers
        try:
            pickle.dump((function, arguments), requests, protocol=5)
            requests.flush()
            return pickle.load(answers)
        except (BrokenPipeError, EOFError):
            status = self.process.wait()
            self._printed.seek(0)
            last_words = self._printed.read().decode(errors="replace").strip().rpartition("\n")[2]
            message = f"Great Expectations ended with status {status}."
            raise EarspanError(message, private=last_words) from None

    def end(self, owner: int) -> None:
        if owner == os.getpid():
            atexit.unregister(self.end)
            with suppress(BrokenPipeError), self.process, self._printed:
                self.process.kill()


@cache
def _helper_of(process_id: int) -> _Helper:
    """A forked process must not share its parent's pipes."""
    return _Helper()


def start() -> None:
    with _ONE_AT_A_TIME:
        _helper_of(os.getpid())


def call(function: str, *arguments: object) -> Any:
    """One of those in `library.py`."""
    with _ONE_AT_A_TIME:
        helper = _helper_of(os.getpid())
        try:
            return helper.call(function, *arguments)
        except BaseException:  # or its answer would be taken for the next one
            _helper_of.cache_clear()
            helper.end(os.getpid())
            raise
