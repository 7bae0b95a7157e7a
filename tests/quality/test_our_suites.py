"""The suites that come from the declarations see real rows."""

import os
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from earspan import EarspanError
from earspan.assets.core.runner import run_asset
from earspan.assets.registry import ASSET_OF, TABLES
from earspan.quality import helper, validation
from earspan.quality.suites import BOUNDARIES, our_suite
from earspan.store.database import new_session
from earspan.store.spans import UNDATED_DAY
from tests.support import CHECKOUT, opened, rows

ONE = "WHERE user_id = 'user00003'"
BREAKS = {
    "expect_table_columns_to_match_ordered_list()": "ALTER TABLE user_diversity ADD stray INTEGER",
    "expect_column_values_to_be_unique(user_id)": (
        f"INSERT INTO user_diversity FROM user_diversity {ONE}"
    ),
    "expect_column_values_to_not_be_null(plays)": f"UPDATE user_diversity SET plays = NULL {ONE}",
    "expect_column_values_to_be_between(gs_score)": (
        f"UPDATE user_diversity SET gs_score = 1.01 {ONE}"
    ),
    "expect_column_pair_values_a_to_be_greater_than_b(richness, shannon)": (
        f"UPDATE user_diversity SET shannon = richness + 1e-9 {ONE}"
    ),
    "expect_compound_columns_to_be_unique(user_id, channel)": (
        f"INSERT INTO user_channel_diversity FROM user_channel_diversity {ONE} LIMIT 1"
    ),
    "expect_column_values_to_be_in_set(channel)": (
        f"UPDATE user_channel_diversity SET channel = 'tv' {ONE} AND channel = 'organic'"
    ),
}


def test_the_library_catches_a_bad_row_for_each_kind_of_expectation(service):
    kinds = {own.type for table in TABLES.values() for own in our_suite(table).expectations}
    assert kinds == {rule.partition("(")[0] for rule in BREAKS}
    with opened(service) as context:
        for rule, fault in BREAKS.items():
            faulty = replace(
                ASSET_OF["user_channel_diversity" if "channel" in fault else "user_diversity"],
                write=lambda b, sql=fault: b.db.execute(sql),
                triggers=lambda _: {UNDATED_DAY: 1},
                keeps_rows=True,
            )
            failures = run_asset(faulty, context, "test").failures
            (caught,) = (own for own in failures if own.check_name == "great_expectations")
            assert caught.rule == rule
            assert "user0" not in caught.message
            assert all(
                ("stray" if "ALTER" in fault else "user00003") in o for o in caught.offenders
            )
            assert caught.offenders


def test_every_boundary_is_checked_on_what_was_written(built_service):
    found = rows(
        built_service,
        """SELECT table_name, bool_and(passed), count(*), min(row_count), list(message)
        FROM check_results JOIN table_status USING (table_name)
        WHERE check_name = 'great_expectations' GROUP BY 1""",
    )
    assert {row[0] for row in found} == {*BOUNDARIES}
    for name, passed, checks, count, messages in found:
        assert passed
        assert checks == len(our_suite(TABLES[name]).expectations)
        assert all(own.endswith(f" {count:,} rows.") for own in messages)


def test_a_large_table_gives_a_seeded_sample_and_says_its_size():
    table = TABLES["item_tags"]
    with new_session() as db:
        db.execute(
            """CREATE TABLE item_tags AS SELECT range::TEXT AS item_id, 'a' AS tag_key,
            if(range % 10 = 0, -1, 1)::DOUBLE AS weight FROM range(200_000)"""
        )

        def failure(seed):
            results = validation.on_a_sample(db, table, our_suite(table), "FROM item_tags", seed)
            (failed,) = (own for own in results if not own.passed)
            return failed

        assert failure(0) == failure(0) != failure(1)
        size = int(failure(0).message.split("a sample of ")[1].split()[0].replace(",", ""))
        assert failure(0).message.endswith(" of 200,000 rows.")
        assert size == pytest.approx(20_000, rel=0.03)
        assert failure(0).observed == pytest.approx(size / 10, rel=0.1)


def test_the_librarys_process_is_replaced_if_it_dies():
    helper.start()
    helper._helper_of(os.getpid()).process.kill()
    with pytest.raises(EarspanError, match="Great Expectations ended"):
        helper.call("describe", [])
    assert helper.call("describe", []) == []


def test_the_librarys_process_does_not_outlive_a_killed_run():
    code = "from earspan.quality import helper; print(helper.call('describe', [])); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-u", "-c", code], cwd=CHECKOUT, **pipes) as run:
        assert run.stdout.readline() == b"[]\n"
        (child,) = psutil.Process(run.pid).children()
        run.kill()
    _, alive = psutil.wait_procs([child], timeout=30)
    assert all(own.status() == psutil.STATUS_ZOMBIE for own in alive)
