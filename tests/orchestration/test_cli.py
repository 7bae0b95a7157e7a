import json
import subprocess
import sys

import pandas as pd
import pytest

from earspan.project import Project
from earspan.settings import Settings
from earspan.settings.refresh import Refresh
from tests.support import change_setting, project_from, write_files

EVENTS = "user_id,item_id\nu,a\n"


def test_help_imports_no_heavy_library():
    script = "import sys, earspan.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"dagster", "gensim", "great_expectations", "numba"} & set(loaded)


def test_init_takes_several_paths_and_settings(tmp_path, cli):
    data = write_files(
        tmp_path / "data", log="member,Track ID,mood\nu,a,x\n", genres="item_id,genre\na,b\n"
    )
    status, output, _ = cli(
        *("init", tmp_path / "p", "--from", data / "log.csv", data / "genres.csv"),
        *("--set", "columns.events.user_id=member", "--set", "tags.top=5"),
    )
    assert status == 0
    assert (
        "log.csv: events (plain); user_id is member; item_id is Track ID; not used: mood" in output
    )
    settings = Project.open(tmp_path / "p").settings
    assert [source.input for source in settings.sources] == ["events", "item_tags"]
    assert (settings.tags.top, settings.simulated) == (5, False)
    assert "already a project" in cli("init", tmp_path / "p", "--from", data)[2]


def test_written_settings_read_back_as_the_defaults(tmp_path):
    settings = Project.open(project_from(tmp_path, events=EVENTS)).settings
    assert settings.model_copy(update={"sources": (), "refresh": Refresh()}) == Settings()
    assert settings.sources[0].path == "input/events.csv"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("top =", "tpo =", "unknown key tags.tpo. Did you mean tags.top?"),
        ("min_users = 5", "seed = 5", "unknown key comparisons.seed. Did you mean seed?"),
        ('timezone = "UTC"', 'timezone = "Paris"', "timezone: not a time zone"),
        ('["programmed"]', '["Search"]', "search is in more than one list"),
        ("cut_by = []", 'cut_by = ["All"]', "all stands for every user"),
        ("format_version = 3", "format_version = 4", "from a newer Earspan"),
        ("seed = 0", "seed = ", "at line 9"),
        ('path = "input/events.csv"', 'path = "gone.csv"', "No file is at"),
        ('format = "plain"', 'format = "vinyl"', "format vinyl is not one of"),
    ],
)
def test_a_mistake_in_the_settings_is_explained(tmp_path, cli, old, new, message):
    change_setting(project_from(tmp_path, events=EVENTS), old, new)
    status, _, errors = cli("run", tmp_path)
    assert status == 1
    assert message in errors


def test_other_mistakes_are_explained(tmp_path, cli):
    assert "not an Earspan project" in cli("run", tmp_path)[2]
    project_from(tmp_path, events=EVENTS)
    assert "no results yet" in cli("sql", tmp_path, "SELECT 1")[2]
    assert "have no dates" in cli("run", tmp_path, "--from", "2024-01-01")[2]
    assert "real data" in cli("demo", tmp_path)[2]
    assert "not an empty folder" in cli("simulate", tmp_path)[2]
    assert "Did you mean users?" in cli("simulate", tmp_path / "s", "--set", "user=3")[2]


def test_sql_formats(built_service, tmp_path, cli):
    query = "SELECT users, '=1+1' AS text, -1 AS number FROM dataset;"
    status, table, errors = cli("sql", built_service, query)
    assert (status, "30" in table, errors) == (0, True, "These tables hold simulated data.\n")
    assert (
        cli("sql", built_service, query, "--format", "csv")[1] == "users,text,number\n30,'=1+1,-1\n"
    )
    expected = [{"users": 30, "text": "=1+1", "number": -1}]
    assert json.loads(cli("sql", built_service, query, "--format", "json")[1]) == expected
    infinite = cli(
        "sql", built_service, "SELECT unnest([0.5, 'inf'::DOUBLE]) AS a", "--format", "json"
    )
    assert json.loads(infinite[1]) == [{"a": 0.5}, {"a": "inf"}]
    assert cli("sql", built_service, query, "-o", tmp_path / "out.parquet")[0] == 0
    assert pd.read_parquet(tmp_path / "out.parquet").to_dict("records") == expected


@pytest.mark.parametrize("query", ["FROM nowhere", "DROP TABLE dataset", "SELECT 'a'::INT"])
def test_sql_errors_are_messages(built_service, cli, query):
    status, _, errors = cli("sql", built_service, query)
    assert (status, "Error: " in errors) == (1, True)


def test_the_simulator_is_seeded(tmp_path, cli):
    def events(name, seed):
        cli("simulate", tmp_path / name, "--set", "users=5", "--set", f"seed={seed}")
        return (tmp_path / name / "events.csv").read_bytes()

    assert events("a", 1) == events("b", 1) != events("c", 2)
