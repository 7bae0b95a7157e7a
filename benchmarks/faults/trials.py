"""One kind of fault each. A trial yields how each ended, and raises if one was not survived."""

import random
import re
import shutil
import signal
import time
from collections.abc import Iterator
from pathlib import Path

import duckdb

from benchmarks.faults.child import Child
from benchmarks.faults.ground import Ground, check_that_no_run_is_open
from earspan import connect
from earspan.project import Project

MEGABYTE = 1 << 20
# Publishing is brief and has the most to lose, so a share of the signals is aimed at it.
SHARE_AT_PUBLISHING, SECONDS_OF_PUBLISHING = 0.2, 0.4
SHARE_OF_FIRST_RUNS = 0.25
IN_A_ROW = 4
# A run that continues another is shorter, and a signal after its end would be no trial.
SHARE_OF_TIME_TO_CONTINUE = 0.6
USUAL_EVENTS = 200_000


def signalled(ground: Ground, draw: random.Random, number: int, most: int) -> Iterator[str]:
    """The run that recovers from one signal may get the next."""
    has_run = draw.random() > SHARE_OF_FIRST_RUNS
    with ground.copy(has_run=has_run) as folder:
        for earlier in range(min(most, IN_A_ROW)):
            seconds = ground.processor_seconds * (SHARE_OF_TIME_TO_CONTINUE if earlier else 1)
            run = _run_for_a_while(folder, draw, seconds)
            run.send(number)
            if run.wait() == 0:
                ground.check_recovery(folder, run)
                return
            run.check_that_it_left_nothing()
            assert run.status == (130 if number == signal.SIGINT else -number), run.output
            if number == signal.SIGINT:
                assert not [*folder.glob(".earspan/scratch/*"), *folder.glob(".earspan/running/*")]
                check_that_no_run_is_open(folder)
            yield f"{ground.state_of(folder, has_run=has_run)} warehouse"
        ground.check_recovery(folder)


def _run_for_a_while(folder: Path, draw: random.Random, seconds: float) -> Child:
    unpublished = folder / ".earspan/scratch/new.duckdb"
    run = Child("run", folder)
    if draw.random() > SHARE_AT_PUBLISHING:
        run.let_work(draw.uniform(0.02, seconds))
        return run
    while run.is_running() and unpublished.exists():  # an earlier run's
        time.sleep(0.02)
    while run.is_running() and not unpublished.exists():
        time.sleep(0.005)
    run.let_work(draw.random() * SECONDS_OF_PUBLISHING)
    return run


def file_size_limit(ground: Ground, draw: random.Random) -> Iterator[str]:
    has_run = draw.random() > SHARE_OF_FIRST_RUNS
    with ground.copy(has_run=has_run) as folder:
        run = Child("run", folder, largest_file=int(2 ** draw.uniform(10, 24)))
        run.wait()
        yield _after_no_room(ground, run, folder, has_run)


def full_disk(ground: Ground, draw: random.Random, small_disk: Path) -> Iterator[str]:
    has_run = draw.random() > SHARE_OF_FIRST_RUNS
    with ground.copy(has_run=has_run, inside=small_disk) as folder:
        ballast = folder.with_name("ballast")
        ballast.write_bytes(bytes(shutil.disk_usage(folder).free - int(2 ** draw.uniform(12, 25))))
        run = Child("run", folder)
        run.wait()
        ballast.unlink()
        yield _after_no_room(ground, run, folder, has_run)


def _after_no_room(ground: Ground, run: Child, folder: Path, has_run: bool) -> str:
    run.check_that_it_left_nothing()
    assert run.status == 0 or "Free some space" in run.output, run.output
    state = ground.state_of(folder, has_run=has_run)
    assert run.status or state == "new"
    ground.check_recovery(folder)
    return f"{'stopped with a message' if run.status else 'had room'}, {state} warehouse"


def runs_at_once(ground: Ground, draw: random.Random) -> Iterator[str]:
    """One of them is killed, whether it holds the lock or waits for it."""
    has_run = draw.random() > SHARE_OF_FIRST_RUNS
    options = [(), (), ("--refit",), ("--from", "2023-09-01") if has_run else ()]
    with ground.copy(has_run=has_run) as folder:
        victim, *others = [Child("run", folder, *more) for more in draw.sample(options, 4)]
        killed_at = time.monotonic() + draw.uniform(0, ground.processor_seconds)
        while any([run.is_running() for run in (victim, *others)]):  # noqa: C419 - ask them all
            if time.monotonic() > killed_at:
                victim.send(signal.SIGKILL)
            ground.state_of(folder, has_run=has_run)
            time.sleep(1)
        for run in (victim, *others):
            assert run.status == 0 or run is victim, run.output
            run.check_that_it_left_nothing()
        ground.check_recovery(folder)
    yield "the other three finished"


def little_memory(ground: Ground, limit: str, events: int = 10 * USUAL_EVENTS) -> Iterator[str]:
    """A file arrives that is far too large for `memory_limit`."""
    with ground.copy() as folder:
        settings = folder / "earspan.toml"
        text = re.sub(
            r"(?m)^#? ?memory_limit = .*", f'memory_limit = "{limit}"', settings.read_text()
        )
        settings.write_text(text)
        assert Project.open(folder).settings.memory_limit == limit
        source = f"read_csv('{folder}/input/events-?.csv', all_varchar = true)"
        with duckdb.connect() as db:
            db.execute(f"CREATE TABLE known AS FROM {source}")
            db.execute(
                f"""COPY (SELECT known.* REPLACE (concat(user_id, '-', copy) AS user_id)
                FROM range(1 + {events} // (SELECT count(*) FROM known)) AS copies(copy), known)
                TO '{folder}/input/events-3.csv'"""
            )
        run = Child("run", folder)
        run.check_that_it_left_nothing()
        assert not [*folder.glob(".earspan/scratch/*")]
        check_that_no_run_is_open(folder)
        if run.status:
            assert "memory_limit" in run.output, run.output
            assert ground.state_of(folder) == "old"
            yield f"{limit}: stopped with a message, old warehouse"
            return
        with connect(folder) as db:
            assert db.sql(f"SELECT count(*) > {events} FROM interactions").fetchall() == [(True,)]
        yield f"{limit}: finished, with a peak of {run.peak_bytes / MEGABYTE:,.0f} MB in all"
