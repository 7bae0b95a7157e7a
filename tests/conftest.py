import os
import shutil
import sys

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from earspan.cli.main import main
from earspan.scaffold import ensure_demo
from tests.built_once import built_once
from tests.support import simulated_project, unavailable

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def built_service(tmp_path_factory, worker_id):
    """A small simulated service. Tests only read it."""
    return built_once(tmp_path_factory, worker_id, "service", simulated_project)


@pytest.fixture(scope="session")
def demo(tmp_path_factory, worker_id):
    """For slow tests, which only read it."""
    return built_once(tmp_path_factory, worker_id, "demo", lambda own: ensure_demo(own).root)


@pytest.fixture
def service(built_service, tmp_path):
    """A copy to change."""
    return shutil.copytree(built_service, tmp_path / "service")


@pytest.fixture
def cli(monkeypatch, capfd):
    """The command, in this process: returns its exit status, output and errors."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["earspan", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code or 0, *capfd.readouterr()

    return call


@pytest.fixture
def page():
    chromium = os.environ.get("EARSPAN_CHROMIUM") or shutil.which("chromium")
    if not chromium:
        unavailable("no chromium on PATH; install it, or set EARSPAN_CHROMIUM")
    with sync_playwright() as playwright:
        # Every name but loopback fails to resolve, so that the browser contacts nothing else.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=chromium, args=[rules])
        page = browser.new_page(viewport={"width": 1600, "height": 900})
        page.set_default_timeout(60_000)
        yield page
