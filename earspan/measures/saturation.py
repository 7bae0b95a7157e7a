"""Whether diversity rises more slowly beyond some volume, and where.

Two joined lines are fitted to log diversity against log volume. On linear axes every power law
below 1 would show a knee, at a place set by the range that was plotted. Small samples bend the
curve by themselves, so a knee must also show in a breadth that does not grow with volume.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from earspan.measures.arrays import ROUNDING, Floats, Integers, ratio

FEWEST_USERS = 50
CANDIDATES = 80
# A knee needs this many users, and this share of them, on each side.
USERS_PER_SIDE, SHARE_PER_SIDE = 10, 0.01
# Users are resampled in random groups, so that a resample costs the same however many they are.
GROUPS, RESAMPLES = 400, 999
SIGNIFICANCE = 0.05
# An interval whose ends are further apart than this factor locates nothing.
WIDEST_INTERVAL = 30
VERDICTS = ("knee", "knee not located", "explained by sampling", "no knee", "too little data")


@dataclass(frozen=True)
class Saturation:
    verdict: str
    p_value: float = np.nan
    knee: float = np.nan
    knee_low: float = np.nan
    knee_high: float = np.nan
    slope: float = np.nan
    slope_before: float = np.nan
    slope_after: float = np.nan


def size_fair_bend(volume: Floats, concentration: Floats, seed: int) -> Saturation:
    """The knee of 1 / concentration across days and items, which is NaN for users who have none.

    A user's own is noisy and may be 0, so its logarithm is expanded around a fitted power law.
    """
    known = ~np.isnan(concentration)
    volume, concentration = volume[known], concentration[known]
    if not concentration.any():
        return Saturation("too little data")
    x = np.log(volume) - np.log(volume).mean()
    fit = scipy.optimize.minimize_scalar(
        lambda power: np.log((concentration * np.exp(power * x)).sum()), bounds=(-3, 3)
    )
    relative = concentration * np.exp(fit.x * x - fit.fun) * len(x)
    return _knee(volume, fit.x * x - relative, seed, must_rise=False)


def beyond_sampling(observed: Saturation, size_fair: Saturation) -> Saturation:
    if observed.verdict not in ("knee", "knee not located"):
        return observed
    if size_fair.verdict == "knee" and observed.verdict == "knee":
        # Sampling pulls the observed knee towards small volumes.
        low, high = min(observed.knee_low, size_fair.knee), max(observed.knee_high, size_fair.knee)
        if high <= WIDEST_INTERVAL * low:
            return replace(observed, knee_low=low, knee_high=high)
    verdicts = {"no knee": "explained by sampling", "knee": "knee not located"}
    verdict = verdicts.get(size_fair.verdict, size_fair.verdict)
    return Saturation(verdict, observed.p_value, slope=observed.slope)


def find_knee(volume: Floats, diversity: Floats, seed: int) -> Saturation:
    return _knee(volume, np.log(diversity), seed, must_rise=True)


def _knee(volume: Floats, log_diversity: Floats, seed: int, must_rise: bool) -> Saturation:
    if len(volume) < FEWEST_USERS:
        return Saturation("too little data")
    centre = np.log(volume).mean()
    x, y = np.log(volume) - centre, log_diversity - log_diversity.mean()
    margin = max(USERS_PER_SIDE, int(SHARE_PER_SIDE * len(x)))
    ascending = np.sort(x)
    first, last = ascending[[margin, -margin - 1]]
    if first == last or np.count_nonzero(np.diff(ascending)) + 1 < USERS_PER_SIDE:
        return Saturation("too little data")
    slope = float((x * y).sum() / (x * x).sum())
    residual = y - slope * x
    if abs(residual).max() < ROUNDING:
        return Saturation("no knee", 1, slope=slope)

    rng = np.random.default_rng(seed)
    knees = np.linspace(first, last, CANDIDATES + 2)[1:-1]
    sums = _group_sums(x, residual, knees, rng.permutation(len(x)) % GROUPS)
    whole = _Bends(sums.sum(axis=1))
    p_value = _p_value(whole, sums, rng)
    best = int(whole.best())
    before = slope - float(whole.bend[best] * whole.hinge_slope[best])
    if p_value > SIGNIFICANCE or (must_rise and before <= 0):
        return Saturation("no knee", p_value, slope=slope)

    low, high = _bootstrap_range(sums, rng)
    # One candidate wider, for the coarseness of the grid.
    low, high = min(low, best) - 1, max(high, best) + 1
    if low < 0 or high == CANDIDATES:
        return Saturation("knee not located", p_value, slope=slope)
    knee, knee_low, knee_high = np.exp(knees[[best, low, high]] + centre).tolist()
    after = before + float(whole.bend[best])
    return Saturation("knee", p_value, knee, knee_low, knee_high, slope, before, after)


def _group_sums(x: Floats, y: Floats, knees: Floats, group: Integers) -> Floats:
    """The nine sums that `_Bends` takes, by group and candidate knee."""
    groups, stretches = int(group.max()) + 1, len(knees) + 1
    passed = np.ceil((x - knees[0]) / (knees[1] - knees[0])).clip(0, len(knees))
    cell = group * stretches + passed.astype(np.int64)
    terms = (np.ones_like(x), x, y, x * x, x * y)
    between = np.stack([np.bincount(cell, term, groups * stretches) for term in terms])
    # Over all users, and then over those beyond each knee.
    beyond = between.reshape(-1, groups, stretches)[..., ::-1].cumsum(axis=-1)[..., ::-1]
    n, sx, sy, xx, xy = beyond[..., 1:]
    hinge, hinge_x = sx - knees * n, xx - knees * sx
    of_hinge = [hinge, hinge_x, xy - knees * sy, hinge_x - knees * hinge]
    return np.concatenate([beyond[..., :1].repeat(len(knees), axis=-1), of_hinge])


class _Bends:
    """Least squares of y on 1, x and the hinge h = max(x - knee, 0), for each knee."""

    def __init__(self, sums: Floats | list[Floats]) -> None:
        n, x, _, xx, _, h, hx, _, hh = sums
        self.hinge_slope = ratio(hx - h * x / n, xx - x * x / n, 0)
        self.hinge_level = (h - self.hinge_slope * x) / n
        self.score = self.scores(sums)
        unexplained = hh - self.hinge_level * h - self.hinge_slope * hx
        self.bend = ratio(self.score, np.where(unexplained > ROUNDING * hh, unexplained, 0), 0)

    def scores(self, sums: Floats | list[Floats]) -> Floats:
        """The sum of y times the part of the hinge that no straight line explains."""
        _, _, y, _, xy, _, _, hy, _ = sums
        return np.asarray(hy - self.hinge_level * y - self.hinge_slope * xy)

    def best(self) -> Integers:
        """The downward bend that explains most."""
        return np.asarray((np.minimum(self.bend, 0) * self.score).argmax(axis=-1))


def _p_value(whole: _Bends, sums: Floats, rng: np.random.Generator) -> float:
    """How often a straight line bends down as clearly at any candidate, by flipping signs."""
    scores = whole.scores(sums)
    standard = ratio(scores, np.sqrt((scores**2).sum(axis=0)), 0)
    signs = rng.choice([-1.0, 1.0], (RESAMPLES, len(scores)))
    by_chance = np.einsum("rg,gk->rk", signs, standard).min(axis=1)
    return float((1 + (by_chance <= standard.sum(axis=0).min()).sum()) / (1 + RESAMPLES))


def _bootstrap_range(sums: Floats, rng: np.random.Generator) -> tuple[int, int]:
    """The candidates between which 95% of resamples put the knee."""
    groups = sums.shape[1]
    counts = rng.multinomial(groups, np.full(groups, 1 / groups), RESAMPLES).astype(np.float64)
    # The first five sums are the same for every knee.
    parts = (np.einsum("rg,sgk->srk", counts, own) for own in (sums[:5, :, :1], sums[5:]))
    resampled = _Bends([own for part in parts for own in part]).best()
    low, high = np.quantile(resampled, [0.025, 0.975], method="nearest")
    return int(low), int(high)
