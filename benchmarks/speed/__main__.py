"""python -m benchmarks.speed [CASE ...] [--scale SHARE]. Prints Markdown tables."""

import argparse
import os
import platform
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.cases import Cases

CASES = ("imports", "walk", "run", "growth", "month", "training")
# A step with less than this share of its run is listed with the others.
SMALLEST_SHARE_SHOWN = 0.01


def _print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def _print_header(*names: str) -> None:
    _print_row(*names)
    _print_row(*["---"] * len(names))


def _print_profiles(cases: Cases) -> None:
    for name, (run, steps) in cases.profiles.items():
        print(f"\n{name}: {run}, {run.cpu_seconds:.0f} CPU-seconds.\n")
        _print_header("Step", "Seconds", "Share")
        shown = {s: t for s, t in steps.items() if t >= SMALLEST_SHARE_SHOWN * run.seconds}
        others = (f"{len(steps) - len(shown)} others", run.seconds - sum(shown.values()))
        for step, seconds in [*sorted(shown.items(), key=lambda step: -step[1]), others]:
            _print_row(step, f"{seconds:.1f}", f"{seconds / run.seconds:.0%}")


def main() -> int:
    parser = argparse.ArgumentParser(description="Earspan's speed, on generated data.")
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; by default all")
    parser.add_argument("--scale", type=float, default=1, help="share of the full sizes")
    parser.add_argument("--folder", help="where to put the temporary files, up to 10 GB")
    options = parser.parse_args()
    if unknown := set(options.cases) - {*CASES}:
        parser.error(f"no such case: {', '.join(unknown)}")
    print(
        f"Generated data at scale {options.scale:g}; {os.cpu_count()} {platform.machine()} cores.\n"
    )
    broken = False
    with TemporaryDirectory(prefix="earspan-bench-", dir=options.folder) as folder:
        cases, chosen = Cases(Path(folder).resolve(), options.scale), options.cases or CASES
        if {*chosen} - {"imports", "walk"}:
            cases.warm_up()
        _print_header("Work", "Earspan", "Baseline", "Result", "Target", "Met")
        for name in chosen:
            try:
                for *cells, met in getattr(cases, name)():
                    _print_row(*cells, {True: "yes", False: "**no**", None: ""}[met])
            except (RuntimeError, AssertionError):  # the other cases are still worth their time
                traceback.print_exc()
                broken = True
        _print_profiles(cases)
    return int(broken)


if __name__ == "__main__":
    raise SystemExit(main())
