"""`earspan ui` in a process of its own, asked as its pages ask it."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import requests

LAUNCH = """mutation ($selector: JobOrPipelineSelector!) {
    launchRun(executionParams: {selector: $selector}) {
        __typename ... on LaunchRunSuccess { run { id } } ... on PythonError { message }
    }
}"""
STATUS = "query ($id: ID!) { runOrError(runId: $id) { ... on Run { status } } }"


def command_for(*arguments):
    return [sys.executable, "-m", "earspan", *map(str, arguments)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def serving(*arguments, under=(), **options):
    """Gives its port. `under` is a command that starts it."""
    port = free_port()
    command = [*under, *command_for("ui", *arguments, "--port", port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            assert f"http://127.0.0.1:{port}" in process.stdout.readline()
            yield port
        finally:
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
            for pid in children.read_text().split() if under else [process.pid]:
                os.kill(int(pid), signal.SIGTERM)
    assert process.returncode == 0


def ask(port, query, **variables):
    with requests.Session() as session:
        session.trust_env = False
        body = {"query": query, "variables": variables}
        answer = session.post(f"http://127.0.0.1:{port}/graphql", json=body, timeout=120).json()
    assert "errors" not in answer, answer
    (only,) = answer["data"].values()
    return only


def launch(port, location, asset):
    """Build one asset, and return the id of the run once it has succeeded."""
    selector = {
        "repositoryLocationName": location,
        "repositoryName": "__repository__",
        "jobName": "__ASSET_JOB",
        "assetSelection": [{"path": asset}],
    }
    launched = ask(port, LAUNCH, selector=selector)
    assert "run" in launched, launched
    run_id, deadline = launched["run"]["id"], time.monotonic() + 360
    while (status := ask(port, STATUS, id=run_id)["status"]) != "SUCCESS":
        assert status != "FAILURE"
        assert time.monotonic() < deadline
        time.sleep(1)
    return run_id
