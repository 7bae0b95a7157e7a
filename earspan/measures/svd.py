"""Halko, Martinsson and Tropp's randomised SVD of a sparse matrix.

scikit-learn's takes three times as long, since SciPy's products wait for memory at every entry.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.sparse import csr_array

from earspan.measures.arrays import compiled
from earspan.measures.prefetch import prefetch_vector

POWER_ITERATIONS, EXTRA_DIRECTIONS = 3, 10

Singles = NDArray[np.float32]


def leading_singular_vectors(
    matrix: "csr_array[np.float32]", count: int, seed: int
) -> tuple[Singles, Singles]:
    """The left vectors as columns, each with its largest entry positive, and their values."""

    def times(dense: Singles, transposed: bool = False) -> Singles:
        product = np.zeros((matrix.shape[transposed], dense.shape[1]), np.float32)
        dense = np.ascontiguousarray(dense, np.float32)
        _multiply(matrix.indptr, matrix.indices, matrix.data, dense, product, transposed)
        return product

    random = np.random.RandomState(np.random.MT19937(seed))
    basis = times(random.normal(size=(matrix.shape[1], count + EXTRA_DIRECTIONS)).astype("f4"))
    for transposed in (True, False) * POWER_ITERATIONS:
        basis = times(linalg.lu(basis, permute_l=True, check_finite=False)[0], transposed)
    basis = linalg.qr(basis, mode="economic", check_finite=False)[0]
    # The square of the projection is small, and has the same left vectors.
    projected = times(basis, transposed=True).astype(np.float64)
    turn, squares, _ = linalg.svd(projected.T @ projected)
    left = basis @ turn[:, :count].astype(np.float32)
    left *= np.sign(left[np.abs(left).argmax(axis=0), np.arange(left.shape[1])])
    return left, np.sqrt(squares[:count]).astype(np.float32)


@compiled
def _multiply(
    starts: NDArray[Any],
    columns: NDArray[Any],
    values: Singles,
    dense: Singles,
    product: Singles,
    transposed: bool,
) -> None:
    scattered = product if transposed else dense
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            prefetch_vector(scattered, columns, entry)
            column, value = np.uint64(columns[entry]), values[entry]
            to, of = (column, np.uint64(row)) if transposed else (np.uint64(row), column)
            for axis in range(dense.shape[1]):
                product[to, axis] += value * dense[of, axis]
