import numpy as np
import pytest
from scipy.sparse import csr_array

from earspan.measures.rankers.inputs import Listeners, Songs, best
from earspan.measures.rankers.learned import Learned, TooFewExamplesError
from earspan.measures.rankers.simple import Popularity, Relevance
from tests.rankers.learning import learned_on

STYLES, PER_STYLE = 4, 30
ITEMS = np.arange(STYLES * PER_STYLE)
STYLE = ITEMS // PER_STYLE


def sparse(rows):
    return csr_array(np.array(rows, dtype=float))


def styled_world(users=200, seed=0):
    """Each user plays a third of one style's songs."""
    random = np.random.default_rng(seed)
    home = np.arange(users) % STYLES
    plays = sparse((home[:, None] == STYLE) & (random.random((users, len(ITEMS))) < 1 / 3))
    vectors = np.eye(STYLES)[STYLE] + random.normal(0, 0.2, (len(ITEMS), STYLES))
    return home, plays, vectors, sparse(np.eye(STYLES)[STYLE])


def test_popularity_and_relevance_by_hand():
    plays = sparse([[3, 1, 0, 0], [0, 5, 0, 1], [0, 0, 0, 0]])
    vectors = np.array([[1.0, 0], [0, 4], [-1, 0], [0, 0]])
    songs, items = Songs.of(plays, vectors, sparse([[]] * 4)), np.arange(4)
    assert best(Popularity(songs).score(Listeners(plays), items), 4).tolist() == [[1, 0, 3, 2]] * 3
    np.testing.assert_allclose(
        Relevance(songs).score(Listeners(plays), items),
        [[0.6, 0.8, -0.6, -1], [0, 1, 0, -1], [0, 0, 0, 0]],
    )


@pytest.mark.parametrize("count", [0, 1, 5, 30])
def test_best_is_a_stable_sort(count):
    scores = np.random.default_rng(0).integers(0, 4, (50, 20)).astype(float)
    scores[scores == 0] = -np.inf
    assert (best(scores, count) == np.argsort(-scores, axis=1, kind="stable")[:, :count]).all()


@pytest.mark.parametrize("known", ["vectors", "tags", "country"])
def test_learned_finds_taste_in_each_kind_of_feature(known):
    home, plays, vectors, tags = styled_world(users=600)
    songs = Songs.of(
        plays,
        vectors[:, :0] if known == "tags" else vectors,
        tags[:, :0] if known != "tags" else tags,
    )
    if known == "country":
        listeners = Listeners(csr_array(plays.shape), home)
        ranker = Learned.fit(songs, listeners, plays, seed=0, repeats=False)
    else:
        listeners = Listeners(plays)
        ranker = learned_on(songs, listeners)
    assert (STYLE[best(ranker.score(listeners, ITEMS), 10)] == home[:, None]).mean() > 0.95


def test_learned_is_seeded_and_scores_users_independently():
    home, plays, vectors, tags = styled_world()
    songs, listeners = Songs.of(plays, vectors, tags), Listeners(plays, home)
    whole = learned_on(songs, listeners, seed=1).score(listeners, ITEMS)
    some = learned_on(songs, listeners, seed=1).score(listeners[np.array([7, 2])], ITEMS[5:9])
    np.testing.assert_allclose(some, whole[[7, 2], 5:9], rtol=1e-12)


def test_learned_refuses_to_learn_from_nothing():
    _, plays, vectors, tags = styled_world(users=2)
    with pytest.raises(TooFewExamplesError):
        learned_on(Songs.of(plays, vectors, tags), Listeners(plays))
