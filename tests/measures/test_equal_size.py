import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earspan.measures.equal_size import Streams, equal_samples
from earspan.measures.log import UNDATED


def streams(rows):
    """Rows of user, side, session, time and plays."""
    columns = np.array(sorted(rows), dtype=np.int64).reshape(-1, 5).T.copy()
    return Streams(*columns, user_seed=columns[0] + 1)


row = st.tuples(*(st.integers(*b) for b in [(0, 2), (0, 1), (UNDATED, 3), (0, 2), (1, 6)]))


@given(st.lists(row, max_size=40))
def test_both_sides_get_sessions_of_the_same_sizes(rows):
    given_streams = streams(rows)
    taken = equal_samples(given_streams)
    assert ((taken >= 0) & (taken <= given_streams.plays)).all()
    for user in range(3):
        own = given_streams.user == user
        sizes = [
            np.bincount(given_streams.session + 1, taken * own * (given_streams.side == side), 5)
            for side in (0, 1)
        ]
        assert sizes[0][0] == sizes[1][0]
        assert sorted(sizes[0]) == sorted(sizes[1])
        assert (equal_samples(given_streams.where(own)) == taken[own]).all()


def test_a_session_is_cut_at_its_end():
    rows = [(0, 0, 0, time, 1) for time in range(5)] + [(0, 1, 1, time, 1) for time in range(2)]
    assert equal_samples(streams(rows)).tolist() == [1, 1, 0, 0, 0, 1, 1]


def test_undated_streams_are_drawn_singly_without_replacement():
    # 500 plays spread evenly over 100 items, cut to 20: 100 (1 - C(495, 20) / C(500, 20)) items.
    one_user = [(0, UNDATED, 0, 5)] * 100 + [(1, UNDATED, 0, 1)] * 20
    taken = equal_samples(streams([(user, *row) for user in range(2000) for row in one_user]))
    organic, programmed = np.split(taken.reshape(2000, 120), [100], axis=1)
    assert (organic.sum(axis=1) == 20).all()
    assert (programmed == 1).all()
    assert (organic > 0).sum(axis=1).mean() == pytest.approx(18.53, abs=0.08)
    assert organic[:, :50].sum() / organic.sum() == pytest.approx(0.5, abs=0.01)


def test_a_channel_scattered_through_sessions_does_not_look_broader():
    """The style changes as a session goes on, and the channel has nothing to do with it."""
    rng = np.random.default_rng(0)
    users, sessions, length = 400, 15, 20
    user, session, _ = (axis.ravel() for axis in np.indices((users, sessions, length)))
    time = np.arange(len(user))
    stretch = np.cumsum((rng.random(len(user)) < 0.2) | (time % length == 0))
    style = rng.integers(30, size=len(user) + 1)[stretch]
    side = (rng.random(len(user)) < 0.2).astype(np.int64)
    drawn = streams(zip(user, side, session, time, np.ones_like(time), strict=True))
    counts = np.zeros((2, users, 30))
    np.add.at(counts, (drawn.side, drawn.user, style[drawn.time]), equal_samples(drawn))
    common, rare = (counts**2).sum(axis=2)
    assert np.sign(rare - common).mean() == pytest.approx(0, abs=0.12)


def test_huge_undated_counts_are_sampled_in_proportion():
    rows = [(0, side, UNDATED, 0, plays) for side in (0, 1) for plays in (10**8, 9 * 10**8)]
    taken = equal_samples(streams(rows)).reshape(2, 2)
    assert taken[:, 0] / taken.sum(axis=1) == pytest.approx([0.1, 0.1], abs=0.005)
