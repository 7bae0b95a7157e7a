"""The `earspan` command in a forked process, which has nothing left to import or compile."""

import gc
import os
import resource
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from earspan.cli.main import main

SECONDS_TO_FINISH = 900


class Child:
    def __init__(self, *arguments: object, largest_file: int | None = None) -> None:
        self.status: int | None = None
        self.peak_bytes = 0
        self._temporary = TemporaryDirectory()
        self._printed, into = os.pipe()  # no file, which a full disk or a limit would cut short
        gc.collect()  # so that the child closes no database whose threads it lacks
        sys.stdout.flush()
        self.pid = os.fork()
        if self.pid == 0:
            self._become_earspan([*map(str, arguments)], into, largest_file)
        os.close(into)
        os.set_blocking(self._printed, False)
        self.output = ""

    def _become_earspan(self, arguments: list[str], into: int, largest_file: int | None) -> None:
        status: object = 1
        try:
            os.setsid()
            for descriptor in (1, 2):
                os.dup2(into, descriptor)
            sys.stdout = sys.stderr = os.fdopen(into, "w", buffering=1)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            os.environ["TMPDIR"] = tempfile.tempdir = self._temporary.name
            # Dagster's processes start elsewhere, and would import whichever Earspan is installed.
            os.environ["PYTHONPATH"] = str(Path(__file__).parents[2])
            if largest_file:
                resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
            sys.argv = ["earspan", *arguments]
            main()
        except SystemExit as ending:
            status = ending.code or 0
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status if isinstance(status, int) else 1)

    def is_running(self) -> bool:
        if self.status is None:
            pid, status, usage = os.wait4(self.pid, os.WNOHANG)
            with suppress(BlockingIOError):
                self.output += os.read(self._printed, 1 << 20).decode(errors="replace")
            if pid:
                self.status = os.waitstatus_to_exitcode(status)
                self.peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
                os.close(self._printed)
        return self.status is None

    def let_work(self, seconds: float) -> None:
        """For so much more processor time, which the load on the machine does not stretch."""

        def used() -> float:
            return sum(psutil.Process(self.pid).cpu_times()[:2])

        until = used() + seconds if self.is_running() else 0
        while self.is_running() and used() < until:
            time.sleep(0.01)

    def send(self, number: int) -> None:
        if self.is_running():
            os.kill(self.pid, number)

    def wait(self) -> int:
        deadline = time.monotonic() + SECONDS_TO_FINISH
        while self.is_running():
            if time.monotonic() > deadline:
                self.send(signal.SIGKILL)
                raise AssertionError(f"It hangs:\n{self.output}")
            time.sleep(0.02)
        assert self.status is not None
        return self.status

    def check_that_it_left_nothing(self) -> None:
        self.wait()
        assert "Traceback" not in self.output, self.output
        with self._temporary as folder:
            assert not (left := [*Path(folder).iterdir()]), f"It left {left}."
        with suppress(ProcessLookupError):
            os.killpg(self.pid, 0)
            raise AssertionError("It left a child process.")
