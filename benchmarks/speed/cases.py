"""Each case yields rows of the table. Settings are the defaults unless a row names one."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array

import earspan
from benchmarks.speed import baselines, data
from benchmarks.speed.programs import Earspan, cached, checked_out, local_cluster
from benchmarks.speed.timing import CHECKOUT, Timing, timed

TURNS = 5

Result = TypeVar("Result")


class Row(NamedTuple):
    work: str
    earspan: float
    unit: str
    baseline: float
    baseline_name: str

    def __str__(self) -> str:
        ours, theirs = (
            f"{value:,.{2 if value < 10 else 1}f} {self.unit}"
            for value in (self.earspan, self.baseline)
        )
        ratio = self.earspan / self.baseline
        return f"| {self.work} | {ours} | {self.baseline_name}: {theirs} | {ratio:.3f} |"


class Built(NamedTuple):
    """A project after its first run and one more day."""

    project: Path
    events: int
    bytes_an_event: float
    full: Timing
    day: Timing


def _best_of(times: int, work: Callable[[], Result]) -> tuple[float, Result]:
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def _count(project: Path, what: str) -> int:
    with earspan.connect(project) as db:
        return db.sql(f"SELECT {what} FROM dataset").fetchall()[0][0]


def _size_without_input(project: Path) -> int:
    files = (file for file in project.rglob("*") if file.parent != project / "input")
    return sum(file.stat().st_size for file in files if file.is_file())


class Cases:
    def __init__(self, options: Namespace, scratch: Path) -> None:
        self._options, self._scratch, self._scale = options, scratch, options.scale
        self._inputs = options.folder / ("" if self._scale == 1 else f"scale-{self._scale:g}")

    def log(self) -> Iterator[Row]:
        ours, name = self._long_log, self._options.baseline
        idle = self._ours.run("nothing changed", ours.project)
        month = self._new_month(self._ours, ours.project)
        theirs = self._build(self._baseline, "36 months", self._log_files())
        yield Row("One more day in the open month", ours.day.seconds, "s", theirs.day.seconds, name)
        if self._options.baseline_new_month:
            for work, seconds in self._new_month(self._baseline, theirs.project).items():
                yield Row(work, month[work], "s", seconds, name)
        else:
            for work, seconds in month.items():
                yield Row(work, seconds, "s", theirs.day.seconds, f"{name}, one more day")
        work = f"The full build, {ours.events:,} events"
        yield Row(work, ours.full.seconds, "s", theirs.full.seconds, name)
        yield Row("Its peak memory", ours.full.gigabytes, "GB", theirs.full.gigabytes, name)
        sizes = ours.bytes_an_event, "bytes an event", theirs.bytes_an_event
        yield Row("The project folder, without its input", *sizes, name)
        yield Row("A run with nothing changed", idle.seconds, "s", ours.full.seconds, "Full build")

    def year(self) -> Iterator[Row]:
        long, short = self._long_log, self._build(self._ours, "12 months", self._log_files(12))
        yield Row("One more day, 36 months", long.day.seconds, "s", short.day.seconds, "12 months")

    def graph(self) -> Iterator[Row]:
        shape = data.GRAPH.scaled(self._scale)
        source = cached(self._inputs / "graph/input", lambda f: data.write_play_counts(f, shape))
        project = self._ours.init("graph", source.iterdir())
        ours = self._ours.run("the graph", project)
        script = timed(CHECKOUT, baselines.__name__, project / "input", self._scratch)
        work = f"The graph, {shape.users:,} users, {_count(project, 'events'):,} links"
        yield Row(work, ours.seconds, "s", script.seconds, "pandas script")
        yield Row("Its peak memory", ours.gigabytes, "GB", script.gigabytes, "pandas script")
        with earspan.connect(project) as db:
            for side, key in (("user", "user_id"), ("tag", "tag")):
                columns = f"SELECT {', '.join(baselines.ORDERS)} FROM {{}} ORDER BY {key}"
                found = db.execute(columns.format(f"{side}_diversity")).df()
                file = str(self._scratch / f"{side}.parquet")
                wanted = db.execute(columns.format("read_parquet(?)"), [file]).df()
                np.testing.assert_allclose(found.to_numpy(float), wanted, rtol=1e-9)

    def hetrec(self) -> Iterator[Row]:
        yield self._first_runs("HetRec", self._options.hetrec)

    def tiny(self) -> Iterator[Row]:
        data.write_twelve_rows(self._scratch / "tiny")
        yield self._first_runs("A file of 12 rows", self._scratch / "tiny")

    def cluster(self) -> Iterator[Row]:
        data.write_vectors(self._scratch, data.LOG.scaled(self._scale).items)
        files, program = [*self._log_files(), self._scratch / "item_vectors.csv"], self._ours
        with local_cluster(self._scratch) as (address, workers):
            project = program.init("cluster", files, f"cluster={address}")
            before = sum(sum(worker.cpu_times()[:2]) for worker in workers)
            own = program.run("36 months with given vectors, on a cluster", project).cpu_seconds
            theirs = sum(sum(worker.cpu_times()[:2]) for worker in workers) - before
        work = "The launching process, with a Dask cluster and given vectors"
        yield Row(work, own, "CPU-seconds", own + theirs, "With the workers")

    def memory(self) -> Iterator[Row]:
        limit = self._options.memory_limit
        project = self._ours.init("memory", self._log_files(12), f"memory_limit={limit}GB")
        run = self._ours.run(f"12 months within {limit} GB", project)
        yield Row("Peak memory of a build of 12 months", run.gigabytes, "GB", limit, "memory_limit")

    def walk(self) -> Iterator[Row]:
        users, items = max(100, round(100_000 * self._scale)), data.GRAPH.scaled(self._scale).items
        user, item, counts = data.links(items, 0, users)
        tagged, tag, strength = data.edges(items)
        # Real item numbers say nothing of popularity, which makes memory slower to read.
        number = np.random.default_rng(0).permutation(items).astype(np.int32)
        user, tag = user.astype(np.int32), tag.astype(np.int32)
        plays = csr_array((counts.astype(float), (user, number[item])), (users, items))
        weights = csr_array((strength.astype(float), (number[tagged], tag)), (items, data.TAGS))
        theirs, expected = _best_of(3, lambda: baselines.sparse_walks(plays, weights))
        ours, found = _best_of(5, lambda: earspan.walk_diversity(plays, weights))
        for side, wanted in zip((found.users, found.tags), expected, strict=True):
            np.testing.assert_allclose(side.loc[wanted.index, baselines.ORDERS], wanted, rtol=1e-9)
        yield Row(
            f"walk_diversity, {users:,} users, {plays.nnz:,} links", ours, "s", theirs, "SciPy"
        )

    @cached_property
    def _ours(self) -> Earspan:
        program = Earspan("Earspan", CHECKOUT, self._scratch / "ours")
        program.warm_up()
        return program

    @cached_property
    def _baseline(self) -> Earspan:
        commit, folder = self._options.baseline, self._options.folder
        program = Earspan(commit, checked_out(commit, folder), self._scratch / "baseline")
        program.warm_up()
        return program

    @cached_property
    def _log(self) -> Path:
        shape, events = data.LOG.scaled(self._scale), int(data.EVENTS * self._scale) // data.MONTHS
        return cached(self._inputs / "log", lambda folder: data.write_log(folder, shape, events))

    @cached_property
    def _long_log(self) -> Built:
        return self._build(self._ours, "36 months", self._log_files())

    def _log_files(self, months: int = data.MONTHS) -> list[Path]:
        events = sorted(self._log.glob("input/events*"))
        return [*self._log.glob("input/item*"), *events[-months:]]

    def _build(self, program: Earspan, name: str, files: Iterable[Path]) -> Built:
        project = program.init(name, files)
        full = program.run(f"{name}, full build", project)
        events = _count(project, "events")
        size = _size_without_input(project) / events
        print(f"{program.name}, {name}: {size:.1f} bytes an event", flush=True)
        day = program.run(f"{name}, one more day", project, min(self._log.glob("later/*")))
        return Built(project, events, size, full, day)

    def _new_month(self, program: Earspan, project: Path) -> dict[str, float]:
        """Both runs count, since what rests on complete months is redone on a month's last day."""
        _, *rest, first_day = sorted(self._log.glob("later/*"))
        runs = {"The ten days that end a month": rest, "The first day of a new month": [first_day]}
        return {work: program.run(work, project, *files).seconds for work, files in runs.items()}

    def _first_runs(self, work: str, source: Path) -> Row:
        """By turns, since a machine's speed drifts by more than these two differ."""
        programs = self._ours, self._baseline
        seconds = [
            [
                own.run(work, own.init(f"{work} {turn}", source.iterdir())).seconds
                for own in programs
            ]
            for turn in range(TURNS)
        ]
        ours, theirs = np.median(seconds, axis=0)
        return Row(work, ours, "s", theirs, self._options.baseline)
