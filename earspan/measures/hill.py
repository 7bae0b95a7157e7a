"""Hill numbers, from sums that add up across shards."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from earspan.measures.arrays import Columns, Floats, ratio, snap

NAMED_ORDERS = {"richness": 0.0, "shannon": 1.0, "herfindahl": 2.0, "berger_parker": np.inf}


@dataclass(frozen=True)
class HillSums:
    """Sums over the positive probabilities p of each of several distributions."""

    count: Floats
    p_log_p: Floats
    p_squared: Floats
    largest: Floats

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.count + other.count,
            self.p_log_p + other.p_log_p,
            self.p_squared + other.p_squared,
            np.maximum(self.largest, other.largest),
        )

    def diversity(self) -> Columns:
        richness = np.where(self.count > 0, self.count, np.nan)
        shannon = snap(np.where(self.count > 0, np.exp(-self.p_log_p), np.nan), 1, richness)
        herfindahl = snap(ratio(1, self.p_squared), 1, shannon)
        return {
            "richness": richness,
            "shannon": shannon,
            "herfindahl": herfindahl,
            "berger_parker": snap(ratio(1, self.largest), 1, herfindahl),
        }


@dataclass(frozen=True)
class ProfileSums:
    """HillSums, and the sum of (p / largest p) ** order at each of some other orders.

    Dividing by the largest p keeps a high order from underflowing.
    """

    hill: HillSums
    other_orders: Floats
    powers: Floats

    def __add__(self, other: Self) -> Self:
        hill = self.hill + other.hill
        ours, theirs = (
            part.powers * ratio(part.hill.largest, hill.largest, 0)[:, None] ** self.other_orders
            for part in (self, other)
        )
        return type(self)(hill, self.other_orders, ours + theirs)

    def diversity(self) -> Floats:
        """Distributions by orders, as `profile_orders` lists them."""
        named = self.hill.diversity()
        narrowest, orders = named["berger_parker"][:, None], self.other_orders
        powers = np.where(self.powers > 0, self.powers, np.nan)
        others = np.exp((np.log(powers) - orders * np.log(narrowest)) / (1 - orders))
        found = np.column_stack(
            [*named.values(), snap(others, narrowest, named["richness"][:, None])]
        )
        return found[:, np.argsort([*NAMED_ORDERS.values(), *orders])]


def profile_orders(others: Iterable[float] = ()) -> Floats:
    """The four named orders and these, ascending."""
    return np.array(sorted({*NAMED_ORDERS.values(), *others}))


def power_mean(values: Floats, exponent: float, weights: Floats | None = None) -> float:
    """Of positive values, with weights that sum to 1. Exponent 0 is the geometric mean."""
    weights = np.full(len(values), 1 / len(values)) if weights is None else weights
    if exponent == -np.inf:
        return float(values.min())
    if exponent == 0:
        return float(np.exp((weights * np.log(values)).sum()))
    scale = values.max() if exponent > 0 else values.min()  # so that no power overflows
    return float(scale * (weights * (values / scale) ** exponent).sum() ** (1 / exponent))


def hill_numbers(weights: Floats, orders: Floats) -> Floats:
    """Of one distribution: each is a power mean of how rare its outcomes are."""
    p = weights[weights > 0] / weights.sum()
    found = np.array([power_mean(1 / p, 1 - order, p) for order in orders])
    return np.where(orders == 0, len(p), snap(found, 1, len(p)))
