"""Experiments from files to tables, on inputs that can be worked out by hand."""

import re
import shutil
from datetime import date

import pandas as pd
import pytest

from earspan import EarspanError
from earspan.sources.simulation.service import Service
from earspan.sources.simulation.simulator import simulate
from tests.support import build, change_setting, frame, project_from, rows, value

HEADER = "experiment,user_id,arm,started_at,ended_at\n"
OLD, NEW = ([f"{arm}{number}" for number in range(6)] for arm in ("old", "new"))
SETTINGS = (
    "timezone=Asia/Tokyo",
    "comparisons.min_group_size=5",
    "comparisons.min_streams=2",
    'experiments.arm_order=["old", "new"]',
    'exclude.users=["bot"]',
    "experiments.allocation.planned={old = 1, new = 40}",
)


def assigned(experiment, arm, users, start="2024-03-01", end="2024-03-04"):
    return "".join(f"{experiment},{user},{arm},{start},{end}\n" for user in users)


def both_arms(experiment, *days):
    return assigned(experiment, "old", OLD, *days) + assigned(experiment, "new", NEW, *days)


def events():
    plays = [("bot", "a", "2024-03-02 12:00", 60)] * 50
    for number, (old, new) in enumerate(zip(OLD, NEW, strict=True)):
        plays += [(old, "a", "2024-03-02 12:00", 60)] * number
        plays += [(new, "b", "2024-03-03 12:00", 60)] * (2 * number)
        plays += [(old, "a", "2024-03-02 13:00", 5)] * (number > 0)
        # Before it, the old arm heard two songs and the new arm one. old0 and new0 heard nothing.
        plays += [(old, song, "2024-02-20 12:00", 60) for song in "ab" * (number > 0)]
        plays += [(new, song, "2024-02-20 12:00", 60) for song in "aa" * (number > 0)]
    plays += [
        ("old1", "a", "2024-02-29T15:00:00Z", 60),  # its first moment, in Tokyo
        ("old1", "a", "2024-03-03T15:00:00Z", 60),  # its end, which is excluded
        ("old1", "a", "", 60),
        ("new1", "b", "2024-02-01 23:59", 60),  # a minute before the 28 days
        ("other", "a", "2024-03-06 12:00", 60),
    ]
    lines = (f"{user},{song},{time},{seconds}000\n" for user, song, time, seconds in plays)
    return "user_id,item_id,played_at,ms_played\n" + "".join(lines)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    crowd = [f"idle{number}" for number in range(200)]
    assignments = [
        both_arms("plain") * 2,
        assigned("plain", "old", ["bot"]),
        assigned("staggered", "old", OLD[:3], "2024-03-02 12:30"),
        assigned("staggered", "old", OLD[3:]),
        assigned("staggered", "new", NEW[:3], "2024-03-02 12:30"),
        assigned("staggered", "new", NEW[3:]),
        both_arms("overrun", "2024-03-01", "2024-03-11"),
        assigned("overrun", "new", ["latecomer"], "2024-03-09", "2024-03-11"),
        both_arms("open", "2024-03-01", ""),
        both_arms("future", "2025-01-01", "2025-01-08"),
        *(both_arms(name) + assigned(name, "new", crowd) for name in ("planned", "lopsided")),
        assigned("ramp", "old", OLD + crowd[:20]),
        assigned("ramp", "new", NEW + crowd[20:40], "2024-03-03"),
        both_arms("three") + assigned("three", "few", crowd[:4]),
        assigned("strangers", "old", crowd[:6]) + assigned("strangers", "new", crowd[6:12]),
    ]
    folder = project_from(
        tmp_path_factory.mktemp("experiments"),
        *SETTINGS,
        events=events(),
        item_vectors="item_id,v0,v1\na,1,0\nb,0,1\n",
        assignments=HEADER + "".join(assignments),
    )
    build(folder, up_to=["experiment_effects"])
    return folder


def effect(project, experiment, metric, columns="treatment_mean, control_mean, lift"):
    return rows(
        project,
        f"SELECT {columns} FROM experiment_effects "
        f"WHERE experiment = '{experiment}' AND metric = '{metric}' AND segment = 'all'",
    )


def about(project, experiment, columns="caveat"):
    (row,) = rows(project, f"SELECT {columns} FROM experiments WHERE experiment = '{experiment}'")
    return row


def test_means_are_per_assigned_user_within_the_window(project):
    assert effect(project, "plain", "streams") == [pytest.approx((30 / 6, 16 / 6, 30 / 16 - 1))]
    assert effect(project, "plain", "skips") == [pytest.approx((0, 5 / 6, -1))]
    assert effect(project, "plain", "listened", "treatment, control, lift") == [("new", "old", 0)]
    found = about(project, "plain", "first_day, last_day, complete, arm_users, caveat")
    assert found == (date(2024, 3, 1), date(2024, 3, 3), True, [6, 6], None)


def test_each_user_counts_from_their_own_entry(project):
    # old1 loses two streams and old2 two.
    assert effect(project, "staggered", "streams") == [pytest.approx((5, 2, 1.5))]


def test_segments_come_from_the_28_days_before(project):
    users = frame(project, "FROM experiment_users WHERE experiment = 'plain'").set_index("user_id")
    assert users["segment"].dropna().to_dict() == {
        **dict.fromkeys(OLD[1:], "generalists"),
        **dict.fromkeys(NEW[1:], "specialists"),
    }
    assert users.loc[["new0", "new1", "old1"], "pre_streams"].tolist() == [0, 2, 2]


def test_an_experiment_that_outruns_the_log_says_so(project):
    assert effect(project, "overrun", "streams") == [pytest.approx((5, 17 / 6, 30 / 17 - 1))]
    assert effect(project, "open", "streams") == effect(project, "overrun", "streams")
    found = about(project, "overrun", "complete, users, users_outside_log, caveat")
    assert found == (False, 12, 1, "The log has events on only 5 of its 10 days.")
    assert "no end" in about(project, "open")[0]


@pytest.mark.parametrize(
    ("experiment", "why"),
    [("future", "0 of its 7 days"), ("strangers", "same user ids"), ("ramp", "different times")],
)
def test_what_cannot_be_compared_has_a_reason_and_no_number(project, experiment, why):
    assert effect(project, experiment, "streams") == []
    assert why in about(project, experiment)[0]


def test_a_small_arm_is_withheld_and_the_others_are_compared(project):
    assert effect(project, "three", "streams", "treatment, control") == [("new", "old")]
    assert "few is withheld" in about(project, "three")[0]
    assert value(project, "SELECT count(*) FROM experiment_effects WHERE segment <> 'all'") == 0


def test_sizes_are_checked_against_the_intended_ones(project):
    assert about(project, "planned") == (None,)
    assert "lost users, so new (206 users" in about(project, "lopsided")[0]
    assert rows(project, "FROM experiment_effects WHERE experiment = 'lopsided'") == []
    failed = "SELECT check_name, observed, blocking FROM check_results WHERE NOT passed"
    assert rows(project, failed) == [("sample_ratio", 1, False)]


def test_a_changed_allocation_is_checked_against_the_arms(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy")
    change_setting(copy, "new = 40", "newer = 40")
    with pytest.raises(EarspanError, match="planned gives no size for the arm new"):
        build(copy, up_to=["experiment_effects"])


def test_a_source_without_skips_has_no_skip_metrics(tmp_path):
    plays = "".join(f"{user},a,2024-03-02\n" for user in NEW[1:])
    project_from(
        tmp_path,
        *SETTINGS[:4],
        events="user_id,item_id,played_at\n" + plays,
        assignments=HEADER + both_arms("e"),
    )
    build(tmp_path, up_to=["analyses"])
    found = rows(tmp_path, "SELECT metric, lift, round(difference, 2) FROM experiment_effects")
    assert found == [("streams", None, 0.83), ("listened", None, 0.83)]
    reasons = dict(rows(tmp_path, "SELECT analysis, reason FROM analyses WHERE NOT available"))
    assert "experiments" not in reasons
    assert "skipped or ms_played" in reasons["experiment_skips"]
    assert "too little to train" in reasons["experiment_segments"]


def test_faulty_assignments_fail_checks_that_say_where(tmp_path):
    faulty = [
        assigned("e", "old", ["secret", "b"]),
        assigned("e", "new", ["secret"]),
        assigned("e", "new", ["c"], end="2024-03-01"),
        assigned("e", "Old.", ["d"]),
        assigned("e f", "old", ["d"]) + assigned("e\N{NO-BREAK SPACE}f", "new", ["b"]),
    ]
    project_from(tmp_path, events="user_id,item_id\nb,a\n", assignments=HEADER + "".join(faulty))
    with pytest.raises(EarspanError) as error:
        build(tmp_path, up_to=["assignments"])
    two_arms, backwards, spelling = str(error.value).split("; ")
    assert two_arms.endswith("input/assignments.csv row 2, input/assignments.csv row 4.")
    assert backwards.endswith("assignments.csv row 5.")
    assert re.findall(r"row (\d+)", spelling) == ["2", "6", "7", "8"]
    assert "secret" not in str(error.value)


@pytest.mark.slow
def test_later_listening_touches_no_segment(tmp_path):
    log = simulate(Service(users=80, years=1, playlists=0, songs_per_style=10)).events
    later = log["played_at"] >= "2023-07-01"
    users = sorted(set(log["user_id"]))
    days = ("2023-07-01", "2023-08-01")
    assignments = assigned("e", "a", users[::2], *days) + assigned("e", "b", users[1::2], *days)
    found = []
    for name, item in (
        ("same", log["item_id"]),
        ("changed", log["item_id"].mask(later, "song00001")),
    ):
        folder = project_from(
            tmp_path / name,
            "embeddings.epochs=10",
            events=log.assign(item_id=item).to_csv(index=False),
            assignments=HEADER + assignments,
        )
        build(folder, up_to=["experiment_users"])
        found.append(frame(folder, "FROM experiment_users ORDER BY user_id"))
    assert found[0]["segment"].count() > 40
    assert found[0]["diversity"].mean() > 0.1 > found[1]["diversity"].max()
    pd.testing.assert_frame_equal(*(users.filter(regex="segment|pre_") for users in found))


@pytest.mark.slow
def test_the_demo_gives_the_talks_table(demo):
    table = frame(
        demo,
        "FROM experiment_effects WHERE segment <> 'all' AND metric IN ('streams', 'skips') "
        "AND (treatment, control) IN (('relevance', 'popularity'), ('learned', 'relevance'))",
    )
    assert len(table) == 8
    assert (table["lift_high"] - table["lift_low"] < 0.35).all()
    assert (table.query("control == 'popularity' and metric == 'streams'")["lift_low"] > 0).all()
    assert value(demo, "SELECT bool_and(available) FROM analyses WHERE analysis LIKE 'experiment%'")
    comment = "SELECT comment FROM duckdb_tables() WHERE table_name = 'experiment_effects'"
    assert value(demo, comment).startswith("Simulated data.")
