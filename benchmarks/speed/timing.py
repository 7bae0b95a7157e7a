"""Timing a command in a process of its own, and reading a run's profile from Dagster's log."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from earspan.orchestration.instance import open_instance
from earspan.project import Project

CHECKOUT = Path(__file__).parents[2]
# A process inherits the peak memory of the one that starts it, so a small one comes between.
# The peak is that of the command and its own processes together.
_MEASURE = """
import contextlib, json, psutil, resource, subprocess, sys
command, together = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL), 0
while command.poll() is None:
    with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
        own = psutil.Process(command.pid)
        together = max(together, sum(each.memory_info().rss for each in (own, *own.children())))
        command.wait(0.05)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
alone = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([used.ru_utime + used.ru_stime, max(alone, together)]))
sys.exit(command.returncode)
"""
# An asset with less than this share of its run is counted with the rest.
SMALLEST_SHARE_SHOWN = 0.01


@dataclass(frozen=True)
class Timing:
    started: float
    seconds: float
    cpu_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.0f} CPU-seconds, {self.gigabytes:.2f} GB"


def timed(checkout: Path, module: str, *arguments: object) -> Timing:
    """`python -m` imports from the folder that it starts in, before anything installed."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", module, *map(str, arguments)]
    started = time.time()
    # An installed program has its modules compiled.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    ended = subprocess.run(
        command, cwd=checkout, env=variables, capture_output=True, text=True, check=False
    )
    seconds = time.time() - started
    if ended.returncode:
        raise RuntimeError(
            f"{module} ended with status {ended.returncode}:\n{ended.stderr[-2000:]}"
        )
    cpu_seconds, peak = json.loads(ended.stdout)
    return Timing(started, seconds, cpu_seconds, peak / 1e9)


def profile(project: Path, run: Timing) -> dict[str, float]:
    """Seconds by asset, checks included, longest first. Empty if the run had nothing to do."""
    with open_instance(Project.open(project)) as instance:
        steps = instance.get_run_step_stats(instance.get_runs(limit=1)[0].run_id)
    start = min(step.start_time for step in steps)
    if start < run.started:
        return {}
    seconds = {step.step_key.split(".")[-1]: step.end_time - step.start_time for step in steps}
    seconds["starting and reading the files"] = start - run.started
    shown = {name: s for name, s in seconds.items() if s >= SMALLEST_SHARE_SHOWN * run.seconds}
    rest = {"the rest": run.seconds - sum(shown.values())}
    return dict(sorted(shown.items(), key=lambda step: -step[1])) | rest
