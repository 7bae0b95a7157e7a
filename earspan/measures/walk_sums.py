"""Totals over links and edges, each in one compiled pass and without a copy of either."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from earspan.measures.arrays import Floats, compiled
from earspan.measures.walk_loops import Edges, Links


@compiled
def item_totals(items: NDArray[Any], plays: Floats, size: int) -> tuple[Floats, Floats, Floats]:
    """Each item's links, plays and squared plays."""
    totals = np.zeros((size, 3))
    for link in range(len(items)):
        item = np.uint64(items[link])
        totals[item, 0] += 1
        totals[item, 1] += plays[link]
        totals[item, 2] += plays[link] ** 2
    return totals[:, 0].copy(), totals[:, 1].copy(), totals[:, 2].copy()


@compiled
def user_totals(links: Links, tags_per_item: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Over each user's tagged items: plays, squared plays, volume and links."""
    totals = np.zeros((4, len(links.starts) - 1))
    for user in range(len(links.starts) - 1):
        total = squares = volume = degree = 0.0
        for link in range(links.starts[user], links.starts[user + 1]):
            tags = tags_per_item[links.items[link]]
            plays = links.plays[link] * (tags > 0)
            total, squares, volume = total + plays, squares + plays**2, volume + plays * tags
            degree += tags > 0
        totals[0, user], totals[1, user] = total, squares
        totals[2, user], totals[3, user] = volume, degree
    return totals[0], totals[1], totals[2], totals[3]


@compiled
def item_sums(edges: Edges) -> tuple[Floats, Floats]:
    """Each item's total weight, and the sum of its tags' squared shares of that."""
    total, overlap = np.zeros(len(edges.starts) - 1), np.zeros(len(edges.starts) - 1)
    for item in range(len(total)):
        own = range(np.uint64(edges.starts[item]), np.uint64(edges.starts[item + 1]))
        weight = squares = 0.0
        for edge in own:
            weight += edges.weights[edge]
        for edge in own:
            squares += (edges.weights[edge] / weight) ** 2
        total[item], overlap[item] = weight, squares
    return total, overlap


@compiled
def tag_sums(edges: Edges, tags: int, factor: Floats) -> tuple[Floats, Floats]:
    """Over each tag's items with a positive factor: their weights, and those times the factor."""
    plain, scaled = np.zeros(tags), np.zeros(tags)
    for item in range(len(factor)):
        if factor[item] > 0:
            for edge in range(np.uint64(edges.starts[item]), np.uint64(edges.starts[item + 1])):
                plain[edges.tags[edge]] += edges.weights[edge]
                scaled[edges.tags[edge]] += edges.weights[edge] * factor[item]
    return plain, scaled


@compiled
def tag_totals(
    edges: Edges, per_tag: Floats, plays: Floats, same_link: Floats
) -> tuple[Floats, Floats]:
    """Each tag's volume, and its items' `same_link` weighted by their squared shares of it."""
    volume, same = np.zeros(len(per_tag)), np.zeros(len(per_tag))
    for item in range(len(plays)):
        if plays[item] > 0:
            for edge in range(np.uint64(edges.starts[item]), np.uint64(edges.starts[item + 1])):
                tag = edges.tags[edge]
                volume[tag] += plays[item]
                same[tag] += (edges.weights[edge] * per_tag[tag]) ** 2 * same_link[item]
    return volume, same
