"""Small graphs and streams, and the measures on them straight from their definitions."""

import numpy as np
from scipy.sparse import csr_array

from earspan.measures.log import UNDATED, Log
from earspan.measures.walk import ItemTotals, TagWalk


def sparse(dense):
    return csr_array(np.asarray(dense, dtype=float))


def walk_over(weights, plays=None):
    plays = np.ones((1, len(weights))) if plays is None else plays
    return TagWalk(sparse(weights), ItemTotals.of(sparse(plays)))


def by_row(dense):
    return dense / np.where(dense.any(axis=1), dense.sum(axis=1), 1)[:, None]


def obvious_walks(plays, weights):
    """Dense transition matrices, straight from the definition."""
    plays = plays * weights.any(axis=1)
    weights = weights * plays.any(axis=0)[:, None]
    return by_row(plays) @ by_row(weights), by_row(weights.T) @ by_row(plays.T)


def obvious_hill(p, order):
    p = p[p > 0]
    if not len(p):
        return np.nan
    if order == 1:
        return np.exp(-(p * np.log(p)).sum())
    return 1 / p.max() if order == np.inf else (p**order).sum() ** (1 / (1 - order))


def obvious_profiles(walks, orders):
    return np.array([[obvious_hill(p, order) for order in orders] for p in walks])


def random_graph(rng, users=40, items=30, tags=6):
    plays = rng.integers(1, 20, (users, items)) * (
        rng.random((users, items)) < np.linspace(0.5, 0.05, items)
    )
    plays[:, 0] += 1
    weights = rng.integers(1, 9, (items, tags)) * (rng.random((items, tags)) < 0.3)
    weights[np.arange(items), rng.integers(tags, size=items)] += 1
    return plays.astype(float), weights.astype(float)


def rewired(rng, plays):
    """Links dealt anew: with the weights staying with the users, and staying with the items."""
    user, item = plays.nonzero()
    order = rng.permutation(len(user))
    new_items, new_users = np.zeros_like(plays), np.zeros_like(plays)
    np.add.at(new_items, (user, item[order]), plays[user, item])
    np.add.at(new_users, (user[order], item), plays[user, item])
    return new_items, new_users


def styled_listening(rng, loyalty):
    """400 users, 2,000 items and 10 styles. `loyalty` is the chance of a user's own style."""
    own = np.arange(400)[:, None] % 10
    style = np.where(rng.random((400, 30)) < loyalty, own, rng.integers(10, size=(400, 30)))
    plays = np.zeros((400, 2000))
    plays[np.arange(400)[:, None], style + 10 * rng.integers(200, size=style.shape)] = 1
    return plays, np.eye(10)[np.arange(2000) % 10]


def log_of(user, item, day=UNDATED, session=None, plays=1, channel=0):
    """Rows that are in order. By default each day is a session, and each channel a context."""
    columns = np.broadcast_arrays(
        user, item, day, day if session is None else session, plays, channel
    )
    user, item, day, session, plays, channel = (np.array(own, dtype=np.int64) for own in columns)
    time = np.where(day == UNDATED, 0, np.arange(len(user)))
    month = np.where(day == UNDATED, UNDATED, day.astype("M8[D]").astype("M8[M]").astype(np.int64))
    return Log(
        user, session, time, day, month, item, plays, channel, channel, user_seed=7919 * user
    )
