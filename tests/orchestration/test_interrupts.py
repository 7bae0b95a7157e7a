"""Ctrl-C where a library would hide it."""

import os
import signal
import threading
from contextlib import suppress

import duckdb
import pytest

from tests.support import project_from


def in_a_query(*_):
    db = duckdb.connect()
    db.execute("SET threads = 1")  # it would wait for another thread to finish this one long task
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    db.execute("SELECT sum(hash(range)) FROM range(10_000_000_000)").fetchall()


def in_a_callback(*_):
    """DuckDB makes an error of its own from the text of the exception."""

    def interrupted():
        signal.raise_signal(signal.SIGINT)
        return 1

    db = duckdb.connect(config={"threads": 1})
    db.create_function("interrupted", interrupted, [], "INTEGER", side_effects=True)
    db.execute("SELECT interrupted()").fetchall()


def swallowed(*_):
    with suppress(BaseException):
        signal.raise_signal(signal.SIGINT)


@pytest.fixture(autouse=True)
def usual_handler():
    """A process that was started in the background ignores the signal."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("where", "interrupt"),
    [
        ("orchestration.launch.make_ready", in_a_query),
        ("orchestration.launch.make_ready", in_a_callback),
        ("assets.core.runner.expose", in_a_query),
        ("assets.core.runner.expose", in_a_callback),
        ("assets.core.runner.give_back_freed_memory", swallowed),
    ],
)
def test_a_run_stops_in_words_before_a_step_and_inside_one(
    tmp_path, cli, monkeypatch, where, interrupt
):
    monkeypatch.setattr(f"earspan.{where}", interrupt)
    status, _, errors = cli("run", project_from(tmp_path, events="user_id,item_id\nu,a\n"))
    assert status == 130
    assert "Stopped. The warehouse is whole" in errors
