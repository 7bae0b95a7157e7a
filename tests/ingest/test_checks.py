"""Each kind of rule catches a planted fault, names it with its count, and commits nothing."""

from dataclasses import replace

import pytest

from earspan import EarspanError
from earspan.assets.core.runner import run_asset
from earspan.assets.registry import ASSET_OF, TABLES
from earspan.quality import sql_rules
from earspan.quality.rules import rules_of
from earspan.sql.schema import Column, Table, Within
from earspan.store.database import new_session
from earspan.store.spans import UNDATED_DAY
from tests.support import build, contents, opened, project_from, rows, value

TWO = "WHERE user_id IN ('user00003', 'user00029')"
FAULTS = [
    (f"INSERT INTO user_diversity FROM user_diversity {TWO}", "(user_id) is unique", 2),
    (f"UPDATE user_diversity SET plays = NULL {TWO}", "plays is not NULL", 2),
    (
        f"UPDATE user_diversity SET gs_score = 1.01 {TWO}",
        "gs_score is finite and at least -1 and at most 1",
        2,
    ),
    (
        f"UPDATE user_diversity SET item_entropy = 'NaN' {TWO}",
        "item_entropy is finite and at least 0",
        2,
    ),
    (
        f"UPDATE user_diversity SET user_id = user_id || 'x' {TWO}",
        "every user_id is in interactions",
        2,
    ),
    (f"DELETE FROM user_diversity {TWO}", "every user has a row", 28),
    ("UPDATE user_diversity SET plays = 0", "plays are conserved from interactions", 0),
    (
        f"UPDATE user_diversity SET shannon = richness + 1e-9 {TWO}",
        "richness >= shannon >= herfindahl >= berger_parker",
        2,
    ),
    (
        f"UPDATE user_diversity SET shannon = NULL {TWO}",
        "the walk's measures are all there or all NULL",
        2,
    ),
    ("DELETE FROM tag_diversity", "tags and users have the same total volume", 0),
]


def test_planted_faults(service):
    asset = ASSET_OF["user_diversity"]
    with opened(service) as context:
        db = context.db
        before = db.sql("FROM user_diversity, tag_diversity ORDER BY ALL").fetchall()
        for fault, rule, count in FAULTS:
            faulty = replace(
                asset,
                write=lambda b, sql=fault: b.db.execute(sql),
                triggers=lambda _: {UNDATED_DAY: 1},
                keeps_rows=True,
            )
            failures = run_asset(faulty, context, "test").failures
            assert (rule, count) in [(result.rule, result.observed) for result in failures]
            assert not any("user0" in result.message for result in failures)
            assert db.sql("FROM user_diversity, tag_diversity ORDER BY ALL").fetchall() == before
        # The stored failure must not stick to a table that is as good as it was.
        assert not run_asset(asset, context, "test").failures


def test_a_rule_that_could_not_be_measured_fails():
    rules = [Within("keys", found, f"SELECT {found}, 0, 0, NULL") for found in ("0", "1", "NULL")]
    table = Table("t", "row", "", (Column("x", "INTEGER", ""),), rules=tuple(rules))
    with new_session() as db:
        db.execute("CREATE TABLE t (x INTEGER)")
        assert [own.passed for own in sql_rules.check(db, table, {})[-3:]] == [True, False, False]


def test_rule_names_tell_a_tables_rules_apart():
    for table in TABLES.values():
        names = [rule.name for rule in rules_of(table)]
        assert len(set(names)) == len(names), table.name


def events_with_bad_rows(bad):
    return "user_id,item_id,played_at\n" + "u,a,2024-01-01\n" * (100 - bad) + "u,a,soon\n" * bad


def test_too_many_malformed_rows_fail_the_load_and_can_be_looked_up(tmp_path):
    folder = project_from(tmp_path, events=events_with_bad_rows(5))
    build(folder, up_to=["ingest_ledger", "user_diversity"])
    before = contents(folder)
    (folder / "input/events.csv").write_text(events_with_bad_rows(6))
    for only in (None, ["interactions"]):
        with pytest.raises(
            EarspanError,
            match=r"found 6, expected at most 5.*events.csv.*6 bad_time \(first at row 96\)",
        ):
            build(folder, only=only)
    assert contents(folder) == before
    offenders = "SELECT DISTINCT (offender ->> 'position')::INT FROM check_failures ORDER BY 1"
    assert rows(folder, offenders) == [(row,) for row in range(96, 102)]
    assert value(folder, "SELECT count(*) FROM check_results WHERE blocking AND NOT passed") == 2


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"events": "user_id,item_id\n"}, "0 rows read"),
        (
            {"events": "user_id,item_id,ms_played\nu,a,200\n"},
            r"1 row read, 0 music plays \(1 shorter than",
        ),
        (
            {"events": "user_id,item_id\nu,a\n", "events (1)": "item_id,user_id\na,u\n"},
            "hold the same events",
        ),
        (
            {"events": "user_id,item_id\nu,a\n", "item_vectors": "item_id,v0\na,1\na,2\n"},
            r"\(item_id\) is unique: 1 offending row",
        ),
    ],
)
def test_inputs_that_would_give_wrong_numbers_are_refused(tmp_path, files, message):
    with pytest.raises(EarspanError, match=message):
        build(project_from(tmp_path, **files))
