"""Which exports are the same person's."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from earspan.sources.exports.plays import Play

# Strangers play a new release in the same minute, and friends listen together, so a few shared
# plays prove nothing.
SHARE_IN_COMMON = 0.5


def people_of(exports: Iterable[Iterable[Play]]) -> list[int]:
    """For each export, the index of the first one that is the same person's."""
    outlines = [*map(_outline, exports)]
    people = list(range(len(outlines)))
    for one, other in combinations(range(len(outlines)), 2):
        if people[one] != people[other] and _same_person(outlines[one], outlines[other]):
            first, second = sorted((people[one], people[other]))
            people = [first if person == second else person for person in people]
    return people


def _outline(plays: Iterable[Play]) -> NDArray[np.int64]:
    """A row of minute and hash for each dated play: small enough to hold for a whole study."""
    marks = {
        (play.second // 60, hash((play.second // 60, play.track)))
        for play in plays
        if play.second is not None and play.problem is None
    }
    return np.array(sorted(marks), np.int64).reshape(-1, 2)


def _same_person(one: NDArray[np.int64], other: NDArray[np.int64]) -> bool:
    """In the period that both cover, most plays of the sparser export are in the other."""
    shared = len(np.intersect1d(one[:, 1], other[:, 1], assume_unique=True))
    if not shared:
        return False
    first, last = max(one[0, 0], other[0, 0]), min(one[-1, 0], other[-1, 0])
    within = (int(np.sum((first <= rows[:, 0]) & (rows[:, 0] <= last))) for rows in (one, other))
    return shared > SHARE_IN_COMMON * min(within)
