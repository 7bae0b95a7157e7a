"""The programs that are timed: this checkout, an earlier commit, and a Dask cluster."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.speed import data
from benchmarks.speed.timing import CHECKOUT, Timing, profile, timed
from earspan.sources.arrivals import QUIET_SECONDS

# Without a host, Dask looks for a route to an outside address.
ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@dataclass(frozen=True)
class Earspan:
    name: str
    checkout: Path
    projects: Path

    def init(self, name: str, files: Iterable[Path], *settings: str) -> Path:
        project = self.projects / name
        (project / "input").mkdir(parents=True)
        for file in files:
            shutil.copy(file, project / "input")
        options = [part for setting in settings for part in ("--set", setting)]
        timed(self.checkout, "earspan", "init", project, "--from", project / "input", *options)
        return project

    def run(self, work: str, project: Path, *new_files: Path) -> Timing:
        for file in new_files:
            shutil.copy(file, project / "input")
        os.sync()
        time.sleep(QUIET_SECONDS)  # or the run would wait for its files
        run = timed(self.checkout, "earspan", "run", project)
        print(f"{self.name}, {work}: {run}", flush=True)
        if any(file.stat().st_mtime > run.started for file in self._compiled_loops()):
            print("    That includes compiling loops.", flush=True)
        if self.checkout == CHECKOUT:
            for step, seconds in profile(project, run).items():
                print(f"{seconds:10.1f} s {seconds / run.seconds:4.0%}  {step}", flush=True)
        return run

    def warm_up(self) -> None:
        """Compile the loops, on small inputs with and without dates."""
        inputs, shape = self.projects / "small", data.Shape(100, 1000)
        data.write_log(inputs, shape, 1000, months=14)
        data.write_play_counts(inputs / "undated", shape)
        for name in ("input", "undated"):
            project = self.init(f"warm-{name}", (inputs / name).iterdir())
            timed(self.checkout, "earspan", "run", project)

    def _compiled_loops(self) -> Iterator[Path]:
        for folder, _, names in os.walk(self.checkout / "earspan", followlinks=True):
            yield from (Path(folder, name) for name in names if name.endswith(".nbc"))


def cached(folder: Path, write: Callable[[Path], object]) -> Path:
    """Written once, and whole."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as unfinished:
            write(Path(unfinished, "new"))
            Path(unfinished, "new").rename(folder)
    return folder


def checked_out(commit: str, inside: Path) -> Path:
    def git(*arguments: str) -> bytes:
        return subprocess.check_output(["git", *arguments], cwd=CHECKOUT)

    def unpack(folder: Path) -> None:
        folder.mkdir()
        subprocess.run(["tar", "-x"], input=git("archive", commit), cwd=folder, check=True)

    name = git("rev-parse", "--short", f"{commit}^{{commit}}").decode().strip()
    return cached(inside / f"baseline-{name}", unpack)


@contextmanager
def local_cluster(folder: Path) -> Iterator[tuple[str, list[psutil.Process]]]:
    """The scheduler's address, and a worker for each core."""
    with ExitStack() as running:

        def start(kind: str, *options: str | Path) -> psutil.Process:
            command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *ON_LOOPBACK, *options]
            variables = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
            log = running.enter_context((folder / "dask.log").open("ab"))
            process = subprocess.Popen(command, cwd=CHECKOUT, env=variables, stderr=log)
            running.enter_context(process)
            running.callback(process.kill)
            return psutil.Process(process.pid)

        file, deadline = folder / "scheduler.json", time.monotonic() + 60
        start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline, (folder / "dask.log").read_text()
            time.sleep(0.1)
        address, cores = json.loads(file.read_text())["address"], range(os.cpu_count() or 1)
        yield address, [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in cores]
