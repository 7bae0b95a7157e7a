"""The real Dagster UI in a real browser. Screenshots go to `screenshots/`."""

import socket
import subprocess
import sys
import time

import dagster as dg
import pytest
from playwright.sync_api import expect

from earspan.orchestration.instance import open_instance
from earspan.project import Project
from tests.support import CHECKOUT, rows, simulated_project, value

MINUTES = 60_000

pytestmark = pytest.mark.slow


@pytest.fixture
def served(tmp_path):
    """A project that has never run, and the address of its UI."""
    folder = simulated_project(tmp_path, years=1)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "earspan", "ui", folder, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert f"http://127.0.0.1:{port}" in server.stdout.readline()
            yield folder, f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
    assert server.returncode == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def screenshot(page, name):
    page.wait_for_timeout(2500)  # the graph animates
    page.screenshot(path=CHECKOUT / "screenshots" / f"{name}.png")


def wait_until(condition):
    deadline = time.monotonic() + 360
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_a_backfill_a_run_and_a_refit_from_the_browser(page, served):
    folder, url = served

    # Two separate ranges through every asset: Dagster makes several runs of it.
    page.goto(f"{url}/asset-groups")
    page.get_by_role("button", name="Materialize all").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_placeholder("ex:").fill("[2023-02-01...2023-04-01], 2023-09-01")
    dialog.get_by_placeholder("ex:").press("Enter")
    expect(dialog).to_contain_text("4 partitions")
    screenshot(page, "backfill")
    dialog.get_by_role("button", name="Launch").click()

    # The first warehouse that anyone can see holds the whole backfill.
    wait_until((folder / "warehouse.duckdb").exists)
    months = "SELECT DISTINCT month(month) FROM user_month_diversity ORDER BY 1"
    assert rows(folder, months) == [(2,), (3,), (4,), (9,)]
    assert value(folder, "SELECT count(*) FROM channel_gap") == 2

    # One asset, in one plain run.
    with (folder / "input/items.csv").open("a") as items:
        items.write("late,A late arrival,Nobody\n")
    page.goto(f"{url}/assets/items")
    page.get_by_role("button", name="Materialize").first.click()
    wait_until(lambda: rows(folder, "FROM items WHERE item_id = 'late'"))

    trained_at = "SELECT built_at FROM table_status WHERE table_name = 'item_embeddings'"
    before = value(folder, trained_at)
    page.goto(f"{url}/locations/earspan/jobs/refit")
    page.get_by_role("button", name="Materialize all").click()
    dialog.get_by_role("button", name="All", exact=True).click()
    screenshot(page, "job")
    dialog.get_by_role("button", name="Launch").click()
    wait_until(lambda: value(folder, trained_at) > before)

    # The manual's way to run everything is one run.
    page.goto(f"{url}/locations/earspan/jobs/everything")
    page.get_by_role("button", name="Materialize all").click()
    dialog.get_by_role("button", name="All", exact=True).click()
    dialog.get_by_role("button", name="Launch").click()
    wait_until(lambda: len(rows(folder, months)) == 12)
    assert value(folder, "SELECT bool_and(is_current) FROM table_status")
    with open_instance(Project.open(folder)) as instance:
        assert instance.get_runs_count(dg.RunsFilter(job_name="everything")) == 1
    page.goto(f"{url}/asset-groups")
    screenshot(page, "graph")

    page.goto(f"{url}/assets/user_diversity")
    for text in ("One row per user", "herfindahl_calibrated", "median gs_score", "Row count"):
        expect(page.get_by_text(text).first).to_be_visible(timeout=MINUTES)
    screenshot(page, "asset")
    page.goto(f"{url}/assets/user_diversity?view=checks")
    expect(page.get_by_text("conservation").first).to_be_visible(timeout=MINUTES)
    screenshot(page, "checks")
