"""docs/deployment.md, with a real PostgreSQL and nginx that are started on loopback."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import dagster as dg
import pytest
import requests

from earspan.orchestration import several_projects
from earspan.orchestration.erasing import erase_users
from earspan.orchestration.instance import dagster_home, instance_at, open_instance, prepared_home
from earspan.project import Project
from tests.orchestration.serving import ask, free_port, launch, serving
from tests.support import CHECKOUT, project_from, quiet, rows, unavailable

EVENTS = "user_id,item_id,played_at\nu,a,2024-01-05\nu,b,2024-02-05\n"
PASSWORD = "only for this test"
ASSET = """query ($path: [String!]!) { assetNodeOrError(assetKey: {path: $path}) {
    ... on AssetNode { staleStatus assetMaterializations(limit: 1) { runId } }
} }"""


def from_page(language, replacements):
    page = (CHECKOUT / "docs/deployment.md").read_text(encoding="utf-8")
    (block,) = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
    for old, new in replacements.items():
        assert old in block
        block = block.replace(old, str(new))
    return block


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    return found or unavailable(f"no {name} here; install it")


@contextmanager
def listening(command, port, **options):
    with subprocess.Popen(command, **options) as server:
        try:
            while server.poll() is None:
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            assert server.poll() is None
            yield
        finally:
            server.send_signal(signal.SIGINT)


@pytest.fixture
def open_folder():
    """The servers give up root, and then cannot enter pytest's own folders."""
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


@pytest.fixture
def use_postgres(open_folder, monkeypatch):
    """Points a Dagster home at a new database, or at one of the same name."""
    tools = Path(program("initdb", *Path("/usr/lib/postgresql").glob("*/bin"))).resolve().parent
    account = {"cwd": open_folder, "user": "postgres" if os.geteuid() == 0 else None}
    data, secret, port = open_folder / "data", open_folder / "secret", free_port()
    secret.write_text(PASSWORD)
    login = ["--username=earspan", "--auth=scram-sha-256", f"--pwfile={secret}"]
    subprocess.run([tools / "initdb", "--no-sync", *login, data], check=True, **account)
    monkeypatch.setenv("EARSPAN_DB_PASSWORD", PASSWORD)
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    address = ["-h", "127.0.0.1", "-p", str(port)]

    def use(home, name):
        subprocess.run([tools / "createdb", *address, "-U", "earspan", name], check=False)
        with (prepared_home(home) / "dagster.yaml").open("a") as file:
            file.write(from_page("yaml", {"5432": port, "earspan_ui": name}))

    server = [tools / "postgres", "-D", data, "-F", "-k", "", *address]
    with listening(server, port, **account):
        while subprocess.run([tools / "pg_isready", *address], check=False).returncode == 1:
            time.sleep(0.2)
        yield use


@contextmanager
def proxy(folder, ui_port):
    """Gives a client that trusts its certificate, and its address."""
    port, name = free_port(), folder / "earspan"
    certificate = "openssl req -x509 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", f"{name}.key", "-out", f"{name}.crt"]
    subprocess.run([*certificate.split(), *files], check=True)
    hashed = subprocess.check_output(["openssl", "passwd", "-6", PASSWORD], text=True)
    name.with_suffix(".users").write_text(f"analyst:{hashed}")
    here = {"443": f"127.0.0.1:{port}", ":3000;": f":{ui_port};", "/etc/nginx": folder}
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        "daemon off; pid nginx.pid; events {} http { access_log off; "
        + "".join(f"{kind}_temp_path {kind}; " for kind in kinds)
        + f"{from_page('nginx', here)} }}"
    )
    nginx = [program("nginx", "/usr/sbin"), "-e", "stderr", "-p", folder, "-c", "nginx.conf"]
    with listening(nginx, port), requests.Session() as client:
        client.trust_env, client.verify = False, f"{name}.crt"
        yield client, f"https://127.0.0.1:{port}"


def check_login(client, url):
    question = {"url": f"{url}/graphql", "json": {"query": "{ version }"}}
    assert client.get(url).status_code == client.post(**question).status_code == 401
    assert client.post(**question, auth=("analyst", "wrong")).status_code == 401
    client.auth = ("analyst", PASSWORD)
    assert "<html" in client.get(url).text
    client.headers["Host"] = "earspan.example.org"
    assert client.get(question["url"], params={"query": "mutation{a}"}).status_code == 403
    ours, theirs = ({"Origin": f"https://{site}.example.org"} for site in ("earspan", "other"))
    assert client.post(**question, headers=ours).json() == {"data": {"version": dg.__version__}}
    assert client.post(**question, headers=theirs).status_code == 403
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade |= {"Sec-WebSocket-Key": "A" * 22 + "==", "Sec-WebSocket-Protocol": "graphql-ws"}
    with client.get(question["url"], headers=upgrade, stream=True) as answer:
        assert answer.status_code == 101
    assert client.get(question["url"], headers=upgrade | theirs).status_code == 403


@pytest.mark.slow
def test_two_projects_in_one_ui_on_postgres_behind_a_login(
    tmp_path, open_folder, use_postgres, cli
):
    music, talk = (
        Project.open(project_from(tmp_path / name, events=EVENTS)) for name in ("music", "talk")
    )
    use_postgres(dagster_home(music), "music")
    use_postgres(tmp_path / "ui", "ui")
    status, _, errors = cli("run", music.root)
    assert status == 0, errors

    with serving(music.root, talk.root, "--together", tmp_path / "ui") as port:
        with proxy(open_folder, port) as (client, url):
            check_login(client, url)
        by_ui = {name: launch(port, name, [name, "ingest_ledger"]) for name in ("music", "talk")}
        for name, run_id in by_ui.items():
            seen = ask(port, ASSET, path=[name, "ingest_ledger"])
            assert seen == {"staleStatus": "FRESH", "assetMaterializations": [{"runId": run_id}]}

    for project, runs_by_hand in ((music, [True]), (talk, [])):
        assert rows(project.root, "SELECT row_count FROM ingest_ledger") == [(2,)]
        with open_instance(project) as own:
            assert [run.is_success for run in own.get_runs()] == runs_by_hand
    on_sqlite = {file.relative_to(tmp_path).parts[0] for file in tmp_path.rglob("*.db")}
    assert on_sqlite == {"talk"}


def test_an_erasure_reaches_the_history_of_the_common_ui_whose_killed_runs_are_ended(tmp_path):
    project, home = Project.open(project_from(tmp_path / "music", events=EVENTS)), tmp_path / "ui"

    @dg.asset
    def faulty():
        raise KeyError("a-listener")

    def is_held():
        return any(b"a-listener" in file.read_bytes() for file in home.glob("**/*.db*"))

    with instance_at(prepared_home(home)) as common:
        dg.materialize([faulty], instance=common, raise_on_error=False)
        common.add_run(dg.DagsterRun("killed", status=dg.DagsterRunStatus.STARTED))
    with several_projects.own_home(home, [project]):
        assert is_held()
    erase_users(project, ["a-listener"], quiet, unseen=True)
    assert not is_held()
    with instance_at(home) as common:
        assert [(run.job_name, run.is_failure) for run in common.get_runs()] == [("killed", True)]


def test_projects_of_one_name_are_told_apart_in_any_order(tmp_path):
    projects = [Project(tmp_path / place, None) for place in ("b/my music", "a/my music", "c/é")]
    for given in (projects, [*reversed(projects), projects[0]]):
        assert several_projects.named(given) == dict(
            zip(("my_music_2", "my_music", "project"), projects, strict=True)
        )


def test_a_broken_dagster_yaml_is_named(tmp_path, cli):
    folder = project_from(tmp_path, events=EVENTS)
    (dagster_home(Project.open(folder)) / "dagster.yaml").write_text("storage: {postgress: {}}")
    status, _, errors = cli("run", folder)
    assert status == 1
    assert "The run history cannot be opened" in errors
    assert "postgress" in errors
