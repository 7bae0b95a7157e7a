"""One seed of each world of the validation benchmark, from files to answers."""

import pytest

from benchmarks.validation.trial import run
from benchmarks.validation.worlds import WORLDS

# One interval in twenty misses the truth by chance, but hardly any by so many of its margins.
MARGINS_OFF = 1.7


@pytest.mark.parametrize("name", WORLDS)
def test_a_planted_effect_is_found_and_no_other(name):
    world = WORLDS[name]
    trial = run(world, seed=0)

    assert {answer.question for answer in trial.answers} == set(world.planted)
    for answer in trial.answers:
        if planted := world.planted[answer.question]:
            assert answer.verdict == planted, answer.sentence
        else:
            assert answer.verdict in ("no_clear_difference", "cannot_tell"), answer.sentence
    for probe, estimate, low, high, truth in trial.intervals:
        if None not in (low, high, truth):
            assert abs(estimate - truth) <= MARGINS_OFF * max(estimate - low, high - estimate), (
                probe
            )
