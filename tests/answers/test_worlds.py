"""One seed of each world of the validation benchmark, from files to answers."""

import pytest

from benchmarks.validation.trial import run
from benchmarks.validation.worlds import WORLDS

# One interval in twenty misses the truth by chance, but hardly any by so many of its margins.
MARGINS_OFF = 2


def wrong_answers(world, trial):
    assert {answer.question for answer in trial.answers} == set(world.planted)
    no_claim = {"no_clear_difference", "cannot_tell"}
    right = {name: {planted} if planted else no_claim for name, planted in world.planted.items()}
    return {
        answer.question: answer.sentence
        for answer in trial.answers
        if answer.verdict not in right[answer.question]
    }


@pytest.mark.parametrize("name", WORLDS)
def test_a_planted_effect_is_found_and_no_other(name):
    world = WORLDS[name]
    trial = run(world, seed=0)

    for probe, estimate, low, high, truth in trial.intervals:
        if None not in (low, high, truth):
            margin = max(estimate - low, high - estimate)
            assert abs(estimate - truth) <= MARGINS_OFF * margin, probe
    # Among so many worlds a few verdicts are wrong by chance. A fault shows in the next seed too.
    if wrong := wrong_answers(world, trial):
        assert not wrong.keys() & wrong_answers(world, run(world, seed=1)).keys(), wrong
