"""`python -m benchmarks.faults`: try every fault, and print what became of each."""

import argparse
import random
import shutil
import signal
import sys
import traceback
from collections import Counter
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults import trials, with_ui
from benchmarks.faults.ground import Ground

# Larger than this, it may be someone's real disk.
LARGEST_SMALL_DISK = 256 * trials.MEGABYTE
MEMORY_LIMITS = ("1GB", "600MB", "40MB")
TIMES = {"kill": 100, "interrupt": 20, "size": 8, "disk": 8, "crowd": 2, "memory": 3}
TIMES |= {"backfills": 1, "sensor": 1}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", metavar="FAULT[=TIMES]", help=", ".join(TIMES))
    parser.add_argument("--small-disk", type=Path, help="A tmpfs of 128 to 256 MB, for `disk`.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    asked = dict(fault.partition("=")[::2] for fault in options.faults or TIMES)
    if unknown := asked.keys() - TIMES.keys():
        parser.error(f"there is no fault {', '.join(unknown)}")
    if "disk" in asked and not (
        options.small_disk and shutil.disk_usage(options.small_disk).total <= LARGEST_SMALL_DISK
    ):
        parser.error("disk fills --small-disk, which must be a file system of at most 256 MB")

    failures = 0
    with TemporaryDirectory() as folder:
        ground = Ground(Path(folder))
        for fault, times in asked.items():
            outcomes = _try(ground, fault, int(times or TIMES[fault]), options)
            failures += outcomes["NOT SURVIVED"]
            for outcome, how_often in sorted(outcomes.items()):
                print(f"{fault:10}{how_often:4}  {outcome}", flush=True)
    return int(failures > 0)


def _try(ground: Ground, fault: str, times: int, options: argparse.Namespace) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    numbers = count()
    while (left := times - outcomes.total()) > 0:
        number = next(numbers)
        draw = random.Random(f"{options.seed} {fault} {number}")
        trial = {
            "kill": trials.signalled(ground, draw, signal.SIGKILL, left),
            "interrupt": trials.signalled(ground, draw, signal.SIGINT, left),
            "size": trials.file_size_limit(ground, draw),
            "disk": trials.full_disk(ground, draw, options.small_disk),
            "crowd": trials.runs_at_once(ground, draw),
            "memory": trials.little_memory(ground, MEMORY_LIMITS[number % len(MEMORY_LIMITS)]),
            "backfills": with_ui.backfills_at_once(ground),
            "sensor": with_ui.ui_stopped_midway(ground),
        }[fault]
        try:
            outcomes.update([*trial])
        except AssertionError:
            print(f"{fault}, trial {number}: {traceback.format_exc()}", file=sys.stderr)
            outcomes["NOT SURVIVED"] += 1
        print(f"{fault}: {outcomes.total()} of {times}", file=sys.stderr)
    return outcomes


sys.exit(main())
