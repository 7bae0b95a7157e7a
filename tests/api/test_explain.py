"""The macro explain_user, against the measures themselves."""

import duckdb
import numpy as np
import pytest

from tests.support import frame, value

USER = "user00003"


def test_its_parts_add_up_to_the_users_scores(built_service):
    found = frame(built_service, f"FROM explain_user('{USER}', how_many := 10000)")
    parts = {name: own.set_index("name") for name, own in found.groupby("part")}
    (scores,) = frame(built_service, f"FROM user_diversity WHERE user_id = '{USER}'").itertuples()
    assert parts["score"].loc["gs_score", "value"] == scores.gs_score
    assert parts["coverage"].loc["tags", "value"] == scores.tag_coverage
    assert 1 / (parts["tag"]["value"] ** 2).sum() == pytest.approx(scores.herfindahl)

    heard = frame(
        built_service,
        f"""SELECT item_id, artist, vector, sum(plays) AS plays FROM interactions
        JOIN items USING (item_id) LEFT JOIN item_embeddings USING (item_id)
        WHERE user_id = '{USER}' AND plays > 0 GROUP BY ALL""",
    )
    assert dict(parts["artist"]["plays"]) == dict(heard.groupby("artist")["plays"].sum())

    def gs_score(songs):
        vectors = np.stack(songs["vector"])
        centre = np.average(vectors, axis=0, weights=songs["plays"])
        cosines = vectors @ centre / np.linalg.norm(vectors, axis=1) / np.linalg.norm(centre)
        return np.average(cosines, weights=songs["plays"])

    songs = heard.dropna(subset="vector").set_index("item_id")
    pulls = {item: gs_score(songs) - gs_score(songs.drop(item)) for item in songs.index}
    assert dict(found.dropna(subset="item_id").set_index("item_id")["value"]) == pytest.approx(
        pulls
    )
    assert parts["narrowing song"]["item_id"].iloc[0] == max(pulls, key=pulls.get)
    assert parts["broadening song"]["item_id"].iloc[0] == min(pulls, key=pulls.get)


def test_it_is_short_by_default_and_refuses_a_stranger(built_service):
    assert value(built_service, f"SELECT max(rank) FROM explain_user('{USER}')") == 10
    with pytest.raises(duckdb.Error, match="no user has that id"):
        frame(built_service, "FROM explain_user('nobody')")
