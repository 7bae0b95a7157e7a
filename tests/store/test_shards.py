"""Shards are written once, and a stale, partial or hidden set is never read."""

import shutil
from contextlib import contextmanager

import numpy as np
import pytest

from earspan.assets import diversity, graph, shards
from earspan.assets.shard_files import read_events
from earspan.assets.step import Build
from earspan.project import Project
from earspan.sources.staging import Staging
from earspan.store.working import open_working_database
from tests.support import build, change_setting, contents, project_from, quiet

EVENTS = """user_id,item_id,played_at,ms_played
bo,b,2024-02-01 10:40,60000
bo,a,2024-02-01 10:20,5
bo,a,2024-02-01 10:00,60000
ann,b,2024-01-31 23:00,60000
bo,b,,60000
bo,a,2024-02-01 11:10,60000
"""


@pytest.fixture
def folder(tmp_path):
    build(project_from(tmp_path, events=EVENTS), up_to=["interactions"])
    return tmp_path


@contextmanager
def opened(folder):
    project = Project.open(folder)
    with open_working_database(project) as db:
        yield Build(db, project.settings, Staging(project, quiet), quiet)


def column(found, name):
    return [value for file in found.files for value in read_events(file, name)[name].tolist()]


def stored(folder, name):
    with opened(folder) as context:
        return column(shards.Shards(context), name)


def test_events_are_in_the_order_heard_and_a_short_play_keeps_a_session_going(folder):
    assert stored(folder, "user") == [0, 1, 1, 1, 1, 1]
    assert stored(folder, "item") == [1, 1, 0, 0, 1, 0]
    assert stored(folder, "session") == [0, -1, 0, 0, 0, 1]
    assert stored(folder, "month") == [648, -1, 649, 649, 649, 649]


def test_they_are_written_again_only_if_the_events_or_their_settings_change(folder, monkeypatch):
    stored(folder, "user")
    with monkeypatch.context() as patch:
        patch.setattr(shards, "sort_shard", None)
        assert len(stored(folder, "user")) == 6
    change_setting(folder, "session_gap_minutes = 30", "session_gap_minutes = 15")
    assert stored(folder, "session") == [0, -1, 0, 1, 2, 3]
    (folder / "input/events.csv").write_text(EVENTS.replace("ann,", "cy,"))
    build(folder, up_to=["interactions"])
    assert stored(folder, "user") == [0, 0, 0, 0, 0, 1]
    assert len([*(folder / ".earspan/derived").iterdir()]) == 1


def test_a_set_that_is_unfinished_or_partly_deleted_is_not_read(folder, monkeypatch):
    monkeypatch.setattr(graph, "EVENTS_PER_SHARD", 1)
    with monkeypatch.context() as patch:
        patch.setattr(np, "save", None)
        with pytest.raises(TypeError):
            stored(folder, "user")
    assert len(stored(folder, "user")) == 6
    next(folder.glob(".earspan/derived/*/shard*")).unlink()
    assert len(stored(folder, "user")) == 6
    shutil.rmtree(folder / ".earspan/derived")
    assert len(stored(folder, "user")) == 6


def test_a_view_that_hides_interactions_has_shards_of_its_own(folder):
    with opened(folder) as context:
        whole = shards.Shards(context)
        for sign, months in (("<", [648]), (">=", [649] * 4)):
            context.db.execute(
                "CREATE OR REPLACE TEMP VIEW interactions AS FROM working.main.interactions "
                f"WHERE played_on {sign} '2024-02-01'"
            )
            assert column(shards.Shards(context), "month") == months
        assert len(column(whole, "month")) == 6


def test_working_in_smaller_pieces_changes_no_bit(built_service, service, monkeypatch):
    monkeypatch.setattr(diversity, "SLICES_TIMES_ITEMS", 2000)
    with opened(service) as context:
        context.db.execute("UPDATE table_status SET recipe = NULL WHERE table_name LIKE '%month%'")
    assert build(service, only=["user_month_diversity"]) == ["user_month_diversity"]
    assert contents(service) == contents(built_service)
