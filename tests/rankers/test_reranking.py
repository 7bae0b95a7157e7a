"""Each re-ranker against a slow search that measures every possible next list afresh."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from earspan.measures.rankers import lineup as lineups
from earspan.measures.rankers import rerank
from earspan.measures.rankers.inputs import Listeners, Songs
from earspan.measures.rankers.lineup import NO_ITEM, Lineup
from tests.rankers.learning import learned_on

USERS, ITEMS, LENGTH = 6, 14, 5


def random_pool(seed):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(ITEMS, 3)) * (np.arange(ITEMS) != 0)[:, None]
    tags = random.random((ITEMS, 6)) * (random.random((ITEMS, 6)) < 0.5)
    tags[1] = 0
    plays = csr_array(random.integers(0, 9, (USERS, ITEMS)).astype(float))
    items = np.array([random.permutation(ITEMS)[:10] for _ in range(USERS)])
    log_odds = -np.sort(random.random(items.shape), axis=1)
    return rerank.Pool(Songs.of(plays, vectors, csr_array(tags)), plays, items, log_odds, LENGTH)


def breadth_gain(pool, user, chosen, item):
    gains = []
    for points in (pool.songs.unit, pool.songs.tag_shares.toarray()):
        past = pool.plays.toarray()[user] * points.any(axis=1)
        now = LENGTH * past / past.sum() + np.isin(range(ITEMS), chosen) * points.any(axis=1)
        then = now + (np.arange(ITEMS) == item) * points.any(axis=1)
        before, after = (1 / np.square(w @ points / w.sum()).sum() for w in (now, then))
        gains.append(now.sum() * np.log(after / before))
    return np.mean(gains)


def novelty_gain(pool, user, chosen, item):
    unit = pool.songs.unit

    def nearest(song):
        return max([-1, *(unit[song] @ unit[other] for other in chosen if unit[other].any())])

    known = [song for song in pool.items[user] if unit[song].any()]
    return -nearest(item) if item in known else -np.mean([nearest(song) for song in known])


def calibration_gain(pool, user, chosen, item):
    tags = pool.songs.tag_shares.toarray()
    taste = pool.plays.toarray()[user] @ tags
    taste /= taste.sum()

    def divergence(songs):
        listed = 0.99 * tags[songs].sum(axis=0) / LENGTH + 0.01 * taste
        return (taste * np.log(taste / listed)).sum()

    return LENGTH * (divergence(chosen) - divergence([*chosen, item]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("reranker", "gain"),
    [
        (rerank.diversity_aware, breadth_gain),
        (rerank.mmr, novelty_gain),
        (rerank.tag_calibrated, calibration_gain),
    ],
)
def test_each_step_takes_the_best_next_song(reranker, gain, seed):
    pool = random_pool(seed)
    trade_offs = np.random.default_rng(seed).random((USERS, 3)) * [0, 1, 1]
    found = reranker(pool, trade_offs)
    assert (found[:, 0] == np.arange(LENGTH)).all()
    for (user, variant), weight in np.ndenumerate(trade_offs):
        odds = np.exp(pool.log_odds[user])
        worth = dict(zip(pool.items[user], odds / odds[:LENGTH].mean(), strict=True))
        chosen = []
        for _ in range(LENGTH):
            values = {
                song: (1 - weight) * relevance + weight * gain(pool, user, chosen, song)
                for song, relevance in worth.items()
                if song not in chosen
            }
            chosen.append(max(values, key=values.get))
        assert pool.items[user, found[user, variant]].tolist() == chosen


@pytest.fixture(scope="module")
def crowd():
    random = np.random.default_rng(0)
    plays = (random.random((60, 30)) < 0.4).astype(float)
    plays[0], plays[1, 2:] = 1, 1
    plays[1, :2] = 0
    listeners = Listeners(csr_array(plays))
    songs = Songs.of(
        listeners.plays, random.normal(size=(30, 4)), csr_array(random.random((30, 5)))
    )
    return listeners, Lineup(songs, np.arange(30), 4, False, learned_on(songs, listeners))


def test_lists_hold_only_new_songs_and_run_short_when_there_are_none(crowd):
    listeners, lineup = crowd
    lists = lineup.lists(listeners, dict.fromkeys(lineup.rerankers, np.ones((60, 1))))
    assert tuple(lists) == lineups.RANKERS
    for found in lists.values():
        assert (found[0] == NO_ITEM).all()
        assert sorted(found[1, 0, :2]) == [0, 1]
        assert (found[1, 0, 2:] == NO_ITEM).all()
        assert not np.take_along_axis(listeners.plays.toarray(), found[:, 0], axis=1)[2:].any()


def test_blocks_are_bounded_and_cover_every_user(crowd, monkeypatch):
    monkeypatch.setattr(lineups, "CELLS_PER_BLOCK", 3000)
    blocks = list(crowd[1].blocks(60))
    assert max(map(len, blocks)) == 3000 // 30**2
    assert np.concatenate(blocks).tolist() == list(range(60))
