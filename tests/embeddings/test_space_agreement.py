import numpy as np
import pandas as pd
import pytest

from earspan.measures.space_agreement import partial_spearman
from tests.support import build, frame, project_from, rows, value

USERS = """
    WITH heard AS (
        SELECT item_id, count(DISTINCT user_id) AS listeners
        FROM interactions WHERE plays > 0 GROUP BY ALL
    )
    SELECT gs_score, 1 / herfindahl AS tags, count(DISTINCT item_id) AS items,
        sum(streams.plays * ln(listeners)) / sum(streams.plays) AS popularity
    FROM interactions AS streams JOIN heard USING (item_id) JOIN user_diversity USING (user_id)
    WHERE streams.plays > 0 GROUP BY user_id, gs_score, herfindahl HAVING items >= 10
"""


def test_it_agrees_with_the_published_scores(built_service):
    users = frame(built_service, USERS)
    ranked = users.corr("spearman")
    inverse = pd.DataFrame(np.linalg.inv(ranked), ranked.index, ranked.columns)
    scale = np.sqrt(inverse.loc["gs_score", "gs_score"] * inverse.loc["popularity", "popularity"])
    found = frame(built_service, "FROM space_agreement").set_index("compared_with")
    assert set(found["users"]) == {len(users)}
    assert found["spearman"]["tags"] == pytest.approx(ranked.loc["gs_score", "tags"])
    assert found["spearman"]["popularity"] == pytest.approx(
        -inverse.loc["gs_score", "popularity"] / scale
    )
    assert found["other_method"]["other_space"] == "svd"
    assert 0.7 < found["spearman"]["other_space"] < 1
    said = value(built_service, "SELECT text FROM report WHERE text LIKE '%GS-score correlates%'")
    assert all(f"{rho:.2f} with" in said for rho in found["spearman"])


def test_given_vectors_that_follow_popularity_are_shown_up_once_for_each_fit(tmp_path):
    rng = np.random.default_rng(0)
    user = np.arange(60).repeat(15)
    hit = rng.random(len(user)) < user / 60
    item = np.where(hit, rng.integers(30, size=len(user)), rng.integers(30, 600, len(user)))
    vectors = rng.normal(size=(600, 8)) + 3 * (np.arange(600) < 30)[:, None]
    events = pd.DataFrame({"user_id": user, "item_id": item}).to_csv(index=False)
    given = pd.DataFrame(vectors).add_prefix("v").to_csv(index_label="item_id")
    build(project_from(tmp_path, events=events, item_vectors=given), up_to=["space_agreement"])
    shown = "SELECT compared_with, held_equal, spearman_low > 0.7 FROM space_agreement"
    assert rows(tmp_path, shown) == [("popularity", "items", True)]

    (tmp_path / "input/events.csv").write_text(events + "0,599\n")
    rebuilt = build(tmp_path, up_to=["space_agreement"])
    assert "interactions" in rebuilt
    assert "space_agreement" not in rebuilt


def test_the_partial_interval_covers_no_relation_through_a_shared_cause():
    rng = np.random.default_rng(0)
    covered = []
    for cause, first, second in rng.normal(size=(400, 3, 150)):
        found = partial_spearman(0.7 * cause + first, 0.7 * cause + second, cause)
        covered.append(found.low < 0 < found.high)
    assert 0.92 <= np.mean(covered) <= 0.98
