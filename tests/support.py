"""Helpers for building small projects and looking at their tables."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest

from earspan import EarspanError, connect
from earspan.assets.core.build import open_build
from earspan.assets.core.runner import run_asset
from earspan.assets.publishing import publish_warehouse
from earspan.assets.registry import ASSETS, TABLES, with_upstream
from earspan.project import Project
from earspan.report.page import publish_page
from earspan.scaffold import init_project
from earspan.settings import Settings
from earspan.settings.file import from_assignments
from earspan.sources.inputs import INPUTS
from earspan.sources.inspection import inspect
from earspan.sources.simulation.files import write_simulation
from earspan.sources.simulation.service import Service
from earspan.sources.staged_views import expose
from earspan.sources.staging import Staging
from earspan.store import publish
from earspan.store.database import new_session
from earspan.store.spans import EVERYTHING
from earspan.store.working import expose_settings, remove_if_published

CHECKOUT = Path(__file__).parents[1]
SMALL_SERVICE = {"users": 30, "years": 2, "playlists": 300, "songs_per_style": 10}
QUICK_TRAINING = "embeddings.epochs=10"


def unavailable(reason):
    (pytest.fail if os.environ.get("EARSPAN_NO_SKIPS") else pytest.skip)(reason)


def shared(path):
    """A clone with no shared folder skips, whatever EARSPAN_NO_SKIPS says."""
    folder = CHECKOUT.parent / "shared"
    if not (folder / path).exists():
        reason = f"../shared/{path} is not here: outside data are kept out of the repository"
        (unavailable if folder.exists() else pytest.skip)(reason)
    return folder / path


def quiet(message):
    pass


def write_files(folder, **files):
    """`events="..."` writes events.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    return folder


def project_from(folder, *settings, **files):
    """A project whose input files are in its `input` folder."""
    return init_project(
        folder, [str(write_files(folder / "input", **files))], settings
    ).project.root


def simulated_project(folder, *settings, **dials):
    write_simulation(folder / "input", Service(**SMALL_SERVICE | dials))
    return project_from(folder, QUICK_TRAINING, *settings)


def change_setting(folder, old, new):
    """Replace text in earspan.toml. A commented-out setting that has it comes into force."""
    file = folder / "earspan.toml"
    text = file.read_text()
    assert old in text
    text = re.sub(rf"(?m)^#(?=\w)(?=.*{re.escape(old)})", "", text)
    file.write_text(text.replace(old, new))


@contextmanager
def opened(folder):
    """A build with every setting, outside any asset."""
    project = Project.open(folder)
    with project.locked(quiet), open_build(project, quiet, TABLES.values()) as context:
        yield context


def build(folder, *, window=EVERYTHING, refit=False, only=None, up_to=None):
    """A run without Dagster's event log, which is most of a small run's time.

    Returns the names of the assets that were rebuilt. `only` names the assets to run; `up_to`
    names tables to build with all that they read.
    """
    rebuilt = []
    if up_to:
        only = {asset.name for asset in with_upstream(*up_to)}
    with opened(folder) as context:
        project, context = context.project, replace(context, window=window, refit=refit)
        only = only or [
            a.name for a in ASSETS if project.settings.rankers.enabled or not a.optional
        ]
        for asset in (asset for asset in ASSETS if asset.name in only):
            outcome = run_asset(asset, context, "test")
            if outcome.failures:
                publish.publish_check_results(project, context.db)
                raise EarspanError("; ".join(f"{r.rule}: {r.message}" for r in outcome.failures))
            rebuilt += [asset.name] if outcome.rebuilt else []
        publish_warehouse(context)
        publish_page(project, context.db)
    remove_if_published(project)
    return rebuilt


def rows(folder, query):
    with connect(folder) as db:
        return db.sql(query).fetchall()


def staged(paths, query, *settings):
    """A query on the staged views of some files, such as `staged_events`, with no run."""
    with TemporaryDirectory() as folder:
        project = init_project(Path(folder), [*map(str, paths)], settings).project
        with new_session(project.settings.timezone) as db:
            expose_settings(db, project.settings)
            expose(db, Staging(project, quiet), INPUTS)
            return db.sql(query).fetchall()


def inspected(*paths, settings=()):
    """What `earspan inspect --json` prints."""
    return inspect([*map(str, paths)], from_assignments(Settings, settings), quiet)


def value(folder, query):
    ((only,),) = rows(folder, query)
    return only


def frame(folder, query) -> pd.DataFrame:
    with connect(folder) as db:
        return db.sql(query).df()


def contents(folder):
    """Every built table's rows, for comparing two warehouses exactly."""
    whole = "SELECT md5(string_agg(t::VARCHAR, '' ORDER BY t::VARCHAR)) FROM {} AS t"
    with connect(folder) as db:
        names = TABLES.keys() & {name for (name,) in db.sql("SHOW TABLES").fetchall()}
        return {name: db.sql(whole.format(name)).fetchall() for name in names}


def earspan(*arguments, **options):
    """The command, in a process of its own."""
    command = [sys.executable, "-m", "earspan", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
