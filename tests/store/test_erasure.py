import json
import shutil
import subprocess
import sys

import dagster as dg
import duckdb
import pytest

from earspan import EarspanError
from earspan.orchestration.erasing import erase_users
from earspan.orchestration.instance import open_instance
from earspan.project import Project
from earspan.scaffold import init_project
from earspan.store import publish
from earspan.store.working import make_ready
from tests.store.searching import decoded
from tests.support import (
    build,
    change_setting,
    contents,
    project_from,
    quiet,
    rows,
    simulated_project,
    value,
)

GONE = "zq-Forget-Me-7731"
FILES = {
    "events": "user_id,item_id,played_at\nkept,a,2024-01-05\nkept,b,2024-01-06\n"
    f"{GONE},a,2024-01-05\n {GONE} ,c,2024-02-01\n{GONE},b,someday\na,{GONE},never\n",
    "users": f"user_id,country\nkept,FR\n{GONE},SE\n",
    "subscriptions": "user_id,plan,started_at\nkept,free,2024-01-01\n"
    f"{GONE},free,2024-01-01\n{GONE},gold,2024-01-01\n",
    "assignments": "experiment,user_id,arm,started_at,ended_at\n"
    f"x,kept,old,2024-01-01,2024-02-01\nx,{GONE},new,2024-01-01,2024-02-01\n",
    "recommendations": f"ranker,user_id,rank,item_id\nr,kept,1,a\nr,{GONE},1,b\n",
}
INPUT_TABLES = ["interactions", "user_attributes", "subscriptions", "assignments"]
INPUT_TABLES += ["recommendations", "ingest_ledger"]


def holding(folder, text=GONE):
    """Every file of the project that has the text in it, apart from the source files."""
    files = (f for f in sorted(folder.rglob("*")) if f.is_file() and "input" not in f.parts)
    forms = [text.encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-32-le")]
    return {
        file.relative_to(folder).as_posix()
        for file in files
        if text in file.name
        or (file.exists() and any(form in part for part in decoded(file) for form in forms))
    }


def erase(folder, *ids, **options):
    return erase_users(Project.open(folder), ids, quiet, **options)


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("erasure")
    project_from(folder, "streams.max_rejected_share=1", **FILES)
    build(folder, up_to=INPUT_TABLES)
    with duckdb.connect(folder / "warehouse.duckdb") as db:
        db.execute("CREATE TABLE mine AS SELECT 1; CREATE VIEW seen AS FROM interactions")
    return folder


@pytest.fixture
def folder(loaded, tmp_path):
    return shutil.copytree(loaded, tmp_path / "project")


def test_they_stay_out_of_every_input_after_a_move_and_the_ledger_adds_up(folder, tmp_path):
    erase(folder, GONE)
    assert holding(folder) == set()
    assert rows(folder, "SELECT DISTINCT user_id FROM seen, mine") == [("kept",)]
    assert not value(folder, "SELECT bool_or(is_current) FROM table_status")

    shutil.rmtree(folder / ".earspan")
    moved = folder.rename(tmp_path / "moved")
    build(moved, up_to=INPUT_TABLES)
    assert holding(moved) == set()
    assert rows(moved, "SELECT input, outcome, row_count FROM ingest_ledger ORDER BY ALL") == [
        ("assignments", "erased", 1),
        ("assignments", "kept", 1),
        ("events", "bad_time", 1),
        ("events", "erased", 3),
        ("events", "kept", 2),
        ("recommendations", "erased", 1),
        ("recommendations", "kept", 1),
        ("subscriptions", "erased", 2),
        ("subscriptions", "kept", 1),
        ("users", "erased", 1),
        ("users", "kept", 1),
    ]
    assert {name: (moved / f"input/{name}.csv").read_text() for name in FILES} == FILES


def test_a_mistyped_id_changes_nothing_unless_it_is_meant(folder, cli):
    before = (folder / "earspan.toml").read_text(), contents(folder)
    status, _, errors = cli("erase", folder, "--user", GONE, "--user", "Kept")
    assert status == 1
    assert "Nothing was erased" in errors
    assert errors.split()[-1] == "Kept"
    assert ((folder / "earspan.toml").read_text(), contents(folder)) == before
    erase(folder, "Kept", unseen=True)
    erase(folder, "Kept")
    assert len(Project.open(folder).settings.erased.users) == 1


def test_a_run_that_began_before_an_erasure_does_not_bring_them_back(folder):
    waiting = Project.open(folder)
    erase(folder, GONE)
    with waiting.locked(quiet), pytest.raises(EarspanError, match="erased while this run waited"):
        make_ready(waiting)


def test_an_erasure_that_a_writer_holds_up_is_finished_by_the_next_run(folder, monkeypatch):
    monkeypatch.setattr(publish, "SECONDS_TO_WAIT_FOR_WRITER", 0)
    with monkeypatch.context() as held:
        held.setattr(publish, "_hold_for_reading", lambda *_: False)
        with pytest.raises(EarspanError, match="open for writing"):
            erase(folder, GONE)
    assert holding(folder) == {"warehouse.duckdb"}
    build(folder, up_to=INPUT_TABLES)
    assert holding(folder) == set()


def test_nothing_is_left_of_the_last_listener(folder):
    erase(folder, GONE, "kept")
    assert holding(folder) == set()
    assert rows(folder, "FROM ingest_ledger") == []
    assert value(folder, "FROM mine") == 1


def spotify_export(folder, name, track):
    play = {"endTime": "2024-01-05 10:00", "artistName": "A", "trackName": track, "msPlayed": 90000}
    (folder / "input" / name).mkdir(parents=True)
    (folder / "input" / name / "StreamingHistory0.json").write_text(json.dumps([play]))


def test_a_personal_export_loses_its_name_and_nobody_inherits_it(tmp_path):
    spotify_export(tmp_path, "a", "first")
    spotify_export(tmp_path, "b", "second")
    init_project(tmp_path, [str(tmp_path / "input")])
    change_setting(tmp_path, "listener2", GONE)
    erase(tmp_path, GONE, "listener1")
    spotify_export(tmp_path, "c", "third")
    change_setting(tmp_path, "input/b/StreamingHistory0.json", "input/b")
    with (tmp_path / "earspan.toml").open("a") as settings:
        settings.write('\n[[sources]]\nformat = "spotify"\npath = "input/c"\n')
    build(tmp_path, up_to=["interactions"])
    assert rows(tmp_path, "SELECT user_id, item_id FROM interactions") == [
        ("listener2", "a | third")
    ]
    assert holding(tmp_path) == set()
    with pytest.raises(EarspanError, match="only the number that an export has today"):
        erase(tmp_path, "listener2")


def test_a_file_that_is_named_after_them_is_pointed_out(folder):
    (folder / "input/users.csv").rename(folder / f"input/{GONE}.csv")
    change_setting(folder, "input/users.csv", f"input/{GONE}.csv")
    file, settings = erase(folder, GONE).mentions
    assert f"input/{GONE}.csv" in file
    assert "earspan.toml" in settings


KILLED_AT = """
import os, signal, sys
from earspan.orchestration.erasing import erase_users
from earspan.project import Project

def count(event, arguments):
    changes = event in ("os.rename", "os.remove", "shutil.copyfile", "shutil.rmtree")
    if changes and any(str(path).endswith(end) for path in arguments[:2]):
        os.kill(os.getpid(), signal.SIGKILL)

folder, user, end = sys.argv[1:]
sys.addaudithook(count)
erase_users(Project.open(folder), [user], print)
"""


@pytest.mark.slow
@pytest.mark.parametrize("file", [".earspan/staged", "warehouse.duckdb", ".earspan/erased"])
def test_a_killed_erasure_loses_nothing_and_the_next_run_finishes_it(folder, file):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT, folder, GONE, file], check=False)
    assert killed.returncode == -9
    assert value(folder, "SELECT count(*) FROM seen, mine WHERE user_id = 'kept'") == 2
    build(folder, up_to=INPUT_TABLES)
    assert holding(folder) == set()
    assert value(folder, "SELECT count(*) FROM seen, mine") == 2


@pytest.mark.slow
def test_no_byte_is_left_and_the_tables_are_as_if_they_had_never_listened(tmp_path, cli):
    folder = simulated_project(tmp_path / "erased", years=1)
    never = simulated_project(tmp_path / "never", years=1)
    user = (folder / "input/events.csv").read_text().splitlines()[1].split(",")[0].strip('"')
    for file in (folder / "input").glob("*.csv"):
        lines = file.read_text().splitlines(keepends=True)
        file.write_text("".join(lines).replace(user, GONE))
        (never / "input" / file.name).write_text("".join(n for n in lines if user not in n))
    assert cli("run", folder)[0] == 0

    fitted = value(folder, "SELECT events FROM fit")

    # An exclusion, a failed check that quotes them, a query and a library's error.
    assert cli("exclude", folder, "--user", GONE)[0] == 0
    events = (folder / "input/events.csv").read_text()
    (folder / "input/events.csv").write_text(events + f"{GONE},x,someday,,,\n" * 2000)
    assert cli("run", folder)[0] == 1
    (folder / ".earspan/sql_history").write_text(f"FROM interactions WHERE user_id = '{GONE}';\n")

    @dg.op
    def fails():
        raise KeyError(GONE)

    with open_instance(Project.open(folder)) as instance:
        dg.job(name="faulty")(lambda: fails() and None).execute_in_process(
            instance=instance, raise_on_error=False
        )
    places = holding(folder)
    assert {"earspan.toml", "warehouse.duckdb", ".earspan/working.duckdb"} <= places
    assert {"staged", "sql_history", "dagster"} <= {p.split("/")[1] for p in places if "/" in p}

    files = [folder / "warehouse.duckdb", folder / ".earspan/working.duckdb"]
    for file in files:
        (tmp_path / file.name).hardlink_to(file)
    status, output, _ = cli("erase", folder, "--user", GONE)
    assert status == 0
    assert "Your source files" in output
    assert "Your own tables" in output
    assert holding(folder) == set()
    assert not any(file.exists() and file.samefile(tmp_path / file.name) for file in files)
    assert value(folder, "SELECT events FROM fit") < fitted
    with open_instance(Project.open(folder)) as instance:
        assert [run.is_success for run in instance.get_runs()] == [True, False, True]

    build(never)
    ours, theirs = contents(folder), contents(never)
    differing = {name for name in theirs if ours[name] != theirs[name]}
    about_the_files = {"ingest_ledger", "rejected_rows", "cleaning_funnel", "report"}
    # The fit names its settings by a digest, and those differ by the erasure itself.
    fits = (rows(own, "SELECT events, events_digest FROM fit") for own in (folder, never))
    assert next(fits) == next(fits)
    assert differing - {"subscriptions", "fit"} <= about_the_files
    spells = "SELECT * EXCLUDE position FROM subscriptions ORDER BY ALL"
    assert rows(folder, spells) == rows(never, spells)
