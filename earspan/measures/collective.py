"""Individual against collective diversity: alpha, beta and gamma, with every user counting once."""

import numpy as np

from earspan.measures.arrays import Columns, Floats, snap
from earspan.measures.hill import hill_numbers, power_mean


def partition(individuals: Floats, pooled: Floats, orders: Floats) -> Columns:
    """Jost's partition of the diversity of the `pooled` distribution, at each order."""
    gamma = hill_numbers(pooled, orders)
    columns = zip(individuals.T, orders, strict=True)
    alpha = snap(np.array([power_mean(column, 1 - order) for column, order in columns]), 1, gamma)
    return {
        "hill_order": orders,
        "members": np.full(len(orders), len(individuals)),
        "geometric_mean": np.exp(np.log(individuals).mean(axis=0)),
        "alpha": alpha,
        "beta": gamma / alpha,
        "gamma": gamma,
    }
