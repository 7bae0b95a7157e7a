import numpy as np
import pytest

from earspan.measures.levels import level_diversity
from earspan.measures.log import UNDATED


def measure(groups, size, draws=400):
    """Each group is a list of rows: category, session, plays, ms_played."""
    category, session, plays, ms = np.concatenate(groups).T.copy()
    starts = np.cumsum([0, *map(len, groups)])
    time = np.where(session == UNDATED, 0, np.arange(len(session)))
    return level_diversity(
        starts, category, session, time, plays, ms, np.arange(len(ms)), size, draws
    )


def test_by_hand():
    found = measure(
        [[(0, 0, 1, 10), (1, 0, 1, 10), (0, 1, 1, 10), (2, 1, 1, 90)], [(5, 0, 3, -1)]], 4
    )
    np.testing.assert_allclose(found["shannon"], [8**0.5, 1])
    np.testing.assert_allclose(found["herfindahl_by_time"], [144 / 86, np.nan])
    np.testing.assert_allclose(found["herfindahl_at_size"], [8 / 3, np.nan])


def test_undated_samples_match_rarefaction():
    found = measure([[(item, UNDATED, 5, -1) for item in range(100)]], 20, draws=3000)
    assert found["richness_at_size"] == pytest.approx([18.53], abs=0.08)


def test_undated_streams_get_their_share_of_a_sample():
    rows = [(0, UNDATED, 900, -1)] + [(item, item, 1, -1) for item in range(1, 101)]
    assert measure([rows], 100)["richness_at_size"] == pytest.approx([11], abs=0.5)


def test_equal_size_removes_volume_and_keeps_taste():
    rng = np.random.default_rng(0)

    def listener(sessions, artists):
        return [
            (artist, n, 1, -1)
            for n, artist in enumerate(rng.integers(artists, size=sessions))
            for _ in range(8)
        ]

    light, heavy, narrow = (
        measure([listener(sessions, artists) for _ in range(150)], 100, draws=5)
        for sessions, artists in ((15, 40), (150, 40), (150, 8))
    )
    assert light["herfindahl"].mean() < 0.5 * heavy["herfindahl"].mean()
    fair = heavy["herfindahl_at_size"].mean()
    assert light["herfindahl_at_size"].mean() == pytest.approx(fair, rel=0.04)
    assert narrow["herfindahl_at_size"].mean() < 0.6 * fair
