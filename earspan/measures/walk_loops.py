"""The compiled loops of both walks. A user's tags are summed in a scratch row, then discarded."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Floats, Integers, Matrix, compiled
from earspan.measures.logarithms import logarithms, powers
from earspan.measures.prefetch import prefetch_edges

# So that a tag which was reached has a logarithm, however weak its edge.
TINY = 1e-300
# Columns of the sums. The powers of ProfileSums come after them.
COUNT, P_LOG_P, P_SQUARED, LARGEST, POWERS = range(5)


class Edges(NamedTuple):
    """Items by tags, as compressed rows."""

    starts: Integers
    tags: NDArray[np.uint32]
    weights: Floats

    @classmethod
    def of(cls, weights: Matrix) -> "Edges":
        tags = np.ascontiguousarray(weights.indices, np.int32).view(np.uint32)
        return cls(weights.indptr.astype(np.int64), tags, np.ascontiguousarray(weights.data))


class Links(NamedTuple):
    """Users by items, as compressed rows."""

    starts: Integers
    items: Integers
    plays: Floats

    @classmethod
    def of(cls, plays: Matrix) -> "Links":
        starts, items = (np.ascontiguousarray(a, np.int64) for a in (plays.indptr, plays.indices))
        return cls(starts, items, np.ascontiguousarray(plays.data))


class Factors(NamedTuple):
    """1 over the totals that turn weights and plays into probabilities; 0 for a total of 0."""

    per_item: Floats
    per_play: Floats
    per_tag: Floats


@compiled
def walk(
    links: Links,
    edges: Edges,
    factors: Factors,
    orders: Floats,
    audiences: bool,
) -> tuple[Floats, Floats]:
    """Sums by user and by tag."""
    users, per_tag, tags = len(links.starts) - 1, factors.per_tag, len(factors.per_tag)
    towards, back = _link_factors(links, factors, audiences)
    user_sums = np.zeros((users, POWERS + len(orders)))
    tag_sums = np.zeros((tags, POWERS + len(orders)))
    log_of_largest = np.zeros(tags)
    steps, reached = np.zeros((tags, 2)), np.empty(tags + 1, dtype=np.uint32)
    is_new = np.ones(tags, dtype=np.uint8)
    to_tag, from_tag, logs, scratch = np.zeros(tags), np.zeros(tags), np.zeros(tags), np.zeros(tags)
    for user in range(users):
        count = _spread(links, edges, towards, back, user, steps, is_new, reached)
        for place in range(count):
            tag = reached[place]
            to_tag[place] = steps[tag, 0] + TINY
            from_tag[place] = steps[tag, 1] * per_tag[tag] + TINY
            steps[tag, 0], steps[tag, 1], is_new[tag] = 0, 0, 1
        logarithms(to_tag, logs, count)
        _sum_user(user_sums, user, to_tag, logs, count, orders, scratch)
        if audiences:
            logarithms(from_tag, logs, count)
            _add_to_tags(tag_sums, log_of_largest, reached, from_tag, logs, count, orders, scratch)
    return user_sums, tag_sums


@compiled
def _link_factors(links: Links, factors: Factors, audiences: bool) -> tuple[Floats, Floats]:
    """Times an edge's weight, these give the steps towards a tag and back from it."""
    towards, back = np.zeros(len(links.items)), np.zeros(len(links.items))
    for user in range(len(links.starts) - 1):
        own, tagged_plays = range(links.starts[user], links.starts[user + 1]), 0.0
        for link in own:
            towards[link] = factors.per_item[links.items[link]]
            tagged_plays += links.plays[link] * (towards[link] > 0)
            if audiences:
                back[link] = links.plays[link] * factors.per_play[links.items[link]]
        if tagged_plays > 0:
            for link in own:
                towards[link] *= links.plays[link] / tagged_plays
    return towards, back


@compiled
def _spread(
    links: Links,
    edges: Edges,
    towards: Floats,
    back: Floats,
    user: int,
    steps: Floats,
    is_new: NDArray[np.uint8],
    reached: NDArray[np.uint32],
) -> int:
    """Add up a user's steps by tag, and list and count the tags reached."""
    (link_starts, items, _), (starts, tags, weights), count = links, edges, np.uint64(0)
    for link in range(link_starts[user], link_starts[user + 1]):
        prefetch_edges(edges, items, link)
        item, to_tag, from_tag = items[link], towards[link], back[link]
        # Unsigned indices spare the test for counting from the end.
        for edge in range(np.uint64(starts[item]), np.uint64(starts[item + 1])):
            tag, weight = tags[edge], weights[edge]
            reached[count] = tag
            count, is_new[tag] = count + is_new[tag], 0
            steps[tag, 0] += weight * to_tag
            steps[tag, 1] += weight * from_tag
    return int(np.int64(count))


@compiled
def _sum_user(
    sums: Floats, user: int, p: Floats, logs: Floats, count: int, orders: Floats, scratch: Floats
) -> None:
    p_log_p = p_squared = largest = 0.0
    log_of_largest = -np.inf
    for place in range(count):
        p_log_p += p[place] * logs[place]
        p_squared += p[place] * p[place]
        largest = p[place] if p[place] > largest else largest
        log_of_largest = logs[place] if logs[place] > log_of_largest else log_of_largest
    sums[user, COUNT], sums[user, P_LOG_P] = count, p_log_p
    sums[user, P_SQUARED], sums[user, LARGEST] = p_squared, largest
    if len(orders):
        for place in range(count):
            logs[place] -= log_of_largest
    for other in range(len(orders)):
        powers(logs, orders[other], scratch, count)
        total = 0.0
        for place in range(count):
            total += scratch[place]
        sums[user, POWERS + other] = total


@compiled
def _add_to_tags(
    sums: Floats,
    log_of_largest: Floats,
    reached: NDArray[np.uint32],
    p: Floats,
    logs: Floats,
    count: int,
    orders: Floats,
    scratch: Floats,
) -> None:
    for place in range(count):
        tag, chance, log = reached[place], p[place], logs[place]
        if chance > sums[tag, LARGEST]:
            for other in range(len(orders)):
                sums[tag, POWERS + other] *= (sums[tag, LARGEST] / chance) ** orders[other]
            sums[tag, LARGEST], log_of_largest[tag] = chance, log
        sums[tag, COUNT] += 1
        sums[tag, P_LOG_P] += chance * log
        sums[tag, P_SQUARED] += chance * chance
        logs[place] = log - log_of_largest[tag]
    for other in range(len(orders)):
        powers(logs, orders[other], scratch, count)
        for place in range(count):
            sums[reached[place], POWERS + other] += scratch[place]
