import tomllib
from datetime import UTC, datetime

import pytest

from earspan.measures.assignment import arm_of
from earspan.settings.experiments import Experiments
from tests.support import staged, write_files

ARMS = ("--arm", "old=3", "--arm", "new")


@pytest.fixture
def assign(cli, tmp_path):
    def call(users, *options, output="assignments.csv"):
        file = write_files(tmp_path / "given", people=users) / "people.csv"
        common = ("--experiment", "my trial", "--start", "2024-02-26", "-o", tmp_path / output)
        return cli("assign", file, *common, *options)

    return call


@pytest.mark.parametrize(
    ("output", "odd"), [("assignments.csv", 'a,"b'), ("assignments.jsonl", "=1+1")]
)
def test_the_file_reads_back_with_each_users_own_arm(assign, tmp_path, output, odd):
    users = ["007", "7", "NA", "Zoë", odd]
    listed = "".join('SE;"{}"\n'.format(user.replace('"', '""')) for user in [*users, " 7 "])
    status, printed, _ = assign("country;User ID\n" + listed, *ARMS, output=output)
    assert status == 0
    events = write_files(tmp_path, events="user_id,item_id\n7,a\n") / "events.csv"
    found = staged(
        [events, tmp_path / output],
        "SELECT user_id, arm, epoch(started_at), epoch(ended_at - started_at) / 86400 "
        "FROM staged_assignments WHERE experiment = 'my trial'",
    )
    start = datetime(2024, 2, 26, tzinfo=UTC).timestamp()
    weights = {"new": 1, "old": 3}
    assert sorted(found) == sorted((u, arm_of("my trial", u, weights), start, 7) for u in users)
    suggested = Experiments(**tomllib.loads(printed.partition("earspan.toml\n")[2]))
    assert suggested == Experiments(arm_order=("old", "new"), allocation={"my trial": weights})


@pytest.mark.parametrize(
    ("users", "options", "message"),
    [
        ("user_id\na\n", ("--arm", "a"), "two arms"),
        ("user_id\na\n", ("--arm", "a", "--arm", "A"), "each once"),
        ("user_id\na\n", ("--arm", "a=0", "--arm", "b"), "above 0"),
        ("user_id\na\n", ("--arm", "a=half", "--arm", "b"), "above 0"),
        ("user_id\n", ARMS, "no user"),
        ("user_id,age\na,1\n,2\n", ARMS, "row 3"),
        ("member,age\na,1\n", ARMS, "columns.users.user_id"),
        ("user_id\n=1+1\n", ARMS, "jsonl"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(assign, tmp_path, users, options, message):
    status, _, errors = assign(users, *options)
    assert status == 1
    assert message in errors
    assert not (tmp_path / "assignments.csv").exists()


def test_an_existing_file_is_kept(assign, tmp_path):
    write_files(tmp_path, assignments="earlier")
    assert assign("user_id\na\n", *ARMS)[0] == 1
    assert (tmp_path / "assignments.csv").read_text() == "earlier"
