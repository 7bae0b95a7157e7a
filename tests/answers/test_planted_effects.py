"""Each statistic finds what the simulator planted, and nothing where nothing was."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.support import build, frame, rows, simulated_project, value

TEN_TO_ONE = {"users": 500, "years": 1, "programmed": 1 / 11, "sessions_per_year": 50}


def channel_gap(folder, **dials):
    build(simulated_project(folder, **TEN_TO_ONE | dials), up_to=["channel_gap"])
    gap = frame(folder, "FROM channel_gap")
    assert sorted(gap.measure) == ["gs_score", "herfindahl"]
    assert (gap.users > 200).all()
    assert (gap.users + gap.users_left_out == 500).all()
    return gap


@pytest.mark.parametrize(
    ("one_style", "mixed_sessions"),
    [(0, 0), (1, 0), (1, 1)],
    ids=["free sessions", "sessions in one style", "one style and both channels in a session"],
)
def test_one_taste_behind_both_channels_shows_no_gap(tmp_path, one_style, mixed_sessions):
    gap = channel_gap(tmp_path, narrowing=0, one_style=one_style, mixed_sessions=mixed_sessions)
    assert gap.share_organic_broader.between(0.44, 0.56).all()
    assert ((gap.breadth_ratio_low < 1) & (gap.breadth_ratio_high > 1)).all()
    assert (gap.raw_share > 0.6).all()


def test_a_planted_gap_is_found(tmp_path):
    gap = channel_gap(tmp_path, narrowing=0.4)
    assert (gap.share_low > 0.55).all()
    assert (gap.breadth_ratio_high < 0.9).all()
    above_diagonal = (
        "SELECT sum(users * sign(organic_decile - programmed_decile)) / sum(users) "
        "FROM channel_joint WHERE basis = 'equal_size' GROUP BY measure"
    )
    assert all(lead > 0.15 for (lead,) in rows(tmp_path, above_diagonal))


def test_both_papers_measures_tell_generalists_from_specialists(built_service):
    truth = pd.DataFrame(json.loads((built_service / "input/truth.json").read_text())["users"])
    users = frame(built_service, "FROM user_diversity").merge(truth)
    breadth = users[["herfindahl", "herfindahl_calibrated", "diversity_percentile"]]
    breadth = breadth.assign(gs_score=-users.gs_score)
    assert (breadth.corrwith(users.effective_styles, method="spearman") > 0.7).all()


def test_lasting_taste_is_stable(tmp_path):
    build(simulated_project(tmp_path, drift=0), up_to=["stability"])
    assert value(tmp_path, "SELECT count(*) FROM stability WHERE spearman_low > 0.4") == 3


def test_taste_that_is_dealt_anew_each_year_is_not_stable(tmp_path):
    folder = simulated_project(tmp_path, users=300, sessions_per_year=15)
    events = pd.read_csv(folder / "input/events.csv")
    users = events.user_id.unique()
    dealt = dict(zip(users, np.random.default_rng(0).permutation(users), strict=True))
    later = events.played_at >= "2024"
    events.loc[later, "user_id"] = events.user_id[later].map(dealt)
    events.to_csv(folder / "input/events.csv", index=False)
    build(folder, up_to=["stability"])
    assert value(folder, "SELECT count(*) FROM stability WHERE abs(spearman) < 0.15") == 3
