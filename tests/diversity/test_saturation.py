import numpy as np
import pytest

from earspan.measures.saturation import beyond_sampling, find_knee, size_fair_bend


def curves(shape, count, users=300):
    """Noise that shrinks with volume, as it does in real data."""
    for seed in range(count):
        rng = np.random.default_rng(seed)
        volume = np.ceil(rng.lognormal(6, 1.3, users))
        noise = rng.normal(0, 0.1 + 2 / np.sqrt(volume + 20))
        yield find_knee(volume, shape(volume) * np.exp(noise), seed)


def test_a_planted_knee_is_found_and_covered():
    found = list(curves(lambda v: np.minimum(v, 500) ** 0.6 * np.maximum(v / 500, 1) ** 0.1, 30))
    assert {one.verdict for one in found} == {"knee"}
    assert np.mean([one.knee_low <= 500 <= one.knee_high for one in found]) >= 0.9
    assert np.median([one.knee_high / one.knee_low for one in found]) < 2.5
    slopes = np.mean([(one.slope_before, one.slope_after) for one in found], axis=0)
    assert slopes == pytest.approx([0.6, 0.1], abs=0.02)


def test_a_power_law_has_no_knee():
    assert sum(one.verdict != "no knee" for one in curves(np.sqrt, 100)) <= 9


@pytest.mark.parametrize(
    "shape",
    [np.ones_like, lambda v: np.maximum(v, 500), lambda v: np.maximum(v, 500) ** -0.5 * v**-0.2],
    ids=["flat", "bends upwards", "falls ever faster"],
)
def test_other_shapes_are_not_saturation(shape):
    assert {one.verdict for one in curves(shape, 3)} == {"no knee"}


def test_a_knee_at_the_edge_of_the_data_is_not_given_a_place():
    volume = np.arange(1.0, 2001)
    found = find_knee(volume, np.minimum(volume, 15) * volume**0.1, seed=0)
    assert found.verdict == "knee not located"
    assert np.isnan(found.knee)


def test_degenerate_inputs():
    volume = np.arange(1.0, 101)
    assert find_knee(volume[:49], volume[:49], 0).verdict == "too little data"
    assert find_knee(np.full(100, 7.0), volume, 0).verdict == "too little data"
    assert find_knee(volume, np.ones(100), 0).verdict == "no knee"
    assert find_knee(volume, volume**0.3, 0).verdict == "no knee"


@pytest.mark.parametrize(
    ("breadth", "most_knees", "fewest_knees"),
    [
        (lambda v: 0 * v + 20, 3, 0),
        (lambda v: 4 * v**0.3, 3, 0),
        (lambda v: np.minimum(v, 60) / 2 + 1, 30, 30),
    ],
    ids=["the same for all", "a power law", "grows up to a volume"],
)
def test_a_knee_counts_only_beyond_the_bend_of_small_samples(breadth, most_knees, fewest_knees):
    knees = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        volume = np.ceil(rng.lognormal(4, 1.3, 400)) + 2
        meeting = rng.poisson(volume * (volume - 1) / 2 / breadth(volume)) * 2.0
        observed = find_knee(volume, volume**2 / (volume + meeting), seed)
        assert observed.verdict.startswith("knee")
        size_fair = size_fair_bend(volume, meeting / (volume * (volume - 1)), seed)
        knees += beyond_sampling(observed, size_fair).verdict.startswith("knee")
    assert fewest_knees <= knees <= most_knees
