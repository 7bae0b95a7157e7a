"""Change over time on one simulated service, against the other tables and the planted truth."""

import duckdb
import pandas as pd
import pytest

from earspan import connect
from earspan.answers.stability import READS, answers
from earspan.report.stability import sentences
from tests.support import build, frame, project_from, rows, simulated_project, value

EVERYONE = "attribute = 'all'"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    dials = {"users": 400, "sessions_per_year": 25, "session_length": 6, "drift": 0.4}
    folder = simulated_project(tmp_path_factory.mktemp("stability"), **dials)
    build(folder, up_to=[*READS, "user_year_diversity", "user_month_diversity"])
    return folder


def test_stability_is_that_of_the_yearly_and_monthly_tables(study):
    details = f"stability_details WHERE {EVERYONE}"
    yearly = "SELECT measure, users, spearman, complete FROM {} ORDER BY measure"
    pd.testing.assert_frame_equal(
        frame(study, yearly.format(f"{details} AND grain = 'year'")),
        frame(study, yearly.format("stability")),
    )
    years = frame(study, "FROM user_year_diversity WHERE round(plays * vector_coverage) >= 10")
    for measure in ("gs_score", "diversity_percentile"):
        both = years.pivot_table(measure, "user_id", "year").dropna()
        assert rows(
            study, f"SELECT users, spearman FROM stability WHERE measure = '{measure}'"
        ) == [pytest.approx((len(both), both.corr("spearman").iloc[0, 1]))]
    months = frame(study, "FROM user_month_diversity WHERE round(plays * vector_coverage) >= 10")
    july = months.pivot_table("gs_score", "user_id", "month")[["2023-07-01", "2024-07-01"]].dropna()
    assert rows(
        study,
        f"SELECT users, spearman FROM {details} AND measure = 'gs_score' "
        "AND first_day = '2023-07-01'",
    ) == [pytest.approx((len(july), july.corr("spearman").iloc[0, 1]))]
    drifted = f"SELECT bool_and(gap_high < 0) FROM {details} AND grain = 'year'"
    assert value(study, drifted)


def test_those_who_broaden_move_to_organic_listening(study):
    shifts = frame(study, f"FROM context_shifts WHERE {EVERYONE} AND level = 'channel'")
    assert (shifts.log_odds_ratio_low > 0).tolist() == [True, False] * 2
    assert shifts.source.tolist() == ["organic", "programmed"] * 2
    assert shifts.groupby("measure").broadening_after.sum().tolist() == pytest.approx([1, 1])


def said(folder, change="SELECT 1"):
    """The answers and the report's sentences, after a change to a copy of the tables."""
    with connect(folder) as published, duckdb.connect() as db:
        for name in ("dataset", "stability", "stability_details", "context_shifts"):
            db.from_arrow(published.sql(f"FROM {name}").to_arrow_table()).create(name)
        db.execute(f"SET VARIABLE comparisons_min_group_size = 20; {change}")
        found = [*answers(db)]
        db.execute("CREATE TABLE answers (question TEXT, verdict TEXT)")
        for answer in found:
            db.execute("INSERT INTO answers VALUES (?, ?)", [answer.question, answer.verdict])
        return found, " ".join(sentence.text for sentence in sentences(db))


@pytest.mark.parametrize(
    ("change", "verdict", "words"),
    [
        ("users = users", "lower", "From 2023 to 2024, people's breadth changed"),
        ("gap_high = 0.1", "no_clear_difference", "if nobody changed"),
        ("coverage = 0.3", "cannot_tell", "only 30%"),
        ("gap_low = NULL", "cannot_tell", "four listening days"),
        ("gap = 0.2, gap_low = 0.1, gap_high = 0.3", "cannot_tell", "opposite ways"),
    ],
)
def test_only_a_sound_gap_is_a_change_and_only_then_has_anyone_broadened(
    study, change, verdict, words
):
    (answer,), report = said(study, f"UPDATE stability_details SET {change}")
    assert answer.verdict == verdict
    assert words in answer.sentence
    assert ("who broadened" in report) == (verdict == "lower")


def tiny(folder, users_by_year):
    """User u plays u + 1 songs of their own tag each, on 1 January, on the 15th of each month
    and on 31 December. The log ends in June of its last year."""
    days = ["01-01", *(f"{month:02}-15" for month in range(1, 13)), "12-31"]
    events = "user_id,item_id,played_at\n" + "".join(
        f"u{user},s{song},{year}-{day} 12:{song:02}:00\n"
        for year, users in users_by_year.items()
        for day in days[: 7 if year == max(users_by_year) else None]
        for user in range(users)
        for song in range(user + 1)
    )
    tags = "item_id,tag\n" + "".join(f"s{song},t{song}\n" for song in range(30))
    settings = ("comparisons.min_streams=5", "embeddings.epochs=1")
    build(project_from(folder, *settings, events=events, item_tags=tags), up_to=READS)
    return folder


@pytest.mark.parametrize(
    ("users_by_year", "words"),
    [
        ({2020: 22, 2021: 22, 2022: 22, 2023: 22}, "From 2021 to 2022, "),
        ({2020: 6, 2021: 6, 2022: 22, 2023: 22}, "From 2022 to 2023 (a year is incomplete), "),
        ({2022: 6, 2023: 6}, "It takes 20 users"),
        ({2022: 2, 2023: 2}, "Too few users"),
    ],
)
def test_the_answer_is_of_the_latest_pair_that_can_give_one(tmp_path, users_by_year, words):
    (answer,), _ = said(tiny(tmp_path, users_by_year))
    assert words in answer.sentence
    assert (answer.verdict == "cannot_tell") or "From" in words
    assert answer.verdict != "lower"


def test_years_that_are_not_consecutive_are_not_compared(tmp_path):
    (answer,), report = said(tiny(tmp_path, {2020: 6, 2022: 6}))
    assert (answer.verdict, report) == ("cannot_tell", "")
    assert "two consecutive years" in answer.sentence
