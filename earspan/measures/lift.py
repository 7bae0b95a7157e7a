"""One arm's mean against another's, with users as the independent units."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import scipy

from earspan.measures.arrays import ROUNDING, Floats, Integers
from earspan.measures.comparisons import UNDEFINED, Estimate, fieller, with_error

# One extreme user would otherwise set the slope, and be adjusted to no error at all.
COVARIATE_CAP = 0.99


@dataclass(frozen=True)
class Arm:
    """Per user: the metric, its value before the experiment (NaN if none), and a weight."""

    values: Floats
    before: Floats
    weights: Floats

    @property
    def size(self) -> float:
        """How many users of equal weight would tell as much."""
        return float(self.weights.sum() ** 2 / (self.weights**2).sum())

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.weights))

    def centred(self, values: Floats) -> Floats:
        """Each user's part in the error of the mean."""
        mean = self.mean(values)
        apart = np.where(np.isclose(values, mean, rtol=ROUNDING, atol=0), 0, values - mean)
        return np.asarray(apart * self.weights / self.weights.sum())

    def variance(self, values: Floats) -> float:
        return float((self.centred(values) ** 2).sum()) * self.size / max(self.size - 1, ROUNDING)


class _Errors(NamedTuple):
    treatment: float
    control: float
    shared: float


@dataclass(frozen=True)
class Means:
    treatment: float
    control: float
    variances: tuple[float, float]
    sizes: tuple[float, float]
    # Of a term that both means contain.
    shared_variance: float = 0

    @classmethod
    def of(cls, treatment: Arm, control: Arm) -> Self:
        return cls(
            treatment.mean(treatment.values),
            control.mean(control.values),
            (treatment.variance(treatment.values), control.variance(control.values)),
            (treatment.size, control.size),
        )

    def as_effective_numbers(self) -> Self | None:
        """From the chance that two streams lead to different tags. None if they always do."""
        if max(self.treatment, self.control) > 1 - ROUNDING:
            return None
        ours, theirs = 1 / (1 - self.treatment), 1 / (1 - self.control)
        variances = self.variances[0] * ours**4, self.variances[1] * theirs**4
        shared = self.shared_variance * (ours * theirs) ** 2
        return type(self)(ours, theirs, variances, self.sizes, shared)

    def difference(self) -> Estimate:
        variance = max(errors.treatment + errors.control for errors in self._errors())
        return with_error(self.treatment - self.control, variance, self._freedom)

    def lift(self) -> Estimate:
        """With Fieller's interval, which one extreme user widens and cannot push off zero."""
        if self.control <= 0 or self.treatment < 0:
            return UNDEFINED
        lift = self.treatment / self.control - 1
        if not sum(self.variances) > 0:
            return Estimate(lift, np.nan, np.nan)
        ends = np.array([self._ratios(errors) for errors in self._errors()]) - 1
        return Estimate(
            lift, float(np.clip(ends.min(), -1, lift)), float(np.maximum(ends.max(), lift))
        )

    @property
    def _freedom(self) -> float:
        return max(min(self.sizes) - 1, 1)

    def _errors(self) -> tuple[_Errors, _Errors]:
        """Each arm's own, and those from pooling the arms.

        A small arm often lacks the rare heavy users, and then shows too little variance itself.
        """
        (treatment, control), odds = self.variances, self.sizes[0] / self.sizes[1]
        return (
            _Errors(treatment, control, self.shared_variance),
            _Errors(treatment * odds, control / odds, self.shared_variance),
        )

    def _ratios(self, errors: _Errors) -> tuple[float, float]:
        if self.treatment == 0:
            return np.nan, np.nan
        variances = errors.treatment + errors.shared, errors.control + errors.shared
        return fieller((self.treatment, self.control), variances, errors.shared, self._freedom)


def adjusted_means(treatment: Arm, control: Arm) -> Means | None:
    """Less what the days before predict (CUPED). None if those days tell the users not apart."""
    arms = (treatment, control)
    before = np.concatenate([arm.before for arm in arms])
    if np.isnan(before).all():
        return None
    before = np.minimum(before, np.nanquantile(before, COVARIATE_CAP))
    before = np.where(np.isnan(before), np.nanmean(before), before)
    both = Arm(before, before, np.concatenate([arm.weights for arm in arms]))
    covariates = np.split(before, [len(treatment.values)])
    errors = [arm.centred(own) for arm, own in zip(arms, covariates, strict=True)]
    spread = sum(float((own**2).sum()) for own in errors)
    if spread == 0:
        return None
    together = (
        (arm.centred(arm.values) * own).sum() for arm, own in zip(arms, errors, strict=True)
    )
    slope = float(sum(together)) / spread
    adjusted = (
        replace(arm, values=arm.values - slope * (own - both.mean(before)))
        for arm, own in zip(arms, covariates, strict=True)
    )
    return replace(Means.of(*adjusted), shared_variance=slope**2 * both.variance(before))


def gap_between(first: Estimate, second: Estimate) -> Estimate:
    """First minus second, for independent estimates whose intervals may be lopsided."""
    gap = first.value - second.value
    below = np.hypot(first.value - first.low, second.high - second.value)
    above = np.hypot(first.high - first.value, second.value - second.low)
    return Estimate(gap, gap - float(below), gap + float(above))


def thinning_weights(units: Integers, fewest: int, share_to_keep: float) -> Floats:
    """Each user's chance of still having `fewest` units, if units were dropped at random until
    only this share of the users had that many. Every user here has them now.
    """

    def chances(kept: float) -> Floats:
        return np.asarray(scipy.special.betainc(fewest, units - fewest + 1, kept))

    if share_to_keep >= 1:
        return np.ones(len(units))
    return chances(scipy.optimize.brentq(lambda kept: chances(kept).mean() - share_to_keep, 0, 1))
