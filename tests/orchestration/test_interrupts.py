"""Ctrl-C in the middle of a real query."""

import signal

import duckdb
import pytest

from tests.support import project_from


def interrupted_query(*_):
    """DuckDB looks for signals while it works, and the handler raises as that of Ctrl-C does."""
    db = duckdb.connect()
    db.execute("SET threads = 1")  # it would wait for another thread to finish this one long task
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        db.execute("SELECT sum(hash(range)) FROM range(10_000_000_000)").fetchall()
    finally:
        signal.signal(signal.SIGALRM, before)


@pytest.mark.parametrize("where", ["orchestration.launch.make_ready", "assets.core.runner.expose"])
def test_a_run_stops_in_words_before_a_step_and_inside_one(tmp_path, cli, monkeypatch, where):
    monkeypatch.setattr(f"earspan.{where}", interrupted_query)
    status, _, errors = cli("run", project_from(tmp_path, events="user_id,item_id\nu,a\n"))
    assert status == 130
    assert "Stopped. The warehouse is whole" in errors
