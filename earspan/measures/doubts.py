"""What else than a difference in breadth could lie behind a gap in concentration."""

from collections.abc import Sequence

import numpy as np

from earspan.measures.arrays import Floats
from earspan.measures.comparisons import UNDEFINED, Estimate, mean_difference, with_error

# A difference in coverage of about a point.
FEW_UNSEEN_PAIRS = 0.02
# In standard errors.
BEYOND_LUCK = 3
# A bias from the timing of days is negligible below these shares of the gap and of its margin.
OF_GAP, OF_MARGIN = 0.05, 0.125
# That bias is underestimated, by up to this factor, where bursts begin and end with the moods.
TIMING_DOUBT = 4
# From this separation on, sessions do not link the channels' songs, and the smaller looks narrow.
SPLIT_SPACE = 0.5
FEWEST_USERS = 20
# In streams.
FEW_SITTINGS = 10


def coverage_could_explain(
    gap: Estimate, concentrations: Sequence[float], coverages: Sequence[Floats], paired: bool = True
) -> bool:
    """Whether the streams that one slice lacks, beyond the other, could make or hide this gap.

    Their pairs are taken to be anything from wholly unlike to twice as alike as the others.
    `coverages` are by user. A difference in them that luck could give is no bias.
    """
    means = [own.mean() for own in coverages]
    samples = [coverages[0] - coverages[1]] if paired else coverages
    if np.ptp(means) <= BEYOND_LUCK * np.sqrt(sum(own.var() / len(own) for own in samples)):
        return False
    fewer = int(np.argmin(means))
    unseen_pairs = 1 - (means[fewer] / max(means)) ** 2
    doubt, margin = unseen_pairs * abs(concentrations[fewer]), np.nan_to_num(gap.high - gap.value)
    return bool(
        unseen_pairs > FEW_UNSEEN_PAIRS and doubt > max(abs(gap.value) - margin, margin / 2)
    )


def timing_bias(nearer: float, moods: Floats, scales: Floats) -> float:
    """Where moods outlast a day, a slice whose days lie close looks narrow for that alone.

    `nearer` is the difference in the share of near pairs, and the rest `Days.mood_terms` by user.
    """
    if len(moods) < 2 or not mean_difference(moods, 0 * moods).low > 0:
        return 0
    return float(nearer * moods.sum() / scales.sum())


def is_material(bias: float, gap: Estimate) -> bool:
    return abs(bias) > max(OF_GAP * abs(gap.value), OF_MARGIN * (gap.high - gap.value))


def could_undo(bias: float, gap: Estimate) -> bool:
    """Whether the gap is clear, but would not be with so much taken off."""
    return 0 < max(gap.low, -gap.high) < abs(bias)


def runs_bias(gaps: Floats, *streams: Floats) -> Estimate:
    """For undated streams: how far the mean gap lies from the one that many streams tend to.

    Without times, pairs from one sitting cannot be left out. Their share falls as 1 / streams, once
    there are several sittings.
    """
    least = np.min(streams, axis=0)
    design = np.column_stack([np.ones(len(gaps)), *(1 / own for own in streams)])
    # Lighter users are noisier.
    weights = np.sqrt(np.minimum(least, 10 * FEW_SITTINGS)) * (least >= FEW_SITTINGS)
    weighted = design * weights[:, None]
    if (
        np.count_nonzero(weights) < FEWEST_USERS
        or np.linalg.matrix_rank(weighted) < design.shape[1]
    ):
        return UNDEFINED
    solver = np.linalg.pinv(weighted) * weights
    fitted = np.where(weights > 0, design @ (solver @ gaps), gaps.mean())
    influence = 1 / len(gaps) - solver[0]
    return with_error(float(influence @ gaps), float(((influence * (gaps - fitted)) ** 2).sum()))


def runs_could_explain(gaps: Floats, *streams: Floats) -> bool:
    gap, bias = mean_difference(gaps, 0 * gaps), runs_bias(gaps, *streams)
    is_clear = bias.low > 0 if gap.value > 0 else bias.high < 0
    return is_clear and could_undo(max(-bias.low, bias.high), gap)
