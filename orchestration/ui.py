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
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

import yaml

from earspan.errors import EarspanError
from earspan.orchestration import refreshing, several_projects
from earspan.orchestration.event_log import HISTORY_VARIABLE, config_of
from earspan.orchestration.instance import UI_LOG, dagster_home, instance_at, open_instance
from earspan.orchestration.liveness import end_killed_runs, has_killed_runs
from earspan.orchestration.partitions import days_file, refresh_partitions
from earspan.orchestration.several_projects import Workspace
from earspan.project import PROJECT_VARIABLE, SETTINGS_FILE, Progress, Project
from earspan.store.format_version import refuse_newer

HOST = "127.0.0.1"
SECONDS_TO_STOP = 20
OWN_LOCATION = "earspan"
ASSET_GRAPH = "/asset-groups"
WORKSPACE_FILE = "earspan-workspace.yaml"
OWN_MODULE = {"module_name": "earspan.orchestration.location", "location_name": OWN_LOCATION}
RELOAD = "mutation { reloadRepositoryLocation(repositoryLocationName: %s) { __typename } }"


class Server:
    """`projects` are by the name of their code location."""

    def __init__(
        self, projects: Mapping[str, Project], workspace: Workspace, home: Path, port: int
    ) -> None:
        self.projects, self.url = projects, f"http://{HOST}:{port}"
        self.is_up = False
        self._loaded = {name: _definition_inputs(project) for name, project in projects.items()}
        self._home, self._log = home, home / UI_LOG
        modules, variables = workspace
        locations = {"load_from": [{"python_module": module} for module in modules]}
        (home / WORKSPACE_FILE).write_text(json.dumps(locations), encoding="utf-8")
        command = [sys.executable, "-m", "dagster", "dev", "-w", WORKSPACE_FILE]
        # Dagster reads its settings from a folder of their own, where they are complete.
        self._settings = TemporaryDirectory(prefix="earspan-ui-")
        config = yaml.safe_dump(config_of(home))
        Path(self._settings.name, "dagster.yaml").write_text(config, encoding="utf-8")
        variables = variables | {"DAGSTER_HOME": self._settings.name, HISTORY_VARIABLE: str(home)}
        self._log.write_bytes(b"")
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                [*command, "--host", HOST, "--port", str(port)],
                cwd=home,
                env=os.environ | variables | {"DAGSTER_DISABLE_TELEMETRY": "1"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # its own process group, so that all of it can be ended
            )

    def tend(self, progress: Progress) -> None:
        """Notice that it came up or died, end killed runs, and reload changed definitions."""
        if self._process.poll() is not None:
            raise EarspanError(f"The UI stopped. See {self._log}.")
        if not self.is_up:
            self.is_up = self._ask("{ version }")
            return
        for name, project in self.projects.items():
            if has_killed_runs(project):
                with instance_at(self._home) as instance:
                    end_killed_runs(project, instance)
            inputs = _definition_inputs(project)
            if inputs == self._loaded[name]:
                continue
            try:
                refreshing.schedule(Project.open(project.root), "job", "trial")
            except EarspanError as error:
                progress(f"{error} Until it is put right, runs of {project.root.name} fail.")
                self._loaded[name] = inputs
            else:
                if self._ask(RELOAD % json.dumps(name)):
                    self._loaded[name] = inputs

    def stop(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SECONDS_TO_STOP)
        if sys.platform != "win32":
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._settings.cleanup()

    def _ask(self, query: str) -> bool:
        body = json.dumps({"query": query}).encode()
        request = Request(f"{self.url}/graphql", body, {"Content-Type": "application/json"})
        try:
            build_opener(ProxyHandler({})).open(request, timeout=120).close()
        except OSError:
            return False
        return True


def serve(
    projects: Sequence[Project],
    first_port: int,
    progress: Progress,
    on_up: Callable[[Server], None],
    common_home: Path | None = None,
) -> None:
    """Until interrupted: a UI for each, on consecutive ports, or one for all in `common_home`."""
    for ending in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, ending):
            signal.signal(getattr(signal, ending), signal.default_int_handler)
    groups = [projects] if common_home else [[project] for project in projects]
    with suppress(KeyboardInterrupt), ExitStack() as running:
        servers: list[Server] = []
        for port, group in enumerate(groups, first_port):
            _require_free(port)
            for project in group:
                _prepare(project, progress)
            if common_home:
                named = several_projects.named(group)
                home = running.enter_context(
                    several_projects.own_home(common_home.resolve(), group)
                )
                workspace = several_projects.workspace(named)
            else:
                named, home = {OWN_LOCATION: group[0]}, dagster_home(group[0])
                workspace = [OWN_MODULE], {PROJECT_VARIABLE: str(group[0].root)}
            progress("starting Dagster")
            servers.append(Server(named, workspace, home, port))
            running.callback(servers[-1].stop)
        while True:
            for server in servers:
                was_up = server.is_up
                server.tend(progress)
                if server.is_up and not was_up:
                    on_up(server)
            time.sleep(1)


def _prepare(project: Project, progress: Progress) -> None:
    with project.locked(progress):
        refuse_newer(project)
        with open_instance(project) as instance:
            end_killed_runs(project, instance)
    refresh_partitions(Project.open(project.root), progress)


def _definition_inputs(project: Project) -> list[int]:
    files = (days_file(project), project.root / SETTINGS_FILE)
    return [file.stat().st_mtime_ns for file in files if file.exists()]


def _require_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError):
        raise EarspanError(f"Port {port} is not free. Choose another with --port.") from None
