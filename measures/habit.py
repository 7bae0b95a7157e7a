"""How active each user is in the long run, which a count of days shows only through noise.

Adjusting for the count itself would credit part of the habit's influence to whatever goes with it.
So the count is replaced by its expected true value: regression calibration.
"""

import numpy as np

from earspan.measures.arrays import ROUNDING, Floats
from earspan.measures.regression import MOST_STEPS

# Counts that are nearly all noise are corrected only in part, or the result would be noise too.
LEAST_SIGNAL_TO_NOISE = 1 / 3


def habit(days: Floats, odd_days: Floats, known: Floats) -> Floats:
    """Active days, shrunk towards those of users with like `known` columns as far as is due.

    Odd and even days measure the same habit twice, so their difference shows the noise.
    """
    if days.var() == 0 or (2 * odd_days == days).all():
        return days
    expected = _poisson_means(days, known)
    # A count's variance is noise * expected + spread * expected².
    noise = ((2 * odd_days - days) ** 2).sum() / days.sum()
    unexplained = ((days - expected) ** 2).sum() * len(days) / (len(days) - known.shape[1])
    spread = (unexplained - noise * days.sum()) / (expected**2).sum()
    signal = max(spread, LEAST_SIGNAL_TO_NOISE * noise / days.mean()) * expected
    shrunk: Floats = expected + signal / (signal + noise) * (days - expected)
    return shrunk


def _poisson_means(counts: Floats, design: Floats) -> Floats:
    """A log-linear fit by reweighted least squares."""
    means: Floats = (counts + counts.mean()) / 2
    for _ in range(MOST_STEPS):
        weighted = design * means[:, None]
        target = np.einsum("ui,u->i", weighted, np.log(means) + counts / means - 1)
        coefficients = np.linalg.lstsq(np.einsum("ui,uj->ij", weighted, design), target)[0]
        # A group that was never active would sink without end.
        new = np.maximum(np.exp(np.einsum("ui,i->u", design, coefficients)), ROUNDING)
        if np.allclose(new, means, rtol=1e-6, atol=1e-6):
            break
        means = new
    return means
