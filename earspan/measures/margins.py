"""Half-widths of 95% intervals, by Student's t."""

import numpy as np
from scipy.special import stdtrit

from earspan.measures.arrays import Floats


def t_95(count: int) -> float:
    """Standard errors in the margin of a mean of so many values."""
    return float(stdtrit(count - 1, 0.975))


def t_margin(values: Floats) -> float:
    """Of the mean of independent values."""
    if len(values) < 2:
        return np.nan
    return t_95(len(values)) * float(values.std(ddof=1) / np.sqrt(len(values)))


def jackknife_margin(leaving_one_out: Floats) -> float:
    """Of a statistic, from its values with each group left out in turn."""
    return (len(leaving_one_out) - 1) * t_margin(leaving_one_out)
