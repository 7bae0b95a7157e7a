"""`earspan ui`: Dagster's web server and daemon, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from urllib.request import ProxyHandler, Request, build_opener

from earspan.errors import EarspanError
from earspan.orchestration.code_versions import uses_file
from earspan.orchestration.day_range import days_file, refresh_days
from earspan.orchestration.instance import dagster_home, open_instance
from earspan.orchestration.liveness import end_killed_runs
from earspan.project import PROJECT_VARIABLE, SETTINGS_FILE, Progress, Project

HOST = "127.0.0.1"
SECONDS_TO_STOP = 20
WORKSPACE = {
    "load_from": [
        {
            "python_module": {
                "module_name": "earspan.orchestration.location",
                "location_name": "earspan",
            }
        }
    ]
}
RELOAD = 'mutation { reloadRepositoryLocation(repositoryLocationName: "earspan") { __typename } }'


class Server:
    def __init__(self, project: Project, port: int) -> None:
        self.project, self.url = project, f"http://{HOST}:{port}"
        self.is_up = False
        self._loaded = self._definition_inputs()
        home = dagster_home(project)
        self.log = home / "ui.log"
        (home / "workspace.yaml").write_text(json.dumps(WORKSPACE), encoding="utf-8")
        command = [sys.executable, "-m", "dagster", "dev", "-w", "workspace.yaml"]
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                [*command, "--host", HOST, "--port", str(port)],
                cwd=home,
                env=os.environ | {"DAGSTER_HOME": str(home), PROJECT_VARIABLE: str(project.root)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # its own process group, so that all of it can be ended
            )

    def tend(self) -> None:
        """Notice that it came up or died, and reload it when the definitions may have changed."""
        if self._process.poll() is not None:
            raise EarspanError(f"The UI of {self.project.root} stopped. See {self.log}.")
        if not self.is_up:
            self.is_up = self._ask("{ version }")
        elif (inputs := self._definition_inputs()) != self._loaded and self._ask(RELOAD):
            self._loaded = inputs

    def stop(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SECONDS_TO_STOP)
        if sys.platform != "win32":
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _definition_inputs(self) -> list[int]:
        files = (
            days_file(self.project),
            uses_file(self.project),
            self.project.root / SETTINGS_FILE,
        )
        return [file.stat().st_mtime_ns for file in files if file.exists()]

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
) -> None:
    """One UI per project, on consecutive ports, until interrupted."""
    for ending in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, ending):
            signal.signal(getattr(signal, ending), signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as running:
        servers = []
        for port, project in enumerate(projects, first_port):
            _require_free(port)
            with suppress(EarspanError):  # the UI opens anyway, and a run shows what is wrong
                refresh_days(project, progress)
            with project.locked(progress), open_instance(project) as instance:
                end_killed_runs(project, instance)
            progress("starting Dagster")
            servers.append(Server(project, port))
            running.callback(servers[-1].stop)
        while True:
            for server in servers:
                was_up = server.is_up
                server.tend()
                if server.is_up and not was_up:
                    on_up(server)
            time.sleep(1)


def _require_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError):
        raise EarspanError(f"Port {port} is not free. Choose another with --port.") from None
