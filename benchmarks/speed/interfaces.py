"""`python -m benchmarks.speed.interfaces [USERS...]`: each function, macro and command.

The inputs are the simulator's, which the other benchmarks do not use.
"""

import subprocess
import sys
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import earspan
from benchmarks.speed import by_hand
from earspan.sources.simulation.files import write_simulation
from earspan.sources.simulation.service import Service

USERS = (50, 5000)
EPOCHS = 10
# Its name, then Earspan's way and the plain one.
Pair = tuple[str, Callable[[], object], Callable[[], object]]


def _python(*arguments: object) -> Callable[[], object]:
    command = [sys.executable, *map(str, arguments)]
    return lambda: subprocess.run(command, check=True, capture_output=True)


def _earspan(*arguments: object) -> Callable[[], object]:
    return _python("-m", "earspan", *arguments)


def _functions(folder: Path) -> Iterator[Pair]:
    names = ("events", "item_tags", "playlists")
    events, tags, lists = (pd.read_csv(folder / f"{n}.csv", engine="pyarrow") for n in names)

    def train() -> pd.DataFrame:
        return earspan.train_vectors(playlists=lists, settings={"embeddings.epochs": EPOCHS})

    vectors = train()
    yield "train_vectors", train, lambda: by_hand.word2vec(lists, EPOCHS)
    for name, keyword, given, plain in (
        ("walk_diversity", "item_tags", tags, by_hand.herfindahl),
        ("gs_score", "item_vectors", vectors, by_hand.gs_score),
        ("channel_gap", "item_tags", tags, by_hand.channel_share),
        ("stability", "item_tags", tags, by_hand.year_to_year),
    ):
        function, options = getattr(earspan, name), {keyword: given}
        yield (
            name,
            lambda f=function, o=options: f(events, **o),
            lambda p=plain, g=given: p(events, g),
        )


def _macros(project: Path) -> Iterator[Pair]:
    with earspan.connect(project) as db:
        for call, plain in by_hand.SQL.items():
            ours, theirs = (lambda q=q: db.sql(q).df() for q in (f"FROM {call}", plain))
            yield call.partition("(")[0], ours, theirs


def _commands(project: Path, inputs: Path) -> Iterator[Pair]:
    reading = _python(
        "-c", "import pandas, sys; pandas.read_csv(sys.argv[1])", inputs / "events.csv"
    )
    code = "import duckdb, sys; print(duckdb.connect(sys.argv[1], True).sql('FROM answers'))"
    querying = _python("-c", code, project / "warehouse.duckdb")
    fresh = (project.with_name(f"new{number}") for number in range(9))
    yield "earspan inspect", _earspan("inspect", inputs), reading
    yield "earspan init", lambda: _earspan("init", next(fresh), "--from", inputs)(), reading
    yield "earspan sql", _earspan("sql", project, "FROM answers"), querying
    yield "earspan run, nothing changed", _earspan("run", project), querying
    yield "earspan exclude", _earspan("exclude", project), querying
    yield "earspan compare A B", _earspan("compare", project, project), querying
    setting = "comparisons.min_streams=20"

    def anew() -> None:
        _earspan("init", folder := next(fresh), "--from", inputs, "--set", setting)()
        _earspan("run", folder)()

    yield "earspan compare --set", _earspan("compare", project, "--set", setting), anew


def _seconds(work: Callable[[], object]) -> float:
    """The better of two, unless it takes so long that imports and caches do not matter."""
    first = timeit.timeit(work, number=1)
    return first if first > 10 else min(first, timeit.timeit(work, number=1))


def main(sizes: list[int]) -> None:
    cells: dict[str, list[str]] = {}
    for users in sizes:
        with TemporaryDirectory(prefix="earspan-bench-") as name:
            inputs, project = Path(name, "input"), Path(name, "project")
            write_simulation(inputs, Service(users=users, seed=users, playlists=1000 + 2 * users))
            _earspan("init", project, "--from", inputs)()
            _earspan("run", project)()
            for pairs in (_functions(inputs), _macros(project), _commands(project, inputs)):
                for work, *ways in pairs:
                    ours, theirs = map(_seconds, ways)
                    cells.setdefault(work, []).append(f"{ours:.2f} s | {ours / theirs:.1f}")
                    print(users, work, cells[work][-1], file=sys.stderr)
    print("| Interface |", *(f"{users:,} users | Ratio |" for users in sizes))
    print("| --- " * (1 + 2 * len(sizes)) + "|")
    for work, own in cells.items():
        print(f"| `{work}` | {' | '.join(own)} |")


if __name__ == "__main__":
    main([*map(int, sys.argv[1:])] or [*USERS])
