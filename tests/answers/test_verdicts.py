import numpy as np
import pytest

from earspan.answers.verdict import Evidence, Question
from earspan.measures.comparisons import Z_95, Estimate

VERDICTS = ("higher", "lower", "no_clear_difference", "mixed", "cannot_tell")
QUESTION = Question("q", 0, {verdict: f"{verdict}." for verdict in VERDICTS})


def evidence(errors, doubt=None):
    return Evidence(
        "herfindahl", 100, Estimate(errors, errors - Z_95, errors + Z_95), "found", doubt
    )


@pytest.mark.parametrize(
    ("errors", "verdict"),
    [
        ([2], "higher"),
        ([-1.9], "no_clear_difference"),
        ([-2, -2], "lower"),
        ([2.1, 0], "no_clear_difference"),
        ([2.3, -1], "higher"),
        ([5, -2], "mixed"),
    ],
)
def test_measures_are_weighed_together(errors, verdict):
    answer = QUESTION.answer([*map(evidence, errors)])
    assert (answer.verdict, answer.estimate) == (verdict, errors[0])


def test_a_measure_in_doubt_has_no_say_and_shows_no_number():
    doubted = evidence(9, "tags cover little")
    assert QUESTION.answer([doubted, evidence(-2)])[2:4] == (
        "lower",
        "lower. Tags cover little. Found.",
    )
    alone = QUESTION.answer([doubted])
    assert (alone.verdict, alone.sentence) == ("cannot_tell", "cannot_tell. Tags cover little.")
    assert np.isnan(alone.estimate)


def test_an_estimate_without_an_interval_is_no_claim():
    unbounded = Evidence("gs_score", 30, Estimate(3, np.nan, np.nan), "found")
    assert QUESTION.answer([unbounded]).verdict == "cannot_tell"


@pytest.mark.parametrize("agreement", [0, 0.9])
def test_two_measures_raise_no_more_false_alarms_than_one(agreement):
    rng = np.random.default_rng(0)
    draws = rng.multivariate_normal([0, 0], [[1, agreement], [agreement, 1]], 4000)
    verdicts = [QUESTION.answer([*map(evidence, errors)]).verdict for errors in draws]
    assert 0.03 < 1 - verdicts.count("no_clear_difference") / len(draws) < 0.06
