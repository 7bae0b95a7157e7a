import numpy as np
import pandas as pd
import pytest

from earspan.measures import collective
from earspan.measures.agreement import agreement
from earspan.measures.breadth import tag_measure
from earspan.measures.collective_ratios import matched_slices
from earspan.measures.hill import profile_orders
from earspan.measures.listeners import measure_listeners
from earspan.measures.log import Windows
from earspan.measures.slices import Slice
from tests.diversity.graphs import log_of, sparse, walk_over

ORDERS = profile_orders([0.5, 3])
WALK = walk_over(np.eye(12))


@pytest.mark.parametrize(("item", "beta"), [([0, 1] * 3, 1), ([0, 1, 2, 3, 4, 5], 3)])
def test_beta_counts_distinct_users_however_much_each_plays(item, beta):
    plays = np.zeros((3, 12))
    plays[[0, 0, 1, 1, 2, 2], item] = [1, 1, 5, 5, 90, 90]
    walked = measure_listeners(sparse(plays), WALK, None, ORDERS)
    found = collective.partition(walked.profiles, walked.tag_shares, ORDERS)
    for name, value in {"alpha": 2, "geometric_mean": 2, "beta": beta, "gamma": 2 * beta}.items():
        assert found[name] == pytest.approx(value)


def compared(seed, second_style):
    """100 users with 30 days in one month and 6 in the next, each four streams in one style."""
    rng = np.random.default_rng(seed)
    user, day = np.arange(100).repeat(36), np.tile([*range(30), *range(31, 37)], 100)
    taste = rng.integers(6, size=len(user))
    style = np.where(day > 30, second_style(user, taste), taste)
    log = log_of(user.repeat(4), style.repeat(4), day.repeat(4))
    # In two shards, which must add up.
    first, second = (
        matched_slices(log.rows(rows), Windows(), tag_measure(WALK), min_streams=10)[
            Slice("month", 1)
        ]
        for rows in (log.user < 30, log.user >= 30)
    )
    matched = first + second
    assert len(matched.users) == 100
    return matched.individual_ratio(), matched.gamma_ratio()


def test_one_taste_in_unequal_slices_shows_no_change():
    value, low, high = np.array([compared(seed, lambda _, taste: taste) for seed in range(40)]).T
    assert ((low <= 1) & (high >= 1)).mean(axis=1).min() >= 0.9
    assert value.mean(axis=1) == pytest.approx(1, abs=0.02)


def test_each_user_narrower_while_all_together_are_broader():
    # From six styles for everyone, to two each out of twelve.
    individual, gamma = compared(0, lambda user, taste: (user + taste % 2) % 12)
    assert individual.low < 2 / 6 < individual.high < 0.4
    # Of the 99 other users, 100 / 6 - 1 share each of one's styles, and give it half of their days.
    assert 1.9 < gamma.low < (1 / 6) / ((100 / 6 - 1) / 99 / 2) < gamma.high


def test_agreement_finds_related_measures_and_no_others():
    first, unrelated = np.random.default_rng(0).random((2, 500))
    scores = pd.DataFrame({"a": first, "b": np.where(first < 0.9, -(first**3), np.nan)})
    found = agreement(scores.assign(c=unrelated, d=np.nan)).set_index(["measure", "other_measure"])
    assert list(found.index) == [("a", "b"), ("a", "c"), ("b", "c")]
    assert (found.members["a", "b"], found.spearman["a", "b"]) == ((first < 0.9).sum(), -1)
    assert found.spearman_low["a", "c"] < 0 < found.spearman_high["a", "c"]


def test_songs_with_more_tags_do_not_make_everyone_together_broader():
    # Everyone plays one song in January, with one tag, and another in February, with four.
    tags = tag_measure(walk_over(np.array([[1, 0, 0, 0, 0], [0, 1, 1, 1, 1]])))
    log = log_of(np.arange(30).repeat(4), np.tile([0, 0, 1, 1], 30), np.tile([1, 2, 40, 41], 30))
    matched = matched_slices(log, Windows(), tags, min_streams=2)[Slice("month", 1)]
    assert (matched.individual_ratio().value, matched.gamma_ratio().value) == pytest.approx((1, 1))
