"""What sticks, and listeners' mix of channels."""

import pandas as pd
import pytest

from tests.support import build, frame, project_from, rows, simulated_project

# Day, minute, item and context. The log ends on day 100.
HISTORY = [
    (0, 0, "old", "search"),
    (10, 0, "early", "radio"),  # before the user has settled
    (20, 0, "early", "search"),
    (40, 0, "old", "radio"),  # not new
    (40, 4, "same session", "radio"),
    (40, 8, "same session", "search"),
    (40, 12, "adopted", "radio"),
    (40, 16, "too late", "charts"),
    (40, 20, "radio again", "radio"),
    (45, 0, "radio again", "radio"),
    (50, 0, "own find", "search"),
    (51, 0, "own find", "library"),
    (68, 0, "adopted", "library"),
    (69, 0, "too late", "library"),
    (80, 0, "too recent", "radio"),
    (81, 0, "too recent", "library"),
    (100, 0, "old", "search"),
]


def log(history, users):
    start = pd.Timestamp("2024-01-01 12:00")
    events = (
        (user, item, start + pd.Timedelta(days=day, minutes=minute), context)
        for user in range(users)
        for day, minute, item, context in history
    )
    columns = ["user_id", "item_id", "played_at", "context"]
    return pd.DataFrame(events, columns=columns).to_csv(index=False)


def test_which_songs_count_as_found_and_as_adopted(tmp_path):
    build(project_from(tmp_path, events=log(HISTORY, 20)), up_to=["adoption"])
    found = rows(tmp_path, "SELECT level, source, discoveries // 20, adopted_share FROM adoption")
    assert sorted(found) == [
        ("channel", "organic", 1, 1),
        ("channel", "programmed", 4, 0.25),
        ("context", "charts", 1, 0),
        ("context", "radio", 3, pytest.approx(1 / 3)),
        ("context", "search", 1, 1),
        ("kind", "algorithmic", 3, pytest.approx(1 / 3)),
        ("kind", "editorial", 1, 0),
    ]


def test_the_mix_rests_on_the_first_weeks_alone(tmp_path):
    early = [(day, 0, "a", "charts" if day < 7 else "search") for day in range(10)]
    later = [(day, 0, "a", "search") for day in range(28, 200)]
    build(project_from(tmp_path, events=log(early + later, 1)), up_to=["user_listening_mix"])
    query = (
        "SELECT listening_mix, plays, editorial_share, chosen_until::TEXT FROM user_listening_mix"
    )
    assert rows(tmp_path, query) == [("editorial", 10, 0.7, "2024-01-29 12:00:00+00")]


def test_a_cut_by_mix_is_the_study_of_those_users_later_sessions(tmp_path):
    settings = 'comparisons.cut_by=["listening_mix"]', "embeddings.method=svd"
    folder = simulated_project(tmp_path / "all", *settings, users=150, years=1, mix_spread=1.5)
    build(folder, up_to=["channel_contrasts"])
    overall = (
        "FROM channel_contrasts WHERE (level, grain, measure) = ('channel', 'all', 'herfindahl')"
    )
    cut = frame(folder, f"{overall} AND segment = 'rather_organic'")
    later = frame(
        folder,
        """WITH starts AS (
            SELECT *,
                coalesce(played_at - lag(played_at) OVER own > INTERVAL 30 MINUTE, true) AS opens
            FROM interactions WINDOW own AS (PARTITION BY user_id ORDER BY played_at))
        SELECT user_id, item_id, played_at, ms_played, context
        FROM starts JOIN user_listening_mix USING (user_id)
        WHERE listening_mix = 'rather_organic'
        QUALIFY max(played_at) FILTER (opens) OVER (PARTITION BY user_id ORDER BY played_at)
            >= chosen_until""",
    )
    tags = (folder / "input/item_tags.csv").read_text()
    alone = project_from(
        tmp_path / "some", settings[1], events=later.to_csv(index=False), item_tags=tags
    )
    build(alone, up_to=["channel_contrasts"])
    columns = ["users", "gap", "gap_low", "breadth_ratio"]
    pd.testing.assert_frame_equal(cut[columns], frame(alone, overall)[columns], rtol=1e-9)


@pytest.mark.parametrize("dial", ["novelty", "sticking"])
def test_the_simulators_dials_are_found(tmp_path, dial):
    build(
        simulated_project(tmp_path, users=80, years=1, songs_per_style=100, **{dial: 0.5}),
        up_to=["adoption"],
    )
    measure = "adoption" if dial == "sticking" else dial
    own = f"(segment, measure) = ('all', '{measure}')"
    assert rows(tmp_path, f"SELECT gap_low > 0.03 FROM discovery_gap WHERE {own}") == [(True,)]
