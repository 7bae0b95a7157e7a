"""Other sites' pages, other users of the machine, and Dagster's telemetry get nothing."""

import os
import pty
import stat
import subprocess

import pytest
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from earspan.orchestration.guard import refusal
from earspan.orchestration.instance import dagster_home, open_instance
from earspan.project import Project
from tests.orchestration.serving import ask, command_for, serving
from tests.support import build, project_from

EVENTS = "user_id,item_id\nu,a\x1b[31m\n"
PROXIED = {"host": "earspan.example.org", "x-forwarded-proto": "https"}


@pytest.mark.parametrize(
    ("target", "headers", "is_served"),
    [
        ("/graphql", {"origin": "http://127.0.0.1:3000", "sec-fetch-site": "same-origin"}, True),
        ("/graphql", {"host": "localhost:8000", "origin": "http://localhost:8000"}, True),
        ("/graphql?query={version}", {}, True),
        ("/runs", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, True),
        ("/graphql", PROXIED | {"origin": "https://earspan.example.org"}, True),
        ("/graphql?query=m%75tation{a}", {}, False),
        ("/graphql?query=mutation{a}", PROXIED, False),
        ("/graphql", {"origin": "http://127.0.0.1:8000"}, False),
        ("/graphql", {"origin": "null"}, False),
        ("/graphql", PROXIED | {"origin": "https://other.example"}, False),
        ("/runs", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe"}, False),
        ("/runs", {"host": "other.example"}, False),
        ("/runs", PROXIED | {"host": "other.example:3000"}, False),
        (
            "/graphql",
            PROXIED | {"host": "other.example:8000", "origin": "http://other.example:8000"},
            False,
        ),
    ],
)
def test_which_requests_are_served(target, headers, is_served):
    path, _, query = target.partition("?")
    sent = [(k.encode(), v.encode()) for k, v in ({"host": "127.0.0.1:3000"} | headers).items()]
    scope = {
        "headers": sent,
        "path": path,
        "query_string": query.encode(),
        "server": ("127.0.0.1", 3000),
    }
    assert (refusal(scope) is None) == is_served


@pytest.mark.slow
def test_the_ui_is_guarded_whatever_its_path_and_its_dagster_yaml(tmp_path):
    folder = project_from(tmp_path / "music [2024]", events=EVENTS)
    home = dagster_home(Project.open(folder))
    (home / "dagster.yaml").write_text("")
    with serving(folder) as port, requests.Session() as session:
        session.trust_env, url = False, f"http://127.0.0.1:{port}/graphql"
        info = " ".join(ask(port, "{ instance { info } }")["info"].split())
        assert str(home) in info
        assert "telemetry: enabled: false" in info
        assert session.get(url, params={"query": "mutation{shutdown}"}).status_code == 403
        assert session.get(url, headers={"Host": "other.example"}).status_code == 403
        socket = {"uri": url.replace("http", "ws"), "subprotocols": ["graphql-ws"], "proxy": None}
        with connect(**socket, origin=f"http://127.0.0.1:{port}") as own:
            assert own.subprotocol == "graphql-ws"
        with pytest.raises(InvalidStatus, match="403"), connect(**socket, origin="null"):
            pass


@pytest.mark.parametrize("config", [None, "", "telemetry: {}\n"])
def test_telemetry_is_off_unless_it_is_asked_for(tmp_path, config):
    project = Project.open(project_from(tmp_path / "music [2024]", events=EVENTS))
    if config is not None:
        (dagster_home(project) / "dagster.yaml").write_text(config)
    with open_instance(project) as instance:
        assert not instance.telemetry_enabled


def test_new_files_are_no_more_open_than_the_settings(tmp_path, cli):
    folder = project_from(tmp_path / "p", events=EVENTS)
    (folder / "earspan.toml").chmod(0o600)
    build(folder, up_to=["interactions"])
    assert cli("exclude", folder, "--user", "v")[0] == 0
    assert cli("sql", folder, "FROM interactions", "-o", folder / "plays.csv")[0] == 0
    for name in ("earspan.toml", "warehouse.duckdb", ".earspan", "report/index.html", "plays.csv"):
        assert not stat.S_IMODE((folder / name).stat().st_mode) & 0o077, name


def test_csv_sends_no_escape_code_to_a_terminal(tmp_path):
    build(folder := project_from(tmp_path, events=EVENTS), up_to=["interactions"])
    ours, theirs = pty.openpty()
    command = command_for("sql", folder, "SELECT item_id FROM interactions", "--format", "csv")
    subprocess.run(command, stdout=theirs, check=True)
    assert os.read(ours, 1000).split() == [b"item_id", rb"a\x1b[31m"]
