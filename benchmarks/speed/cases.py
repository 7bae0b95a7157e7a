"""Each case yields rows: the work, what was measured, the baseline, the target and a verdict."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array

import earspan
from benchmarks.speed import baselines, data
from benchmarks.speed.timing import Timing, built_at, profile, timed

BASELINES = baselines.__name__
MONTHS, EPOCHS, GIGABYTES = 36, 5, 4
HEAVY_IMPORTS = ("dagster", "gensim", "great_expectations")

Result = TypeVar("Result")


class Row(NamedTuple):
    work: str
    earspan: str
    baseline: str = ""
    result: str = ""
    target: str = ""
    met: bool | None = None


def _ratio(work: str, ours: Timing, theirs: Timing, name: str, most: float) -> Row:
    ratio = ours.seconds / theirs.seconds
    return Row(
        work,
        str(ours),
        f"{name}: {theirs}",
        f"{ratio:.{2 + (ratio < 0.1)}f}",
        f"<= {most}",
        ratio <= most,
    )


def _memory(run: Timing) -> Row:
    peak = run.gigabytes
    return Row("Its peak memory", f"{peak:.2f} GB", "", "", f"<= {GIGABYTES} GB", peak <= GIGABYTES)


def _best_of(times: int, work: Callable[[], Result]) -> tuple[float, Result]:
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


class Cases:
    def __init__(self, folder: Path, scale: float) -> None:
        self._folder, self._scale = folder, scale
        self._shape = data.Shape.of_the_paper(scale)
        self.profiles: dict[str, tuple[Timing, dict[str, float]]] = {}

    def _init(self, project: Path, *settings: str) -> Path:
        options = [part for setting in settings for part in ("--set", setting)]
        timed("earspan", "init", project, "--from", project / "input", *options)
        return project

    def _run(self, project: Path, profile_as: str = "") -> Timing:
        run = timed("earspan", "run", project)
        if profile_as:
            self.profiles[profile_as] = run, profile(project, run)
        return run

    def warm_up(self) -> None:
        """So that no timed run compiles a loop."""
        log = data.Log(self._folder / "warm/input", data.Shape(100, 1000), 1000)
        for month in range(14):
            log.write_month(month)
        self._run(self._init(self._folder / "warm"))

    def walk(self) -> Iterator[Row]:
        users, items = max(100, round(100_000 * self._scale)), self._shape.items
        (user, item, counts), (tagged, tag, strength) = (
            data.links(items, 0, users),
            data.edges(items),
        )
        # Real item numbers say nothing of popularity, which makes memory slower to read.
        number = np.random.default_rng(0).permutation(items).astype(np.int32)
        user, tag = user.astype(np.int32), tag.astype(np.int32)
        plays = csr_array((counts.astype(float), (user, number[item])), (users, items))
        weights = csr_array((strength.astype(float), (number[tagged], tag)), (items, data.TAGS))
        theirs, expected = _best_of(3, lambda: baselines.sparse_walks(plays, weights))
        ours, found = _best_of(5, lambda: earspan.walk_diversity(plays, weights))
        for side, wanted in zip((found.users, found.tags), expected, strict=True):
            np.testing.assert_allclose(side.loc[wanted.index, baselines.ORDERS], wanted, rtol=1e-9)
        work, gain = f"walk_diversity, {users:,} users, {plays.nnz:,} links", theirs / ours
        yield Row(
            work, f"{ours:.2f} s", f"SciPy: {theirs:.2f} s", f"{gain:.1f}x", ">= 8x", gain >= 8
        )

    @cached_property
    def _full(self) -> tuple[Path, int, Timing]:
        project = self._folder / "full"
        links = data.write_play_counts(project / "input", self._shape)
        return project, links, self._run(self._init(project), "A default run")

    def run(self) -> Iterator[Row]:
        project, links, ours = self._full
        script = timed(BASELINES, "script", project / "input", self._folder)
        with earspan.connect(project) as db:
            for side, key in (("user", "user_id"), ("tag", "tag")):
                columns = f"SELECT {', '.join(baselines.ORDERS)} FROM {{}} ORDER BY {key}"
                found = db.execute(columns.format(f"{side}_diversity")).df()
                file = str(self._folder / f"{side}.parquet")
                wanted = db.execute(columns.format("read_parquet(?)"), [file]).df()
                np.testing.assert_allclose(found.to_numpy(float), wanted, rtol=1e-9)
        work = f"A default run, {self._shape.users:,} users, {links:,} links"
        yield _ratio(work, ours, script, "pandas and SciPy, raw diversity only", 0.75)
        yield _memory(ours)
        load = timed(BASELINES, "load", project / "input/events.csv", self._folder / "load.duckdb")
        yield Row("Only loading its events", "", f"DuckDB: {load}")

    def growth(self) -> Iterator[Row]:
        project, users = self._folder / "tenth", self._shape.users // 10
        data.write_play_counts(project / "input", data.Shape(users, self._shape.items))
        tenth = self._run(self._init(project))
        yield _ratio("Ten times the users", self._full[2], tenth, f"{users:,} users", 12)

    def month(self) -> Iterator[Row]:
        project, events = self._folder / "dated", round(20_000_000 * self._scale / MONTHS)
        shape = data.Shape(*(max(n, round(50_000 * self._scale)) for n in (100, 1000)))
        log = data.Log(project / "input", shape, events)
        for month in range(MONTHS):
            log.write_month(month)
        full = self._run(self._init(project), f"A full build of {MONTHS} months")
        yield Row(
            f"A full build, {MONTHS * events:,} dated events, {shape.users:,} users", str(full)
        )
        yield _memory(full)

        before = built_at(project)
        yield _ratio("A run with nothing changed", self._run(project), full, "full build", 0.1)
        rewritten = len(built_at(project).items() - before.items())
        yield Row("Tables that it rewrote", str(rewritten), "", "", "0", not rewritten)

        staged = {f: f.stat().st_mtime_ns for f in project.glob(".earspan/staged/*.parquet")}
        log.write_month(MONTHS)
        added = self._run(project, "Adding a month")
        yield _ratio("Adding a month", added, full, "full build", 0.15)
        again = sum(not f.exists() or f.stat().st_mtime_ns != at for f, at in staged.items())
        yield Row("Unchanged files that it read again", str(again), "", "", "0", not again)

    def training(self) -> Iterator[Row]:
        source = self._folder / "playlists"
        tokens = data.write_playlists(source, self._shape.items // 5, round(100_000 * self._scale))
        for name, workers in (("one core", 1), ("all cores", os.cpu_count() or 1)):
            project = self._folder / name
            shutil.copytree(source, project / "input", ignore=shutil.ignore_patterns("*.txt"))
            all_cores = f"embeddings.all_cores={str(workers > 1).lower()}"
            run = self._run(self._init(project, f"embeddings.epochs={EPOCHS}", all_cores))
            ours = profile(project, run)["item_embeddings"]
            theirs = timed(BASELINES, "gensim", source / "corpus.txt", EPOCHS, workers).seconds
            cells = f"{ours:.1f} s", f"gensim: {theirs:.1f} s", f"{ours / theirs:.2f}", "<= 1.2"
            yield Row(f"Training on {tokens:,} tokens, {name}", *cells, ours / theirs <= 1.2)

    def imports(self) -> Iterator[Row]:
        commands = {"earspan --help": "-m earspan --help", "import earspan": "-c"}
        for name, command in commands.items():
            arguments = command.split() + [name] * (command == "-c")
            start = time.perf_counter()
            log = subprocess.run(
                [sys.executable, "-X", "importtime", *arguments], capture_output=True, check=True
            )
            seconds = time.perf_counter() - start
            loaded = {line.split("|")[-1].strip() for line in log.stderr.decode().splitlines()}
            heavy = ", ".join(sorted(loaded.intersection(HEAVY_IMPORTS)))
            yield Row(name, f"{seconds:.2f} s", "", heavy or "none", "no heavy import", not heavy)
