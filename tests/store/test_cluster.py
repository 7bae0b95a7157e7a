"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from earspan import EarspanError
from earspan.project import Project
from earspan.settings import Settings
from earspan.sources.staging import Staging
from earspan.store import cluster, listening, numbering, workers
from tests.support import CHECKOUT, build, change_setting, contents, project_from, rows, write_files

LOOPBACK = ("--host", "127.0.0.1")  # without it, Dask looks for a route to an outside address
NO_DASHBOARD = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def worker(self):
        return self._start("worker", self.address, "--nthreads", "1", "--no-nanny")

    def _start(self, kind, *options):
        command = ["-m", f"distributed.cli.dask_{kind}", *LOOPBACK, *NO_DASHBOARD, *options]
        variables = {"PYTHONPATH": str(CHECKOUT), "DASK_TEMPORARY_DIRECTORY": str(self._folder)}
        process = subprocess.Popen([sys.executable, *command], env=os.environ | variables)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def dask(tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path, stack)


def use_cluster(folder, address):
    change_setting(folder, 'cluster = ""', f'cluster = "{address}"')


def start_over(folder):
    shutil.rmtree(folder / ".earspan")
    (folder / "warehouse.duckdb").unlink()


@pytest.mark.slow
def test_tables_equal_the_local_runs_also_when_a_worker_is_killed(service, dask, monkeypatch):
    started = [dask.worker(), dask.worker()]
    monkeypatch.setattr(listening, "EVENTS_PER_SHARD", 2500)
    start_over(service)
    build(service)
    local = contents(service)

    def kill_midway(message):
        if message.startswith("adjusting for size: shard 1 of") and started[0].poll() is None:
            assert int(message.split()[-1]) > 5
            started[0].kill()

    use_cluster(service, dask.address)
    monkeypatch.setattr(workers, "on_threads", None)  # so nothing can be done here instead
    monkeypatch.setattr("tests.support.quiet", kill_midway)
    start_over(service)
    build(service)
    assert [worker.poll() is None for worker in started] == [False, True]
    assert contents(service) == local
    assert not [*service.glob(".earspan/derived/run-*")]


@pytest.mark.slow
@pytest.mark.parametrize("seen", [True, False])
def test_workers_number_the_events_if_they_see_the_staged_files(dask, tmp_path, monkeypatch, seen):
    dask.worker()
    header, late = "user_id,item_id,played_at\n", "zoe,c,2024-02-01T04:00Z\n"
    overlap = "".join(f"bo,a,2024-01-31T2{hour}:10Z\n" for hour in range(4))
    events = f"{header}bot,a,2024-03-01T10:00Z\nbo,b,\nbo,b,2024-03-01T04:59Z\n{overlap}"
    settings = "timezone=America/New_York", 'exclude.users=["bot"]', f"cluster={dask.address}"
    folder = project_from(tmp_path / "project", *settings, events=events)
    if seen:
        monkeypatch.setattr(numbering, "here", None)
    else:
        elsewhere = Staging(Project(tmp_path, Settings()), print)
        elsewhere._all = Staging(Project.open(folder), print).parts(["events"])
        monkeypatch.setattr(Staging, "portable", lambda _: elsewhere)
    build(folder, up_to=["interactions"])
    write_files(folder / "input", events_2=f"{header}{overlap}{late}ann,a,2024-02-10T10:00Z\n")
    build(folder, up_to=["interactions"])
    stored = "SELECT user_id, item_id, played_on::TEXT FROM interactions ORDER BY ALL"
    assert rows(folder, stored) == [
        ("ann", "a", "2024-02-10"),
        *[("bo", "a", "2024-01-31")] * 4,
        ("bo", "b", "2024-02-29"),
        ("bo", "b", None),
        ("zoe", "c", "2024-01-31"),
    ]


@pytest.mark.slow
def test_a_cluster_that_cannot_do_the_work_says_why(dask, tmp_path, monkeypatch):
    def names():
        tasks = [(os.path.basename, f"shards/shard{number}") for number in range(20)]
        return workers.Workers(1, dask.address, tmp_path).map(tasks)

    with monkeypatch.context() as patch:
        patch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0.2)
        with pytest.raises(EarspanError, match="has no workers"):
            next(names())
    dask.worker()
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "code_fingerprint", lambda: "older")
        with pytest.raises(EarspanError, match="another version"):
            next(names())
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path)  # to the worker, the same path is another folder
        (unseen := Path("derived/run")).mkdir(parents=True)
        with pytest.raises(EarspanError, match="cannot see derived"):
            next(cluster.map_tasks(dask.address, [(str, 1)], unseen))
    results = names()
    assert next(results) == "shard0"
    dask.scheduler.kill()
    with pytest.raises(EarspanError, match="was lost"):
        list(results)


@pytest.mark.slow
def test_an_unreachable_cluster_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 1)
    folder = project_from(tmp_path, events="user_id,item_id\nu,a\n")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        use_cluster(folder, address := f"tcp://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(EarspanError, match=f"No Dask scheduler answers at {address}"):
            build(folder, up_to=["exposure"])


def test_a_missing_extra_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(EarspanError, match=r"earspan\[dask\]"):
        next(cluster.map_tasks("tcp://127.0.0.1:1", [(str, 1)], tmp_path))
