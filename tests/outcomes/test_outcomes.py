"""Plans, attributes and outcomes, on small inputs worked out by hand."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from earspan import EarspanError, connect
from earspan.answers import outcomes
from earspan.scaffold import init_project
from tests.support import (
    build,
    change_setting,
    frame,
    opened,
    project_from,
    rows,
    shared,
    simulated_project,
    value,
    write_files,
)

FEBRUARY = ("outcomes.as_of=2024-02-01", "outcomes.lookback_days=31", "outcomes.horizon_days=29")
HEADER = "user_id,plan,started_at,ended_at\n"
PLANS = f"""{HEADER}stays,Premium,2023-12-01,9999-12-31
stays,premium,2023-12-01,
lapses,premium,2024-01-01,2024-02-10
on_the_day,premium,2024-01-01,2024-02-01
on_the_day,free,2024-02-01,
returns,premium,2024-01-01,2024-02-10
returns,premium,2024-02-20,
renews,premium,2024-01-01,2024-01-31
renews,premium,2024-02-01,2024-02-29
renews,premium,2024-03-01,2024-03-31
converts,free,2024-01-01,2024-02-15
converts,premium,2024-02-15,
too_late,free,2024-01-01,2024-03-02
too_late,premium,2024-03-02,
joins_later,premium,2024-02-05,
garbled,premium,2024-01-01,2024-02-10
garbled,premium,soon,
"""
LISTENERS = dict.fromkeys(line.split(",")[0] for line in PLANS.splitlines()[1:])
EVENTS = (
    "user_id,item_id,played_at\n"
    + "".join(f"{user},a,2024-01-20\n" for user in LISTENERS)
    + "stays,a,2023-12-31\nstays,b,2024-01-31T23:59:59\nstays,c,2024-02-01\nstays,c,\n"
    + "lapses,a,2024-03-01\n"
)
TAGS = "item_id,tag\na,rock\nb,jazz\nc,folk\n"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = project_from(
        tmp_path_factory.mktemp("plans"),
        *(*FEBRUARY, "streams.max_rejected_share=0.1", "comparisons.min_streams=2"),
        events=EVENTS,
        item_tags=TAGS,
        subscriptions=PLANS,
        users="ID,Country,problem\nstays,NA,\nstays,NA,\nlapses,,none\n",
    )
    build(folder, up_to=["analyses"])
    return folder


def reason(folder, analysis):
    query = f"SELECT reason FROM analyses WHERE NOT available AND analysis = '{analysis}'"
    return value(folder, query)


def answers(folder):
    with connect(folder) as db:
        return {answer.question: answer for answer in outcomes.answers(db)}


def test_who_churns_and_who_converts(small):
    query = "SELECT user_id, outcome, happened FROM user_outcomes WHERE outcome <> 'inactivity'"
    assert set(rows(small, query)) == {
        ("stays", "churn", False),
        ("lapses", "churn", True),
        ("on_the_day", "churn", True),
        ("returns", "churn", False),
        ("renews", "churn", False),
        ("garbled", "churn", None),
        ("converts", "conversion", True),
        ("too_late", "conversion", False),
    }


def test_listening_is_measured_in_the_lookback_and_inactivity_in_the_horizon(small):
    assert rows(
        small,
        "SELECT happened, plays, active_days, earlier_active_days, tenure_days, herfindahl "
        "FROM user_outcomes WHERE outcome = 'inactivity' AND user_id IN ('lapses', 'stays')",
    ) == [(True, 1, 1, 0, 31, None), (False, 2, 2, 1, 62, 2)]


def test_breadth_is_how_alike_streams_from_different_days_are(tmp_path):
    plays = ["a,2024-01-30", "a,2024-01-30", "b,2024-01-30", "a,2024-02-02", "untagged,2024-02-02"]
    events = "user_id,item_id,played_at\n" + "".join(f"u,{play}\n" for play in plays)
    events += "one_day,a,2024-02-02\n" * 3
    settings = "outcomes.as_of=2024-02-10", "comparisons.min_streams=2"
    build(project_from(tmp_path, *settings, events=events, item_tags=TAGS), up_to=["user_outcomes"])
    query = "SELECT herfindahl, tag_concentration, tag_coverage FROM user_outcomes ORDER BY user_id"
    assert rows(tmp_path, query) == [(1, None, 1), pytest.approx((1.6, 2 / 3, 0.8))]


def test_attributes_are_text(small):
    assert rows(small, "FROM user_attributes") == [
        ("lapses", "problem", "none"),
        ("stays", "country", "NA"),
    ]


def test_too_little_data_gives_reasons_and_no_numbers(small):
    assert "days before 2024-02-01: 1." in reason(small, "churn")
    assert "20 users" in reason(small, "breadth_distribution")
    for table in ("outcome_effects", "outcome_rates", "breadth_distribution"):
        assert rows(small, f"FROM {table}") == []
    churn = answers(small)["churn"]
    assert churn.verdict == "cannot_tell"
    assert "known for 1 of 6 users at risk" in churn.sentence


def test_a_source_of_survivors_is_unfit_for_inactivity(small, tmp_path):
    folder = shutil.copytree(small, tmp_path / "survivors")
    with opened(folder) as context:
        db = context.db
        db.execute("INSERT INTO source_notes VALUES ('relative_time', 'Times are relative.')")
        db.execute("UPDATE table_status SET digest = 'another' WHERE table_name = 'source_notes'")
    build(folder, only=["user_outcomes", "analyses"])
    assert rows(folder, "FROM user_outcomes WHERE outcome = 'inactivity'") == []
    assert "unfit for inactivity" in reason(folder, "inactivity")
    assert answers(folder).keys() == {"churn", "conversion"}


def test_plans_count_only_as_far_as_they_are_known(small, tmp_path):
    folder = shutil.copytree(small, tmp_path / "stale")
    change_setting(folder, '"last_event"', "2024-02-28")
    build(folder, only=["user_outcomes", "analyses"])
    known = "SELECT DISTINCT outcome FROM user_outcomes WHERE happened IS NOT NULL"
    assert rows(folder, known) == [("inactivity",)]
    assert "do not cover the horizon from 2024-02-01 to 2024-02-29" in reason(folder, "churn")
    assert "do not cover the horizon of 29 days" in answers(folder)["churn"].sentence


def test_an_unfinished_horizon_is_unknown(tmp_path):
    events = shared("cases/method_partial_period/events.csv").read_text()
    folder = project_from(tmp_path, *FEBRUARY, events=events)
    counts = "SELECT count(*), count(happened), sum(happened::INT) FROM user_outcomes"
    build(folder, up_to=["user_outcomes"])
    assert rows(folder, counts) == [(4, 4, 1)]
    change_setting(folder, "2024-02-01", "2024-03-01")
    build(folder, up_to=["user_outcomes"])
    assert rows(folder, counts) == [(3, 0, None)]
    # A stray late event does not make the empty months before it part of the log.
    write_files(folder / "input", events=events + "u1,i1,2025-01-01T00:00:00Z\n")
    change_setting(folder, "horizon_days = 29", "horizon_days = 60")
    build(folder, up_to=["user_outcomes"])
    assert rows(folder, counts) == [(3, 0, None)]


@pytest.mark.parametrize(
    ("plans", "message", "named"),
    [
        ("zoe,free,2024-01-05,2024-01-01\n", "ends before it starts.*csv row 3", 1),
        ("zoe,free,2024-01-01,\nzoe,premium,2024-01-05,\n", "overlap.*row 3, .*row 4", 2),
    ],
)
def test_impossible_subscriptions_fail_a_check_that_names_them(tmp_path, plans, message, named):
    project_from(tmp_path, events=EVENTS, subscriptions=f"{HEADER}fine,free,2024-01-01,\n{plans}")
    with pytest.raises(EarspanError, match=message) as error:
        build(tmp_path, up_to=["subscriptions"])
    assert "zoe" not in str(error.value)
    offenders = rows(tmp_path, "SELECT offender FROM check_failures")
    assert [json.loads(row)["user_id"] for (row,) in offenders] == ["zoe"] * named


def test_a_misspelt_attribute_is_not_ignored(tmp_path):
    users = "user_id,country\nstays,SE\n"
    project_from(tmp_path, 'outcomes.adjust_for=["contry"]', events=EVENTS, users=users)
    with pytest.raises(EarspanError, match=r"value for contry.*attributes are: country"):
        build(tmp_path, up_to=["user_attributes"])


def test_listening_in_a_file_named_after_users_is_still_listening(tmp_path):
    files = write_files(tmp_path / "input", users_plays=EVENTS)
    assert [part.input for part in init_project(tmp_path, [str(files)]).parts] == ["events"]


def test_nothing_from_as_of_on_changes_measured_diversity(tmp_path):
    """The vectors come from listening, and the vocabulary is cut, so either could leak."""
    folder = simulated_project(
        tmp_path, "outcomes.as_of=2023-09-01", "tags.top=20", playlists=0, years=1
    )

    def measured():
        build(folder, up_to=["user_outcomes", "tag_vocabulary"])
        stored = "SELECT count(*) = (SELECT items FROM embedding_space) FROM item_embeddings"
        assert value(folder, stored)
        fit = [rows(folder, f"FROM {table}") for table in ("tag_vocabulary", "item_embeddings")]
        return frame(folder, "SELECT * EXCLUDE (happened) FROM user_outcomes"), fit

    with (folder / "input/item_tags.csv").open("a") as tags:
        tags.writelines(f"new{n},polka{k},5\n" for n in range(99) for k in range(9))
    before, fit_before = measured()
    events = pd.read_csv(folder / "input/events.csv")
    later = events[events.played_at >= "2023-09-01"]
    others = later.assign(
        user_id="a" + later.user_id, item_id=[f"new{n % 99}" for n in later.index]
    )
    changed = [events.drop(later.index), others, later.assign(played_at=None)]
    pd.concat(changed).to_csv(folder / "input/events.csv", index=False)
    after, fit_after = measured()
    assert all(old != new for old, new in zip(fit_before, fit_after, strict=True))
    assert before[["gs_score", "herfindahl"]].notna().mean().min() > 0.8
    pd.testing.assert_frame_equal(before, after, check_exact=True)


def daily_log(last_day, users=30):
    days = pd.date_range("2024-01-01", last_day)
    lines = (f"u{user},a,{day:%Y-%m-%d} 12:00\n" for user in range(users) for day in days)
    return "user_id,item_id,played_at\n" + "".join(lines)


@pytest.mark.parametrize(
    ("spells", "churned"),
    [
        (["2024-01-01,2024-01-31", "2024-02-01,2024-02-29"], False),
        (["2024-01-01,2024-02-01", "2024-02-01,2024-02-29"], True),
        (["2024-01-01,2024-02-29"], None),
    ],
    ids=["ends are last days", "ends are excluded", "no sign of which"],
)
def test_a_plan_that_ends_on_the_horizons_last_day(tmp_path, spells, churned):
    plans = "user_id,plan,started_at,ended_at\n" + "".join(f"u0,premium,{s}\n" for s in spells)
    project_from(tmp_path, *FEBRUARY, events=daily_log("2024-02-29"), subscriptions=plans)
    build(tmp_path, up_to=["user_outcomes"])
    assert rows(tmp_path, "SELECT happened FROM user_outcomes WHERE outcome = 'churn'") == [
        (churned,)
    ]


def test_a_wrong_clock_or_a_future_end_does_not_pass_for_recent_data(tmp_path):
    events = daily_log("2024-02-02") + "u0,a,2024-03-01 12:00\n"
    plans = "user_id,plan,started_at,ended_at\nu0,premium,2023-06-01,2024-06-01\n"
    build(
        project_from(tmp_path, *FEBRUARY, events=events, subscriptions=plans),
        up_to=["user_outcomes"],
    )
    window = "SELECT listening_known, last_plan_change::VARCHAR FROM outcome_window"
    assert rows(tmp_path, window) == [(False, "2023-06-01")]


def test_activity_is_counted_on_the_covered_days_since_a_user_came(tmp_path):
    # The log begins on 1 January and misses the 27th. Stray days before it outnumber its own.
    events = daily_log("2024-02-29", users=60)
    events = "".join(line for line in events.splitlines(True) if "01-27" not in line)
    events += "".join(f"u0,a,{day:%Y-%m-%d}\n" for day in pd.date_range("2023-10-01", "2023-12-31"))
    events += "".join(f"joiner,a,2024-01-{day}\n" for day in (23, 24, 24, 27, 28, 31))
    events += "subscriber,a,2024-01-30\n"
    plans = f"{HEADER}subscriber,free,2020-01-01,\n"
    project_from(tmp_path, *FEBRUARY, events=events, subscriptions=plans)
    build(tmp_path, up_to=["user_outcomes"])
    users = frame(tmp_path, "FROM user_outcomes WHERE outcome = 'inactivity'").set_index("user_id")
    users = users.loc[["u0", "u1", "joiner", "subscriber"]]
    assert users.tenure_days.tolist() == [31, 31, 9, 1492]
    assert users.filter(regex="^(early|middle|late)_").to_numpy().tolist() == [
        [9, 9, 9, 10, 10, 10, 10, 10, 10],
        [9, 9, 9, 10, 10, 10, 10, 10, 10],
        [2, 1, 2, 2, 1, 1, 3, 1, 1],
        [10, 0, 0, 10, 0, 0, 10, 1, 1],
    ]
    assert value(tmp_path, "SELECT listening_known FROM outcome_window")


def test_a_stub_first_day_in_or_before_the_lookback_moves_no_effect(tmp_path):
    """KuaiRand's sample begins with a day of 141 events, where others have 15,000."""
    source = shared("data/kuairand-sample")
    views = pd.concat(pd.read_parquet(file) for file in sorted(source.glob("*.parquet")))
    users = pd.read_csv(source / "user_features_pure.csv")
    users = users[users.user_active_degree == "full_active"]
    views = views[views.user_id.isin(users.user_id)].rename(columns={"video_id": "item_id"})
    tags = views[["item_id", "tag"]].drop_duplicates().dropna()
    views["played_at"] = pd.to_datetime(views.time_ms, unit="ms", utc=True)
    project_from(
        tmp_path,
        *("timezone=Asia/Shanghai", "comparisons.min_streams=5"),
        *("outcomes.horizon_days=6", "outcomes.lookback_days=7"),
        events=views[["user_id", "item_id", "played_at"]].to_csv(index=False),
        item_tags=tags.assign(tag=tags.tag.str.split(",")).explode("tag").to_csv(index=False),
        item_vectors=f"item_id,v0,v1\n{tags.item_id.iloc[0]},1,0\n{tags.item_id.iloc[1]},0,1\n",
    )

    def effect():
        build(tmp_path, up_to=["outcome_effects"])
        ends = "effect, effect_low, effect_high"
        return rows(tmp_path, f"SELECT {ends} FROM outcome_effects WHERE measure = 'herfindahl'")

    before_it = effect()
    change_setting(tmp_path, "lookback_days = 7", "lookback_days = 8")
    assert len(before_it) == 1
    np.testing.assert_allclose(before_it, effect(), atol=0.003)


def effect_row(measure, low, high, correction=0.0, coverage=1.0):
    labels = {"outcome": "churn", "measure": measure, "users": 800, "cases": 200}
    effect = {"effect": (low + high) / 2, "effect_low": low, "effect_high": high, "error": 0.02}
    return labels | effect | {"correction": correction, "coverage": coverage}


@pytest.mark.parametrize(
    ("by_vectors", "by_tags", "verdict", "words"),
    [
        ((-0.14, -0.06), (-0.12, -0.04), "lower", "-10.0 points (95% interval -14.0 to -6.0"),
        ((-0.14, -0.06), (0.04, 0.12), "mixed", "on a rate of 25.0% in 29 days"),
        ((-0.05, 0.03), (-0.04, 0.04), "no_clear_difference", "not clearly tied"),
        ((-0.09, 0.03, 0.03), (-0.04, 0.04), "cannot_tell", "Leftover confounding"),
        # One measure's doubt must not lower the bar for the other.
        ((-0.09, 0.03, 0.03), (-0.081, -0.001), "cannot_tell", "Leftover confounding"),
        ((-0.14, -0.06, 0, 0.2), (-0.04, 0.04), "no_clear_difference", "only 20%"),
    ],
)
def test_what_may_be_claimed(small, by_vectors, by_tags, verdict, words):
    effects = [effect_row("gs_score", *by_vectors), effect_row("herfindahl", *by_tags)]
    with connect(small) as db:
        db.register("outcome_effects", pd.DataFrame(effects))
        churn, *_ = outcomes.answers(db)
    assert churn.verdict == verdict
    assert words in churn.sentence
