"""The compiled loops that stand in for library functions, against those functions."""

import numpy as np
from scipy.stats import rankdata

from earspan.measures import exposure, logarithms
from earspan.measures.arrays import compiled, matrix, run_starts, summed_runs
from earspan.measures.comparisons import rank_correlation
from earspan.measures.ranks import mid_ranks
from earspan.measures.sessions import session_numbers


def test_logarithms_and_powers_are_right_to_the_last_digits():
    rng = np.random.default_rng(0)
    values = np.concatenate([np.exp(-690 * rng.random(9999)), 1 - rng.random(999) / 1e6, [1, 0.5]])
    logs, found = np.empty((2, len(values)))
    logarithms.logarithms(values, logs, len(values))
    np.testing.assert_allclose(logs, np.log(values), rtol=1e-15)
    for order in (0.001, 1.0, 5000.0):
        logarithms.powers(logs, order, found, len(values))
        np.testing.assert_allclose(found, np.exp(order * logs), rtol=1e-15, atol=1e-300)


def test_ranks_are_those_of_scipy():
    scores = np.random.default_rng(0).integers(-20, 20, 300) / 4
    assert (mid_ranks(scores)[0] == rankdata(scores)).all()


def test_influence_on_a_rank_correlation_matches_all_pairs_of_users():
    first, second = np.random.default_rng(0).integers(9, size=(2, 60)).cumsum(axis=0) / 4
    x, y = ((rankdata(own) - 0.5) / 60 - 0.5 for own in (first, second))
    u, v = x / x.std(), y / y.std()
    rho = np.corrcoef(x, y)[0, 1]
    expected = u * v - rho * (u**2 + v**2) / 2
    for own, pull in ((x, v - rho * u), (y, u - rho * v)):
        expected += np.heaviside(own - own[:, None], 0.5) @ pull / 60 / own.std()
    found, influence = rank_correlation(first, second)
    np.testing.assert_allclose([found, *influence], [rho, *expected], atol=1e-12)


def test_runs_sum_as_a_sparse_matrix_does():
    rng = np.random.default_rng(0)
    row, column, value = np.arange(300) // 15, rng.integers(9, size=300), rng.integers(3, size=300)
    found, expected = (
        summed_runs(run_starts(row), column, value, 9),
        matrix(row, column, value, (20, 9)),
    )
    assert found.nnz == expected.nnz
    assert (found.toarray() == expected.toarray()).all()


def test_a_gap_starts_a_session_and_each_user_starts_at_zero():
    user, time = np.array([0, 0, 0, 0, 1, 1, 2]), np.array([0, 100, 129, 159, 160, 500, 0])
    assert session_numbers(user, time, time > 0, 30.0).tolist() == [-1, 0, 0, 1, 0, 1, -1]


def test_an_artist_first_heard_twice_at_once_is_new_in_the_organic_channel():
    # After a settling play of item 0, items 1 and 2 of one artist: radio and search at one time.
    columns = [[0, 0, 0], [1, 50, 50], [0, 0, 0], [0, 1, 2], [-1, 1, 0], [1, 1, 1]]
    heard = exposure.History(*np.array(columns))
    cells = exposure.cells(heard, np.array([0, 1, 1]), np.zeros(3, dtype=bool), 10)
    assert cells["channel_code"].tolist() == [-1, 0, 1]
    assert cells["new_items"].tolist() == [0, 1, 1]
    assert cells["new_artists"].tolist() == [0, 1, 0]


def test_a_loop_runs_where_no_cache_can_be_written(monkeypatch):
    def read_only(_):
        raise PermissionError

    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", read_only)
    assert compiled(lambda number: number + 1)(1) == 2
