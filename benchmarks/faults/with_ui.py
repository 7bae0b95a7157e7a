"""Trials with the real UI: its daemon, its backfills and its sensor."""

import json
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.faults.child import SECONDS_TO_FINISH, Child
from benchmarks.faults.ground import Ground, check_that_no_run_is_open
from earspan import connect
from earspan.assets.location import WAREHOUSE
from earspan.assets.registry import OPTIONAL_TABLES, TABLES

BACKFILL = """mutation($what: LaunchBackfillParams!) {
    launchPartitionBackfill(backfillParams: $what) { __typename } }"""
BACKFILLS = "{ partitionBackfillsOrError { ... on PartitionBackfills { results { status } } } }"
# A backfill of some months is a state of its own, but each is the work of whole runs.
IS_WHOLE = """
    SELECT (SELECT events FROM dataset) = (SELECT count(*) FROM interactions)
        AND (SELECT sum(plays) FROM user_month_diversity) = (SELECT sum(plays) FROM interactions)"""

Ask = Callable[..., Any]


def backfills_at_once(ground: Ground) -> Iterator[str]:
    assets = [{"path": [name]} for name in (*TABLES, WAREHOUSE) if name not in OPTIONAL_TABLES]
    with ground.copy() as folder:
        with _ui(folder) as ask:
            for months in ((2, 9, 10), (11, 12)):
                keys = [f"2023-{month:02}-01" for month in months]
                launched = ask(BACKFILL, what={"assetSelection": assets, "partitionNames": keys})
                assert launched == {"__typename": "LaunchBackfillSuccess"}, launched
            _until(lambda: any(folder.glob(".earspan/running/*")), folder)
            run = Child("run", folder)

            def statuses() -> set[str]:
                return {backfill["status"] for backfill in ask(BACKFILLS)["results"]}

            _until(lambda: not run.is_running() and "REQUESTED" not in statuses(), folder)
            assert (run.status, statuses()) == (0, {"COMPLETED_SUCCESS"}), run.output
        check_that_no_run_is_open(folder)
        assert Child("run", folder, "--refit").wait() == 0
        ground.check_recovery(folder)
    yield "all finished"


def ui_stopped_midway(ground: Ground) -> Iterator[str]:
    """The sensor starts a run, the UI is stopped under it, and the next UI finishes the work."""
    with ground.copy() as folder:
        file = folder / "earspan.toml"
        text = file.read_text().replace('#by = "hand"', 'by = "sensor"')
        file.write_text(text.replace("#quiet_seconds = 60", "quiet_seconds = 1"))
        with _ui(folder):
            _until(lambda: any(folder.glob(".earspan/running/*")), folder)
        ground.state_of(folder)
        with _ui(folder):
            _until((folder / ".earspan/up_to_date").exists, folder)
            assert ground.state_of(folder) == "new"
            time.sleep(5)  # for the run to be marked a success
        ground.check_recovery(folder)
    yield "the sensor's next run finished"


@contextmanager
def _ui(folder: Path) -> Iterator[Ask]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def ask(query: str, **variables: object) -> Any:
        body = json.dumps({"query": query, "variables": variables}).encode()
        url, kind = f"http://127.0.0.1:{port}/graphql", {"Content-Type": "application/json"}
        with build_opener(ProxyHandler({})).open(Request(url, body, kind)) as response:
            (answer,) = json.load(response)["data"].values()
        return answer

    ui = Child("ui", folder, "--port", port)
    try:
        _until(lambda: not ui.is_running() or f":{port}" in ui.output, folder)
        assert ui.is_running(), ui.output
        yield ask
    finally:
        ui.send(signal.SIGINT)
        ui.wait()
    assert ui.status == 0, ui.output


def _until(condition: Callable[[], bool], folder: Path) -> None:
    deadline = time.monotonic() + SECONDS_TO_FINISH
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        with connect(folder) as db:
            assert db.sql(IS_WHOLE).fetchall() == [(True,)], "A reader saw a mixture."
        time.sleep(1)
