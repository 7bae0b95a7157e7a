"""A tiny project before and after a night's file, and what must hold after any fault."""

import re
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.faults.child import Child
from earspan import connect
from earspan.assets.registry import TABLES
from earspan.orchestration.instance import open_instance
from earspan.orchestration.launch import run_project
from earspan.project import Project
from earspan.scaffold import init_project
from earspan.sources import arrivals
from earspan.sources.simulation.files import write_simulation
from earspan.sources.simulation.service import Service

SERVICE = Service(users=12, years=1, playlists=200, songs_per_style=8)
# A third of the year, so that the fit is renewed and every table changes.
NEW_FROM = "2023-09"

Contents = dict[str, object]


class Ground:
    def __init__(self, folder: Path) -> None:
        """The runs here also import and compile everything, once for all children."""
        arrivals.QUIET_SECONDS = 0  # every trial starts on a fresh copy
        self.folder, self._old = folder, folder / "old"
        write_simulation(self._old / "input", SERVICE)
        events = pd.read_csv(self._old / "input/events.csv")
        (self._old / "input/events.csv").unlink()
        is_new = events["played_at"] >= NEW_FROM
        events[~is_new].to_csv(self._old / "input/events-1.csv", index=False)
        project = init_project(self._old, [str(self._old / "input")], ["embeddings.epochs=20"])
        run_project(project.project, lambda _: None)
        self.old = contents(self._old)
        events[is_new].to_csv(self._old / "input/events-2.csv", index=False)
        with self.copy(has_run=False) as fresh:
            started = time.process_time()
            run_project(Project.open(fresh), lambda _: None)
            self.processor_seconds = time.process_time() - started
            self.new, self._files = contents(fresh), _files(fresh)
        assert self.old != self.new

    @contextmanager
    def copy(self, *, has_run: bool = True, inside: Path | None = None) -> Iterator[Path]:
        """The project with the new file, which it has not read."""
        results = () if has_run else (".earspan", "*.duckdb", "report")
        with TemporaryDirectory(dir=inside or self.folder) as parent:
            yield shutil.copytree(
                self._old, Path(parent) / "project", ignore=shutil.ignore_patterns(*results)
            )

    def state_of(self, folder: Path, *, has_run: bool = True) -> str:
        """Which of the two the warehouse is, every row of every table."""
        found = contents(folder)
        assert found in (self.old if has_run else {}, self.new), "The warehouse is a mixture."
        return "new" if found == self.new else "old"

    def check_recovery(self, folder: Path, run: Child | None = None) -> None:
        """One plain run gives the tables and the files of a project that never had a fault."""
        run = run or Child("run", folder)
        assert run.wait() == 0, run.output
        run.check_that_it_left_nothing()
        assert contents(folder) == self.new, "The next run gave other tables."
        assert not (left := _files(folder) - self._files), f"Files were left: {left}"
        check_that_no_run_is_open(folder)


def check_that_no_run_is_open(folder: Path) -> None:
    with open_instance(Project.open(folder)) as instance:
        open_runs = [run.status for run in instance.get_runs() if not run.is_finished]
    assert not open_runs, f"Dagster still shows {open_runs}."


def contents(folder: Path) -> Contents:
    if not (folder / "warehouse.duckdb").exists():
        return {}
    whole = "SELECT md5(string_agg(t::VARCHAR, '' ORDER BY t::VARCHAR)) FROM {} AS t"
    with connect(folder) as db:
        names = TABLES.keys() & {name for (name,) in db.sql("SHOW TABLES").fetchall()}
        return {name: db.sql(whole.format(name)).fetchall() for name in names}


def _files(folder: Path) -> Counter[str]:
    """Without the digests that caches are named by. Dagster's history only grows."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return Counter(
        re.sub(r"[0-9a-f]{16,}", "*", str(path))
        for path in paths
        if path.parts[:2] != (".earspan", "dagster")
    )
