"""What the work on shards is handed."""

from datetime import date

import pytest

from earspan.assets.diversity import walks
from earspan.store import listening
from earspan.store.spans import EVERYTHING, Span
from tests.support import build, change_setting, contents, opened, project_from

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


def column(events, name):
    return [value for shard in events.shards for value in shard.events(name)[name].tolist()]


def stored(folder, name, span=EVERYTHING):
    with opened(folder) as context:
        return column(context.listening(span), name)


def test_events_are_in_the_order_heard_and_a_short_play_keeps_a_session_going(folder):
    assert stored(folder, "user") == [0, 1, 1, 1, 1, 1]
    assert stored(folder, "item") == [1, 1, 0, 0, 1, 0]
    assert stored(folder, "session") == [0, -1, 0, 0, 0, 1]
    assert stored(folder, "month") == [648, -1, 649, 649, 649, 649]


def test_they_follow_the_events_and_the_settings_and_leave_no_files(folder):
    change_setting(folder, "session_gap_minutes = 30", "session_gap_minutes = 15")
    assert stored(folder, "session") == [0, -1, 0, 1, 2, 3]
    (folder / "input/events.csv").write_text(EVENTS.replace("ann,", "cy,"))
    build(folder, up_to=["interactions"])
    assert stored(folder, "user") == [0, 0, 0, 0, 0, 1]
    assert [*(folder / ".earspan/derived").iterdir()] == []


def test_a_shard_holds_whole_users_and_a_file_that_is_cut_short_is_not_read(folder, monkeypatch):
    monkeypatch.setattr(listening, "EVENTS_PER_SHARD", 1)
    with opened(folder) as context:
        shards = context.listening().shards
        assert [shard.events("user")["user"].tolist() for shard in shards] == [[0], [1] * 5]
        (shards[0].folder / "user").write_bytes(b"")
        with pytest.raises(EOFError):
            shards[1].events("user")


def test_a_span_or_a_query_has_shards_of_its_own(folder):
    assert stored(folder, "month", Span.before(date(2024, 2, 1))) == [648]
    with opened(folder) as context:
        whole = context.listening()
        some = context.chosen("FROM interactions WHERE played_on >= '2024-02-01'")
        assert column(some, "month") == [649] * 4
        assert len(column(whole, "month")) == 6


def test_working_in_smaller_pieces_changes_no_bit(built_service, service, monkeypatch):
    monkeypatch.setattr(walks, "SLICES_TIMES_ITEMS", 2000)
    with opened(service) as context:
        context.db.execute(
            "UPDATE table_status SET digest = '' WHERE table_name LIKE 'user_month%'"
        )
    monthly = {"user_month_diversity", "user_month_level_diversity"}
    assert {*build(service, only=monthly)} == monthly
    assert contents(service) == contents(built_service)
