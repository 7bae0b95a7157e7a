"""The study's tables on one simulated service, against the other tables and the planted truth."""

import json

import numpy as np
import pandas as pd
import pytest

from earspan import connect
from earspan.report.findings import findings
from tests.support import build, frame, rows, simulated_project, value

EVERYONE = "attribute = 'all'"
SUMMARIES = (
    *("breadth_distribution", "channel_contrasts", "stability_details", "context_shifts"),
    *("outcome_rates", "segment_outcome_effects"),
)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = simulated_project(
        tmp_path_factory.mktemp("study"),
        'outcomes.adjust_for=["Country", "age"]',
        **{"users": 400, "sessions_per_year": 25, "session_length": 6, "editorial_relief": 1},
        **{"drift": 0.4, "broad_loyalty": 3, "broad_conversion": 3},
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("earspan.store.listening.EVENTS_PER_SHARD", 70_000)
        build(folder)
    return folder


def test_every_analysis_is_available_and_the_findings_say_they_are_simulated(study):
    of_the_study = "NOT regexp_matches(analysis, '^(experiment|ranker|attribute|week)')"
    assert rows(study, f"FROM analyses WHERE NOT available AND {of_the_study}") == []
    assert rows(study, "FROM check_results WHERE NOT passed") == []
    with connect(study) as db:
        assert "simulated" in next(iter(findings(db)))
    said = value(study, "SELECT string_agg(text, ' ') FROM report")
    assert all(words in said for words in ("Churn is less", "who broadened", "within a session"))


@pytest.mark.parametrize("measure", ["gs_score", "item_entropy", "item_gini"])
def test_the_distribution_is_that_of_user_diversity(study, measure):
    users = frame(study, "FROM user_diversity")
    fifth = ((users.plays.rank() - 0.5) / len(users) * 5).astype(int)
    groups = [users[fifth == n] for n in range(5)] + [users]
    found = frame(
        study,
        f"SELECT users, p10, p50, p95 FROM breadth_distribution WHERE {EVERYONE} "
        f"AND measure = '{measure}' ORDER BY activity_quintile",
    )
    expected = [[len(group), *group[measure].quantile([0.1, 0.5, 0.95])] for group in groups]
    np.testing.assert_allclose(found, expected)


def test_the_overall_contrast_is_channel_gap_and_everyone_is_counted(study):
    channels = f"channel_contrasts WHERE {EVERYONE} AND level = 'channel'"
    assert rows(
        study, f"SELECT users, share, raw_share FROM {channels} AND grain = 'all' ORDER BY measure"
    ) == rows(
        study, "SELECT users, share_organic_broader, raw_share FROM channel_gap ORDER BY measure"
    )
    by_month = (
        f"SELECT DISTINCT first_day, users + users_left_out FROM {channels} AND grain = 'month'"
    )
    listening = "SELECT month, count(*) FROM user_month_diversity WHERE plays > 0 GROUP BY month"
    assert set(rows(study, listening)) >= set(rows(study, by_month)) != set()


def test_only_the_contexts_that_narrow_are_found_to(study):
    gaps = frame(study, f"FROM channel_contrasts WHERE {EVERYONE} AND grain = 'all'")
    narrowing = gaps.compared.isin(
        ["programmed", "algorithmic", "total", "radio", "autoplay", "algorithmic_playlist"]
    )
    assert narrowing.sum() == 14
    assert (gaps[narrowing].gap_low > 0).all()
    assert gaps[~narrowing].share.between(0.4, 0.6).all()


def test_outcomes_are_the_planted_ones_and_go_with_breadth(study):
    truth = pd.DataFrame(json.loads((study / "input/truth.json").read_text())["users"])
    users = frame(study, "FROM user_outcomes WHERE outcome <> 'inactivity'").merge(truth)
    assert len(users) == 400
    assert (users.happened == users.switches).all()
    assert (users.premium == (users.outcome == "churn")).all()
    effects = frame(study, "FROM outcome_effects")
    sign = np.where(effects.outcome == "conversion", 1, -1)
    assert (effects[["effect_low", "effect_high"]].mul(sign, axis=0) > 0).all(axis=None)
    assert (
        effects.adjusted_for.tolist() == ["activity, long-run activity, tenure, age, country"] * 6
    )
    verdicts = dict(rows(study, "SELECT question, verdict FROM answers"))
    assert [verdicts[name] for name in effects.outcome.unique()] == ["lower", "higher", "lower"]


def test_a_segments_rate_is_that_of_its_users(study):
    cell = "segment = 'BR' AND measure = 'gs_score'"
    cell += " AND activity_group IS NULL AND breadth_group IS NULL"
    assert rows(
        study, f"SELECT outcome, users, cases FROM outcome_rates WHERE {cell} ORDER BY 1"
    ) == rows(
        study,
        "SELECT outcome, count(*), count_if(happened) FROM user_outcomes JOIN user_attributes "
        "USING (user_id) WHERE value = 'BR' AND vector_concentration IS NOT NULL "
        "GROUP BY 1 ORDER BY 1",
    )


@pytest.mark.parametrize("table", SUMMARIES)
def test_every_summary_is_cut_by_country_and_the_small_one_is_withheld(study, table):
    assert 0 < value(study, "SELECT count(*) FROM user_attributes WHERE value = 'IS'") < 20
    segments = value(study, f"SELECT list(DISTINCT segment ORDER BY segment) FROM {table}")
    assert segments == ["BR", "JP", "SE", "all"]
