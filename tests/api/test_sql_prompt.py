import os
import pty
import re
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from earspan import EarspanError, connect
from earspan.cli.sql_catalog import Catalog
from earspan.cli.sql_prompt import split_statements


@pytest.mark.parametrize(
    ("text", "finished", "unfinished"),
    [
        ("SELECT 1; SELECT 2; -- done", ["SELECT 1", " SELECT 2"], ""),
        ("SELECT 'a;", [], "SELECT 'a;"),
        ("SELECT 1 -- no;", [], "SELECT 1 -- no;"),
        ("SELECT 'it''s;', \";\", $$;$$ /* ; */;", ["SELECT 'it''s;', \";\", $$;$$ /* ; */"], ""),
        (r"SELECT e'\';';", [r"SELECT e'\';'"], ""),
        (" ; ", [], ""),
    ],
)
def test_only_a_bare_semicolon_ends_a_statement(text, finished, unfinished):
    assert split_statements(text) == (finished, unfinished)


@pytest.fixture(scope="module")
def catalog(built_service):
    with connect(built_service) as db:
        db.execute('CREATE TEMP TABLE "my [bold]notes" AS SELECT 1 AS "order"')
        return Catalog(db)


@pytest.mark.parametrize(
    ("before", "word", "after", "expected"),
    [
        ("FROM ", "user_year_d", "", ["user_year_diversity"]),
        (".describe ", "nearest", "", ["nearest_items"]),
        ("SELECT ", "played", " FROM interactions", ["played_at", "played_on"]),
        ("SELECT ", "berger", " FROM interactions", []),
        ("FROM gs_score_between(", "first_d", "", ["first_day"]),
        ("", "SEL", "", ["SELECT"]),
        ("from ", "my", "", ['"my [bold]notes"']),
    ],
)
def test_completion(catalog, before, word, after, expected):
    assert catalog.completions(before, word, after) == expected


def test_listing_and_describing(catalog, capfd):
    catalog.show_list("[bold]")
    catalog.describe("Item_Tags")
    catalog.describe("nearest_items")
    shown = " ".join(capfd.readouterr().out.split())
    assert shown.startswith("my [bold]notes item_tags Simulated data. One row per played item")
    assert "weight DOUBLE Summed strength" in shown
    assert "nearest_items(to_item, how_many) One row per item" in shown
    with pytest.raises(EarspanError, match="Did you mean interactions"):
        catalog.describe("interaction")


def test_the_main_tables_are_listed_first(catalog, capfd):
    catalog.show_list()
    names = re.findall(r"(?m)^ ?(\w+)", capfd.readouterr().out)
    assert names[:4] == ["answers", "analyses", "interactions", "user_diversity"]


@contextmanager
def terminal(folder):
    """Yields a function that types some keys, and returns what is shown up to the next prompt."""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "earspan", "sql", folder]
    environment = os.environ | {"TERM": "dumb", "INPUTRC": os.devnull}
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)

    def press(keys, until="earspan> "):
        process.send_signal(signal.SIGINT) if keys == "^C" else os.write(ours, keys.encode())
        shown = b""
        while not shown.endswith(until.encode()):
            assert select.select([ours], [], [], 20)[0], shown
            shown += os.read(ours, 1)
        # Python misses a signal that comes after it shows a prompt and before it waits for a key.
        while until.endswith(" ") and psutil.Process(process.pid).status() == psutil.STATUS_RUNNING:
            time.sleep(0.01)
        return shown.decode()

    try:
        press("")
        yield press
        os.write(ours, b"\x04")
        assert process.wait(60) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)


@pytest.mark.slow
def test_a_session_in_a_terminal(service):
    with terminal(service) as press:
        assert ".describe NAME" in press("help\n")
        assert "One row per user and year" in press(".tab\t year\n")
        assert "nowhere does not exist" in press("FROM nowhere;\n")
        press("SELECT never finished\n", until="... ")
        press("^C")
        press("SELECT sum(hash(range)) FROM range(1000000000000000);\n", until="\n")
        time.sleep(1)
        assert "Stopped." in press("^C")
        press(".format csv\n")
        press("SELECT users * 7 -- a comment;\n", until="... ")
        assert "\n210\r" in press("AS n FROM datas\t;\n")
    with terminal(service) as press:
        assert " 210 " in press("\x1b[A\n")
    assert (service / ".earspan/sql_history").stat().st_mode & 0o077 == 0
