"""Change over time on one simulated service, against the other tables and the planted truth."""

import pandas as pd
import pytest

from tests.support import build, frame, rows, simulated_project, value

EVERYONE = "attribute = 'all'"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    dials = {"users": 400, "sessions_per_year": 25, "session_length": 6, "drift": 0.4}
    folder = simulated_project(tmp_path_factory.mktemp("stability"), **dials)
    build(folder, up_to=["stability", "stability_details", "user_month_diversity"])
    return folder


def test_stability_is_that_of_the_yearly_and_monthly_tables(study):
    details = f"stability_details WHERE {EVERYONE}"
    yearly = "SELECT measure, users, spearman, complete FROM {} ORDER BY measure"
    pd.testing.assert_frame_equal(
        frame(study, yearly.format(f"{details} AND grain = 'year'")),
        frame(study, yearly.format("stability")),
    )
    months = frame(study, "FROM user_month_diversity WHERE round(plays * vector_coverage) >= 10")
    july = months.pivot_table("gs_score", "user_id", "month")[["2023-07-01", "2024-07-01"]].dropna()
    assert rows(
        study,
        f"SELECT users, spearman FROM {details} AND measure = 'gs_score' "
        "AND first_day = '2023-07-01'",
    ) == [pytest.approx((len(july), july.corr("spearman").iloc[0, 1]))]
    drifted = f"SELECT bool_and(spearman_high < reliability) FROM {details} AND grain = 'year'"
    assert value(study, drifted)


def test_those_who_broaden_move_to_organic_listening(study):
    shifts = frame(study, f"FROM context_shifts WHERE {EVERYONE} AND level = 'channel'")
    assert (shifts.log_odds_ratio_low > 0).tolist() == [True, False] * 2
    assert shifts.source.tolist() == ["organic", "programmed"] * 2
    assert shifts.groupby("measure").broadening_after.sum().tolist() == pytest.approx([1, 1])
