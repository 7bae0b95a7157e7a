"""A caller's matrices in the form that the measures take. The caller's own are only read."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array, issparse

from earspan.errors import EarspanError
from earspan.measures.arrays import Matrix, matrix
from earspan.measures.space import Space
from earspan.warning import warn


def is_matrix(given: object) -> bool:
    return issparse(given) or isinstance(given, np.ndarray)


def canonical(given: Any, name: str) -> Matrix:
    """Repeated entries add up, and zeros are left out. It may share its arrays with `given`."""
    _require_numbers(given, name)
    if not issparse(given):
        given = coo_array(np.asarray(np.ma.filled(given, 0), dtype=np.float64))
    stored = given if given.format == "csr" else given.tocoo()
    # As floats before anything is added up, since small integers would overflow.
    values = stored.data.astype(np.float64, copy=False)
    least, most = values.min(initial=1), values.max(initial=1)
    if not (least >= 0 and most < np.inf):
        raise EarspanError(f"{name} holds a negative, infinite or NaN value. Use 0 for none.")
    if stored.format != "csr":
        return matrix(stored.row, stored.col, values, given.shape)
    found: Matrix = csr_array((values, stored.indices, stored.indptr), shape=given.shape)
    if least == 0 or not found.has_canonical_format:
        found = found.copy()
        found.sum_duplicates()
        found.eliminate_zeros()
    return found


def kept_tags(item_tags: Any, plays: Matrix, top: int | None, weighting: str) -> Matrix:
    """As `tag_vocabulary` and `item_tags` do for a project. A tie goes to the earlier column."""
    weights = canonical(item_tags, "item_tags")
    _require_row_per_item(weights, plays, "item_tags")
    if weighting == "equal":
        weights = weights.sign()
    if top is not None and top < weights.shape[1]:
        items = weights.sign().T @ np.sign(plays.sum(axis=0))
        kept = np.isin(weights.indices, np.argsort(-items, kind="stable")[:top])
        edges = weights.tocoo()
        weights = matrix(edges.row, edges.col, edges.data * kept, weights.shape)
    return weights


def space(item_vectors: Any, plays: Matrix) -> Space:
    from earspan.assets.embeddings.vectors import GIVEN_COLLAPSED  # slow, and not for the walks

    _require_numbers(item_vectors, "item_vectors")
    _require_row_per_item(item_vectors, plays, "item_vectors")
    is_dense = isinstance(item_vectors, np.ndarray)
    dense = np.ma.filled(item_vectors, 0) if is_dense else item_vectors.toarray()
    vectors = np.asarray(dense, dtype=np.float64)
    if not np.isfinite(vectors).all():
        raise EarspanError(
            "item_vectors holds an infinite or NaN value. Give an item with no vector all zeros."
        )
    found = Space(vectors)
    if found.mean_cosine() < GIVEN_COLLAPSED:
        return found
    warn("item_vectors are zero or all point one way, so no listener gets a GS-score.")
    return Space(np.zeros_like(vectors))


def _require_numbers(given: Any, name: str) -> None:
    if given.ndim != 2 or given.dtype.kind not in "biuf" or 0 in given.shape:
        raise EarspanError(
            f"{name} must have rows and columns of real numbers, "
            f"but it has shape {given.shape} and type {given.dtype}."
        )


def _require_row_per_item(given: Any, plays: Matrix, name: str) -> None:
    if given.shape[0] != plays.shape[1]:
        raise EarspanError(
            f"events has {plays.shape[1]:,} columns, but {name} has {given.shape[0]:,} rows. "
            "Both stand for the items, in the same order."
        )
