"""Print the tables of docs/validation.md: `python -m benchmarks.validation [SEEDS] [WORLD...]`.

A world is chosen by any part of its name.
"""

import sys

from benchmarks.validation.tables import by_subject, by_world
from benchmarks.validation.trial import run
from benchmarks.validation.worlds import WORLDS

SEEDS = 50


def main(seeds: int, chosen: list[str]) -> None:
    trials = {
        name: [run(world, seed) for seed in range(seeds)]
        for name, world in WORLDS.items()
        if not chosen or any(part in name for part in chosen)
    }
    print(by_subject(trials), by_world(trials), sep="\n\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else SEEDS, sys.argv[2:])
