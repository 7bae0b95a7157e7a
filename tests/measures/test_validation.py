"""The validation benchmark on its first few seeds."""

import pandas as pd
import pytest
from scipy.stats import binom, t

from benchmarks.validation.scenarios import SCENARIOS
from benchmarks.validation.scoring import COVERAGE, MOST_FALSE_ALARMS, score

SEEDS = 10


@pytest.fixture(scope="module")
def results():
    quick = (scenario for scenario in SCENARIOS if scenario.dials["users"] <= 500)
    return pd.concat(score(scenario, SEEDS) for scenario in quick)


def test_nothing_is_found_where_there_is_nothing(results):
    alarms = results.alarms[~results.has_effect]
    assert alarms.mean() <= MOST_FALSE_ALARMS
    assert alarms.max() <= binom.isf(0.005, SEEDS, MOST_FALSE_ALARMS) / SEEDS


def test_no_bias_is_beyond_chance(results):
    errors = (results.bias / results.error_of_mean).dropna().abs()
    assert errors.max() < t.isf(0.005 / len(errors), SEEDS - 1)


def test_intervals_cover_the_truth(results):
    assert COVERAGE[0] <= results.coverage.mean() <= COVERAGE[1]


def test_planted_effects_are_found_and_point_the_right_way(results):
    planted = results[results.has_effect]
    assert planted.alarms.min() > 0
    assert planted.alarms.median() >= 0.9
    assert ((planted["mean"] * planted.truth).dropna() > 0).all()
    assert (planted["mean"][planted.estimate.str.startswith("share")] > 0.6).all()


@pytest.mark.parametrize("estimate", ["share", "gap", "log odds ratio, organic", "effect"])
def test_the_uncorrected_method_finds_what_is_not_there(results, estimate):
    chosen = ~results.has_effect & results.estimate.str.startswith(estimate)
    assert results.raw_alarms[chosen].mean() > 0.4
