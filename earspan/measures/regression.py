"""Linear and logistic regression on splines and categories.

Sums over users go through einsum, not BLAS, whose threads would change the last digits.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from scipy.special import expit

from earspan.measures.arrays import ROUNDING, Floats

# On every log odds. Too wide to move an estimate; it keeps a level with no case finite.
PRIOR_VARIANCE = 10.0**2
MOST_STEPS = 100
# An attribute with more different numbers than this is a quantity, such as age.
MOST_NUMBERED_LEVELS = 12


@dataclass(frozen=True)
class Fit:
    coefficients: Floats
    # The model's own, and the sandwich, which holds even if the model does not.
    covariances: tuple[Floats, Floats]

    def variance(self, gradient: Floats) -> float:
        """Of a function of the coefficients. Either covariance can be too small, so the larger."""
        return max(float(np.einsum("i,ij,j", gradient, c, gradient)) for c in self.covariances)

    def chances(self, design: Floats) -> Floats:
        return _chances(design, self.coefficients)


def spline(values: Floats, knots: int) -> Callable[[Floats], Floats]:
    """A natural cubic basis with knots at the values' quantiles. A constant gets no columns."""
    places = np.unique(np.quantile(values, np.linspace(0, 1, knots), method="nearest"))
    if len(places) < 2:
        return lambda at: np.empty((len(at), 0))
    basis = scipy.interpolate.CubicSpline(places, np.eye(len(places))[:, 1:], bc_type="natural")
    return lambda at: np.asarray(basis(at))


def attribute_columns(values: "pd.Series[str]", knots: int, min_users: int) -> Floats:
    """A spline for a quantity, else indicators with rare levels pooled. Missing is a level."""
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(np.float64)
    # Among numbers, a stray text such as n/a is a missing value.
    missing = ~np.isfinite(numbers)
    known = numbers[~missing]
    if len(np.unique(known)) > MOST_NUMBERED_LEVELS and 2 * len(known) > values.count():
        curve = spline(known, knots)(np.where(missing, np.median(known), numbers))
        return np.column_stack([curve, missing]) if missing.any() else curve
    level, _ = pd.factorize(values, sort=True, use_na_sentinel=False)
    level = np.where(np.bincount(level)[level] >= min_users, level, -1)
    indicators: Floats = (level[:, None] == np.unique(level)[1:]).astype(np.float64)
    return indicators


def least_squares(design: Floats, target: Floats, weights: Floats) -> Floats:
    weighted = design * weights[:, None]
    products = np.einsum("ui,uj->ij", weighted, design), np.einsum("ui,u->i", weighted, target)
    coefficients: Floats = np.linalg.lstsq(*products, rcond=ROUNDING)[0]
    return coefficients


def predicted(design: Floats, coefficients: Floats) -> Floats:
    values: Floats = np.einsum("ui,i->u", design, coefficients)
    return values


def logistic(design: Floats, happened: Floats) -> Fit | None:
    """By Newton's method. None if it does not settle."""
    coefficients = np.zeros(design.shape[1])
    for _ in range(MOST_STEPS):
        chance = _chances(design, coefficients)
        weighted = design * (chance * (1 - chance))[:, None]
        curvature = np.einsum("ui,uj->ij", weighted, design)
        covariance = np.linalg.inv(curvature + np.eye(len(coefficients)) / PRIOR_VARIANCE)
        slope = np.einsum("ui,u->i", design, happened - chance) - coefficients / PRIOR_VARIANCE
        step = np.einsum("ij,j->i", covariance, slope)
        coefficients = coefficients + step
        if np.einsum("i,i", step, slope) < ROUNDING:
            # HC3: how far the coefficients would move without each user.
            pull = np.einsum("ui,ij->uj", design, covariance)
            leverage = np.einsum("ui,ui->u", pull, weighted)
            moves = pull * ((happened - chance) / (1 - leverage))[:, None]
            return Fit(coefficients, (covariance, np.einsum("ui,uj->ij", moves, moves)))
    return None


def _chances(design: Floats, coefficients: Floats) -> Floats:
    chances: Floats = expit(predicted(design, coefficients))
    return chances
