"""`python -m benchmarks.speed [CASE ...]`: print each result as it comes, then a Markdown table."""

import argparse
import os
import platform
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.cases import Cases

CASES = ("log", "year", "graph", "hetrec", "tiny", "cluster", "memory", "walk")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Earspan's speed, as ratios to baselines.")
    add = parser.add_argument
    add("cases", nargs="*", help=f"of {', '.join(CASES)}; by default all, in this order")
    add("--baseline", default="2121dd0", metavar="COMMIT", help="by default release 0.2.0")
    add("--baseline-new-month", action="store_true", help="time the baseline's new month too")
    add("--hetrec", type=Path, metavar="FOLDER", help="hetrec2011-lastfm-2k, for that case")
    add("--memory-limit", type=float, default=2, metavar="GB", help="for the case memory")
    add("--scale", type=float, default=1, help="share of the full sizes")
    add("--folder", type=Path, help="keeps the inputs and the baseline for next time; needs 25 GB")
    options = parser.parse_args()
    if unknown := set(options.cases) - {*CASES}:
        parser.error(f"no such case: {', '.join(unknown)}")
    if "hetrec" in options.cases and not options.hetrec:
        parser.error("the case hetrec needs --hetrec")
    if options.hetrec and not options.hetrec.is_dir():
        parser.error(f"{options.hetrec} is not a folder")
    options.cases = options.cases or [name for name in CASES if name != "hetrec" or options.hetrec]
    return options


def main() -> int:
    options, rows, broken = _options(), [], False
    if options.folder:
        options.folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="earspan-bench-", dir=options.folder) as name:
        scratch = Path(name).resolve()
        options.folder = (options.folder or scratch).resolve()
        cases = Cases(options, scratch)
        for case in options.cases:
            try:
                for row in getattr(cases, case)():
                    print(row, flush=True)
                    rows.append(row)
            except (RuntimeError, AssertionError):  # the other cases are still worth their time
                traceback.print_exc()
                broken = True
    machine = f"{os.cpu_count()} {platform.machine()} cores"
    print(f"\nGenerated data, except HetRec, at scale {options.scale:g}; {machine}.\n")
    print("| Work | Earspan | Baseline | Ratio |", "| --- " * 4 + "|", *rows, sep="\n")
    return int(broken)


if __name__ == "__main__":
    raise SystemExit(main())
