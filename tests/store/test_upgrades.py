"""Projects of released versions, of later ones, and in another place."""

import re
import shutil
import tarfile
from pathlib import Path

import duckdb
import pytest

from earspan import EarspanError, connect
from earspan.assets.core.runner import run_asset
from earspan.assets.registry import ASSETS
from earspan.orchestration.instance import open_instance
from earspan.project import Project
from earspan.settings import FORMAT_VERSION
from earspan.store.format_version import DATABASE_FORMAT
from tests.orchestration.serving import free_port
from tests.store.searching import decoded
from tests.support import (
    CHECKOUT,
    build,
    change_setting,
    contents,
    opened,
    project_from,
    rows,
    value,
)

STORED = sorted(Path(__file__).with_name("stored").glob("*.tar.xz"))
every_release = pytest.mark.parametrize(
    "stored", STORED, ids=lambda file: file.name.removesuffix(".tar.xz"), indirect=True
)
LOADED = "SELECT count(*), sum(plays) FROM interactions"


@pytest.fixture
def stored(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "project", filter="data")
    return tmp_path / "project"


def files_of(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.suffix != ".lock")
    return {file: file.read_bytes() for file in files}


def test_every_release_in_the_changelog_has_a_stored_project():
    changelog = (CHECKOUT / "CHANGELOG.md").read_text(encoding="utf-8")
    releases = set(re.findall(r"^## (\d+\.\d+\.\d+)", changelog, re.MULTILINE))
    assert "0.1.0" in releases
    assert releases <= {file.name.removesuffix(".tar.xz") for file in STORED}


@every_release
def test_a_stored_project_opens_as_it_is_and_names_no_machine(stored, cli):
    assert Project.open(stored).settings.simulated
    events = len((stored / "input/events.csv").read_text().splitlines()) - 1
    assert rows(stored, "SELECT note, count(*) FROM my_notes, interactions GROUP BY ALL") == [
        ("mine", events)
    ]
    assert cli("sql", stored, "FROM user_diversity")[0] == 0
    path = re.compile(rb"/(?:tmp|home|root|work|usr|opt|Users|var)/\w")
    for file in files_of(stored):
        assert not any(map(path.search, decoded(file))), file


@pytest.mark.slow
@every_release
def test_a_stored_project_runs_and_keeps_its_tables_history_and_users_work(stored, cli):
    columns = "SELECT table_name, column_name FROM duckdb_columns() WHERE NOT internal"
    walks = "SELECT user_id, richness, round(herfindahl, 9) FROM user_diversity ORDER BY 1"
    kept, vectors = (LOADED, walks), "FROM item_embeddings ORDER BY item_id"
    old_vectors = rows(stored, vectors)
    # Releases before 0.3.0 trained differently.
    keeps_its_fit = "earspan_store" in str(rows(stored, "SELECT schema_name FROM duckdb_schemas()"))
    old_columns, old = rows(stored, columns), [rows(stored, query) for query in kept]
    assert cli("run", stored)[0] == 0
    assert set(old_columns) <= set(rows(stored, columns))
    assert [rows(stored, query) for query in kept] == old
    assert rows(stored, "FROM my_notes, my_plays") == [("mine", old[0][0][1])]
    assert value(stored, "SELECT bool_and(is_current) FROM table_status")
    with open_instance(Project.open(stored)) as instance:
        assert [run.is_success for run in instance.get_runs()] == [True, True]

    assert rows(stored, vectors)
    assert (rows(stored, vectors) == old_vectors) == keeps_its_fit
    upgraded = contents(stored)
    shutil.rmtree(stored / ".earspan")
    build(stored)
    assert contents(stored) == upgraded


@every_release
@pytest.mark.parametrize("is_backup", [False, True])
def test_a_stored_project_keeps_its_events_when_their_files_are_gone(stored, is_backup):
    tables = ("interactions", "items", "source_tags", "user_attributes", "subscriptions")
    old = [rows(stored, f"FROM {table} ORDER BY ALL") for table in tables]
    shutil.rmtree(stored / "input")
    if is_backup:
        shutil.rmtree(stored / ".earspan")
    loading = ["ingest_ledger", *tables]
    with pytest.raises(EarspanError, match=rf"input/events.csv: .* {len(old[0]):,} rows"):
        build(stored, only=loading)
    with Project.open(stored).editing_settings() as document:
        document.setdefault("refresh", {})["missing_files"] = "keep"
    with opened(stored) as context:
        for asset in (asset for asset in ASSETS if asset.name in loading):
            assert not run_asset(asset, context, "test").failures
        assert [context.db.sql(f"FROM {own} ORDER BY ALL").fetchall() for own in tables] == old


@pytest.fixture
def folder(tmp_path):
    folder = project_from(tmp_path / "first place", events="user_id,item_id\nu,a\nv,b\n")
    build(folder, only=["interactions"])
    return folder


@pytest.mark.parametrize("newer", ["earspan.toml", "warehouse.duckdb", ".earspan/working.duckdb"])
def test_a_newer_format_is_refused_and_nothing_changes(folder, cli, newer):
    if newer == "earspan.toml":
        later = f"format_version = {FORMAT_VERSION + 1}\nunheard_of = true"
        change_setting(folder, f"format_version = {FORMAT_VERSION}", later)
    else:
        if not (folder / newer).exists():  # as a failed run leaves it
            shutil.copy(folder / "warehouse.duckdb", folder / newer)
        with duckdb.connect(folder / newer) as db:
            db.execute("UPDATE earspan_format SET format_version = ?", [DATABASE_FORMAT + 1])
    (folder / "input/events.csv").write_text("user_id,item_id\nu,c\n")
    before = files_of(folder)
    for command, *options in (["run"], ["erase", "--user", "u"], ["ui", "--port", free_port()]):
        status, _, errors = cli(command, folder, *options)
        assert status == 1
        assert f"{newer} is from a newer Earspan" in " ".join(errors.split())
    if "working" not in newer:
        with pytest.raises(EarspanError, match="Upgrade Earspan"):
            connect(folder)
    assert files_of(folder) == before


def test_a_moved_project_rebuilds_nothing_and_follows_its_own_files(folder, tmp_path):
    moved = folder.rename(tmp_path / "it's [elsewhere]")
    assert build(moved, only=["interactions"]) == []
    (moved / "input/events.csv").write_text("user_id,item_id\nu,c\n")
    build(moved, only=["interactions"])
    assert rows(moved, "SELECT item_id FROM interactions") == [("c",)]
    assert not folder.exists()
