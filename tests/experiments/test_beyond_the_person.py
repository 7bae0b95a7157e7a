"""An arm as a whole, and each channel by itself, against pandas."""

import numpy as np
import pandas as pd
import pytest

from tests.support import build, frame, simulated_project

PAIR = "treatment = 'relevance' AND control = 'popularity'"


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    dials = {"users": 150, "years": 1, "sessions_per_year": 200, "songs_per_style": 30}
    folder = simulated_project(
        tmp_path_factory.mktemp("trial"), experiment=True, spillover=0.8, **dials
    )
    build(folder, up_to=["experiment_effects"])
    heard = frame(
        folder,
        """SELECT arm, user_id, item_id, artist, channel FROM interactions
        JOIN assignments USING (user_id) JOIN items USING (item_id)
        WHERE plays > 0 AND played_at >= started_at AND played_at < ended_at""",
    )
    return folder, heard


@pytest.mark.parametrize(("level", "column"), [("item", "item_id"), ("artist", "artist")])
def test_collective_diversity_is_over_pairs_of_different_users(trial, level, column):
    folder, heard = trial
    (row,) = frame(
        folder, f"FROM experiment_collective WHERE {PAIR} AND level = '{level}'"
    ).itertuples()
    for arm, found in (
        ("relevance", row.treatment_diversity),
        ("popularity", row.control_diversity),
    ):
        own = heard[heard["arm"] == arm]
        shares = pd.crosstab(own["user_id"], own[column], normalize="index").to_numpy()
        meeting = (shares @ shares.T)[~np.eye(len(shares), dtype=bool)].mean()
        assert found == pytest.approx(1 / meeting)
    assert row.lift == pytest.approx(row.treatment_diversity / row.control_diversity - 1)


def test_a_planted_spillover_shows_in_organic_listening(trial):
    folder, heard = trial
    rows = (
        f"FROM experiment_channel_effects WHERE {PAIR} AND segment = 'all' AND channel = 'organic'"
    )
    organic = frame(folder, rows).set_index("metric")
    streams = ((heard["arm"] == "relevance") & (heard["channel"] == "organic")).sum()
    assert organic.loc["streams", ["treatment_mean", "treatment_users"]].prod() == pytest.approx(
        streams
    )
    assert organic.loc["tag_diversity", "lift_high"] < 0
