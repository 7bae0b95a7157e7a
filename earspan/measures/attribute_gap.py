"""The gap between the channels in the share of each value of an attribute. Shards add up."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from earspan.measures.arrays import Floats, Matrix, ratio, run_numbers, run_starts, summed_runs
from earspan.measures.comparisons import Estimate, with_error
from earspan.measures.doubts import BEYOND_LUCK, FEW_UNSEEN_PAIRS
from earspan.measures.log import Log
from earspan.measures.paired_shares import paired_weights


def gap_sums(log: Log, parts: Matrix, fewest: int) -> Floats:
    """Sums over users, by value, for `gap_rows`. `parts` has each item's share of each value."""
    starts, items = run_starts(log.user), parts.shape[0]
    user, labelled = run_numbers(starts), log.plays * (np.diff(parts.indptr) > 0)[log.item]
    enough, weights = paired_weights(log, labelled, fewest)

    def by_user(values: Floats) -> Floats:
        return np.asarray(np.bincount(user, values, len(enough))[enough], np.float64)

    organic, programmed = (
        summed_runs(starts, log.item, labelled * own, items)[enough] @ parts for own in weights
    )
    covered = [
        ratio(by_user(labelled * own), by_user(log.plays * own))
        for own in (1.0 * (log.channel == channel) for channel in (0, 1))
    ]
    both, gaps = csr_array((organic + programmed) / 2), csr_array(programmed - organic)
    squares = by_user(labelled * (weights**2).sum(axis=0))
    of_users = len(squares), *map(np.sum, covered), np.sum(np.subtract(*covered) ** 2)
    of_values: tuple[Any, ...] = (
        *(own.sum(axis=0) for own in (both.sign(), organic, programmed)),
        gaps.power(2).sum(axis=0),
        squares @ (both - both.power(2)),
        covered[0] @ organic,
        covered[1] @ programmed,
    )
    return np.array(np.broadcast_arrays(*of_users, *of_values), dtype=np.float64)


def gap_rows(sums: Floats, min_users: int) -> Iterator[tuple[int, dict[str, object]]]:
    """Each value's number and figures."""
    for value in np.flatnonzero(sums[4] >= min_users).tolist():
        users, listeners = int(sums[0, value]), int(sums[4, value])
        means = np.delete(sums[:, value], [0, 4]) / users
        *covered, covered_apart, organic, programmed, square, by_chance, least_o, least_p = means
        # A rare value may happen to miss the smaller channel, and the users then all agree.
        variance = max(square - (programmed - organic) ** 2, by_chance) / (users - 1)
        gap = Estimate(*np.clip(with_error(programmed - organic, variance, users - 1), -1, 1))
        luck = np.sqrt(max(covered_apart - np.ptp(covered) ** 2, 0) / users)
        doubtful = np.ptp(covered) > BEYOND_LUCK * luck and _labels_could_explain(
            gap, covered, (organic, programmed)
        )
        row: dict[str, object] = {"users": users, "listeners": listeners, **gap.named("gap")}
        for name, own in (("share", (organic, programmed)), ("coverage", covered)):
            row[f"organic_{name}"], row[f"programmed_{name}"] = np.clip(own, 0, 1)
        row["gap_at_least"] = np.clip(least_p - (least_o + 1 - covered[0]), -1, 1)
        row["gap_at_most"] = np.clip(least_p + 1 - covered[1] - least_o, -1, 1)
        yield value, row | {"withheld": "coverage" if doubtful else None}


def _labels_could_explain(gap: Estimate, covered: list[float], shares: tuple[float, float]) -> bool:
    """What one channel has unlabelled beyond the other may all have the value, or none of it."""
    fewer = int(np.argmin(covered))
    unseen = 1 - covered[fewer] / max(covered)
    moves = np.array([-shares[fewer], 1 - shares[fewer]]) * unseen * (1 if fewer else -1)
    if unseen <= FEW_UNSEEN_PAIRS / 2:
        return False
    if gap.low > 0 or gap.high < 0:
        return bool(gap.low + moves.min() <= 0 <= gap.high + moves.max())
    return bool(abs(moves).max() > gap.high - gap.value)
