"""Timing a command in a process of its own, and reading a run's profile from its warehouse."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import earspan

# A process inherits the peak memory of the one that starts it, so a small one comes between.
_MEASURE = """
import json, resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([used.ru_utime + used.ru_stime, used.ru_maxrss]))
sys.exit(status)
"""
BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Timing:
    started: float
    seconds: float
    cpu_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.1f} GB"


def timed(module: str, *arguments: object) -> Timing:
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", module, *map(str, arguments)]
    started = time.time()
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.time() - started
    if ended.returncode:
        raise RuntimeError(
            f"{module} ended with status {ended.returncode}:\n{ended.stderr[-2000:]}"
        )
    cpu_seconds, peak = json.loads(ended.stdout)
    return Timing(started, seconds, cpu_seconds, peak * BYTES_PER_UNIT / 1e9)


def built_at(project: Path) -> dict[str, float]:
    with earspan.connect(project) as db:
        return dict(db.sql("SELECT table_name, epoch(built_at) FROM table_status").fetchall())


def profile(project: Path, run: Timing) -> dict[str, float]:
    """Seconds from the end of one step to the end of the next, checks included."""
    from earspan.assets.registry import STEPS

    built = built_at(project)
    ends = {s.name: built[s.tables[-1].name] for s in STEPS if built.get(s.name, 0) > run.started}
    seconds, last = {}, run.started
    for name in sorted(ends, key=ends.__getitem__):
        seconds[name if seconds else f"starting, reading the files, {name}"] = ends[name] - last
        last = ends[name]
    return seconds | {"publishing": run.started + run.seconds - last}
