"""`earspan ui`: Dagster's web server and daemon, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from earspan.errors import EarspanError
from earspan.orchestration import together
from earspan.orchestration.code_versions import uses_file
from earspan.orchestration.day_range import days_file, refresh_days
from earspan.orchestration.instance import dagster_home, instance_at, open_instance
from earspan.orchestration.liveness import end_killed_runs
from earspan.orchestration.shared_history import OWN_LOCATION, SharedHistory
from earspan.project import PROJECT_VARIABLE, SETTINGS_FILE, Progress, Project
from earspan.sql.format_version import refuse_newer

HOST = "127.0.0.1"
SECONDS_TO_STOP = 20
SECONDS_BETWEEN_EXCHANGES = 5
RELOAD = "mutation { reloadRepositoryLocation(repositoryLocationName: %s) { __typename } }"


class Server:
    """`projects` are by the name of their code location."""

    def __init__(self, projects: Mapping[str, Project], home: Path, port: int) -> None:
        self._projects, self.url = projects, f"http://{HOST}:{port}"
        self.is_up = False
        self._loaded = {name: _definition_inputs(project) for name, project in projects.items()}
        self._log = home / "ui.log"
        workspace, variables = _workspace(projects)
        (home / "workspace.yaml").write_text(json.dumps(workspace), encoding="utf-8")
        command = [sys.executable, "-m", "dagster", "dev", "-w", "workspace.yaml"]
        self._log.write_bytes(b"")
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                [*command, "--host", HOST, "--port", str(port)],
                cwd=home,
                env=os.environ | {"DAGSTER_HOME": str(home)} | variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # its own process group, so that all of it can be ended
            )

    def tend(self) -> None:
        """Notice that it came up or died, and reload definitions that may have changed."""
        if self._process.poll() is not None:
            raise EarspanError(f"The UI stopped. See {self._log}.")
        if not self.is_up:
            self.is_up = self._ask("{ version }")
            return
        for name, project in self._projects.items():
            inputs = _definition_inputs(project)
            if inputs != self._loaded[name] and self._ask(RELOAD % json.dumps(name)):
                self._loaded[name] = inputs

    def stop(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SECONDS_TO_STOP)
        if sys.platform != "win32":
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _ask(self, query: str) -> bool:
        body = json.dumps({"query": query}).encode()
        request = Request(f"{self.url}/graphql", body, {"Content-Type": "application/json"})
        try:
            build_opener(ProxyHandler({})).open(request, timeout=120).close()
        except OSError:
            return False
        return True


def serve(
    projects: Sequence[Project], port: int, progress: Progress, on_up: Callable[[str], None]
) -> None:
    """One UI for all of them, until interrupted. `on_up` is told its address."""
    for ending in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, ending):
            signal.signal(getattr(signal, ending), signal.default_int_handler)
    _require_free(port)
    named = together.named(projects)
    with suppress(KeyboardInterrupt), ExitStack() as running:
        for project in named.values():
            _prepare(project, progress)
        if len(named) == 1:
            named, home, histories = {OWN_LOCATION: projects[0]}, dagster_home(projects[0]), []
        else:
            home = together.common_home(named)
            common = running.enter_context(instance_at(home))
            histories = [
                SharedHistory(name, project, running.enter_context(open_instance(project)), common)
                for name, project in named.items()
            ]
        for history in histories:
            history.exchange(progress)
            running.callback(history.exchange, _quiet)
        progress("starting Dagster")
        server = Server(named, home, port)
        running.callback(server.stop)
        while not server.is_up:
            time.sleep(1)
            server.tend()
        on_up(server.url)
        while True:
            for _ in range(SECONDS_BETWEEN_EXCHANGES):
                time.sleep(1)
                server.tend()
            for history in histories:
                history.exchange(_quiet)


def _prepare(project: Project, progress: Progress) -> None:
    with project.locked(progress):
        refuse_newer(project)
        with open_instance(project) as instance:
            end_killed_runs(project, instance)
    with suppress(EarspanError):  # the UI opens anyway, and a run shows what is wrong
        refresh_days(Project.open(project.root), progress)


def _workspace(projects: Mapping[str, Project]) -> tuple[object, dict[str, str]]:
    """And the environment variables that tell its code where the projects are."""
    roots = {name: str(project.root) for name, project in projects.items()}
    if len(roots) == 1:
        modules = [{"module_name": "earspan.orchestration.location", "location_name": OWN_LOCATION}]
        variables = {PROJECT_VARIABLE: roots[OWN_LOCATION]}
    else:
        modules = [
            {
                "module_name": together.__name__,
                "attribute": together.ATTRIBUTE + name,
                "location_name": name,
            }
            for name in roots
        ]
        variables = {together.PROJECTS_VARIABLE: json.dumps(roots)}
    return {"load_from": [{"python_module": module} for module in modules]}, variables


def _definition_inputs(project: Project) -> list[int]:
    files = (days_file(project), uses_file(project), project.root / SETTINGS_FILE)
    return [file.stat().st_mtime_ns for file in files if file.exists()]


def _quiet(message: str) -> None:
    pass


def _require_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError):
        raise EarspanError(f"Port {port} is not free. Choose another with --port.") from None
