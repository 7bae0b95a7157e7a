from collections import Counter

import numpy as np
import pytest
from scipy.sparse import csr_array

from earspan.measures import ppmi, training, word2vec
from earspan.measures.corpus import Corpus
from earspan.measures.space import Space
from earspan.measures.svd import leading_singular_vectors
from tests.support import shared

each_method = pytest.mark.parametrize("method", ["word2vec", "svd"])


def corpus_of(sequences, listeners=None):
    numbers = np.repeat(np.arange(len(sequences)), [len(items) for items in sequences])
    listener = numbers if listeners is None else np.array(listeners)[numbers]
    return Corpus(numbers, np.concatenate(sequences), listener)


def sequences_of(corpus):
    return [corpus.item[corpus.sequence == own].tolist() for own in dict.fromkeys(corpus.sequence)]


def styles(count, seed=0):
    """Item i has style i // 100."""
    rng = np.random.default_rng(seed)
    sequences = [rng.zipf(1.2, 20) % 100 + 100 * (number % count) for number in range(400)]
    return corpus_of(sequences).learnable(1, 1)


def trained(corpus, method, seed=0, epochs=10):
    options = {"dimensions": 8, "window": 3, "epochs": epochs, "seed": seed}
    return training.train(corpus, 201, method=method, **options)


@each_method
def test_items_heard_together_end_up_together_in_a_centred_space(method):
    found = trained(styles(2), method)
    assert found.has_learned
    assert Space(found.vectors[:100]).mean_cosine() > 0.3
    assert abs(Space(found.vectors).mean_cosine()) < 0.05
    assert np.linalg.norm(found.vectors, axis=1) == pytest.approx([1] * 200 + [0])


@each_method
def test_the_seed_decides_the_vectors(method):
    first, again, other = (trained(styles(2), method, seed, 3).vectors for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@each_method
def test_popularity_alone_teaches_nothing(method):
    found = [trained(styles(1, seed), method) for seed in range(5)]
    assert not any(own.has_learned for own in found)
    assert np.mean([own.neighbour_accuracy for own in found]) == pytest.approx(0.5, abs=0.03)


def test_one_pass_does_not_leave_rare_items_bunched():
    rng = np.random.default_rng(0)
    ranks = (500 * rng.random((12_000, 10)) ** 4).astype(int)
    corpus = corpus_of(10 * ranks + np.arange(12_000)[:, None] % 10).learnable(5, 3)
    options = {"method": "word2vec", "dimensions": 16, "window": 3, "epochs": 1, "seed": 0}
    rare = training.train(corpus, 5000, **options).vectors[2500:]
    assert Space(rare).mean_cosine() < 0.15
    assert Space(rare[::10]).mean_cosine() > 0.8


def test_items_late_in_a_long_history_are_trained():
    played = shared("cases/item2vec_long_history/sequence.txt").read_text().split()
    history = np.unique(played, return_inverse=True)[1]  # the last two items come only at the end
    corpus, options = corpus_of([history]), {"dimensions": 16, "window": 5, "seed": 0}
    # Untrained vectors keep their random start, however many epochs there are.
    short, long = (word2vec.train(corpus, history.max() + 1, **options, epochs=n) for n in (1, 5))
    assert (short != long)[-2:].all()


def test_an_item_needs_a_neighbour_and_several_listeners():
    # Item 3 is only ever heard alone or with a rare item, and item 5 by one listener.
    sequences = [[0, 0, 1], [1, 5, 0], [3, 3, 3], [3, 4], [5, 1, 5, 0, 5]]
    corpus = corpus_of(sequences, listeners=[0, 1, 2, 3, 1]).learnable(2, 2)
    assert sequences_of(corpus) == [[0, 1], [1, 0], [1, 0]]


def test_what_is_learnable_is_what_dropping_in_turn_keeps():
    rng = np.random.default_rng(0)
    sequences = [(rng.zipf(1.3, rng.integers(1, 6)) % 90).tolist() for _ in range(300)]
    listeners = rng.integers(8, size=300).tolist()
    found = corpus_of(sequences, listeners).learnable(4, 4)
    for _ in range(20):
        counts = Counter(item for own in sequences for item in own)
        links = {(who, i) for who, own in zip(listeners, sequences, strict=True) for i in own}
        heard = Counter(item for _, item in links)
        common = ([i for i in own if min(counts[i], heard[i]) >= 4] for own in sequences)
        unrepeated = ([i for n, i in enumerate(own) if [i] != own[n - 1 : n]] for own in common)
        sequences = [own if len(own) > 1 else [] for own in unrepeated]
    assert sequences_of(found) == [own for own in sequences if own]
    assert sorted(sequences_of(found.shuffled(0))) == sorted(sequences_of(found))


def test_association_by_hand():
    # Within a window of 2, items 0 and 1 meet twice and the other pairs once. 2 and 3 never do.
    corpus = corpus_of([[0, 1, 2], [3, 1], [1, 0]])
    pairs = np.array([[0, 2, 1, 0], [2, 0, 1, 1], [1, 1, 0, 0], [0, 1, 0, 0]])
    chance = np.array([3, 4, 2, 1]) ** 0.75
    lift = pairs / pairs.sum(axis=1, keepdims=True) / (chance / chance.sum())
    assert ppmi.association(corpus, 4, 2).toarray() == pytest.approx(np.log(lift.clip(1)), abs=1e-6)


@pytest.mark.parametrize("shape", [(300, 200), (7, 7)])
def test_the_leading_singular_vectors_are_those_of_a_full_svd(shape):
    rng = np.random.default_rng(0)
    strong = rng.normal(size=(shape[0], 5)) * [16, 8, 4, 2, 1] @ rng.normal(size=(5, shape[1]))
    dense = (strong + rng.normal(0, 0.1, shape)).astype(np.float32)
    dense[1] = 0
    left, values, _ = np.linalg.svd(dense)
    found, sizes = leading_singular_vectors(csr_array(dense), 4, seed=0)
    assert sizes == pytest.approx(values[:4], rel=1e-4)
    assert abs(found.T @ left[:, :4]) == pytest.approx(np.eye(4), abs=1e-3)
