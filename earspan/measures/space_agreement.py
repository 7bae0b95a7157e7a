"""What the GS-score follows: taste as tags show it, mere popularity, or another space."""

from collections.abc import Iterator

import numpy as np

from earspan.measures.arrays import ROUNDING, Floats, Matrix, ratio, with_values
from earspan.measures.comparisons import UNDEFINED, Estimate, Ranks, on_fishers_scale, spearman

# With fewer items, every score mostly counts them. With fewer users, no correlation says much.
FEWEST_ITEMS, FEWEST_USERS = 10, 10


def agreements(
    plays: Matrix, gs_score: Floats, other_gs_score: Floats, tags: Matrix, listeners: Floats
) -> Iterator[dict[str, object]]:
    """Rows of space_agreement, from users by items, items by tags and each item's listeners."""
    items = np.diff(plays.indptr).astype(np.float64)
    per_edge: Floats = tags.sum(axis=1).repeat(np.diff(tags.indptr))
    walk = plays @ with_values(tags, tags.data / per_edge)
    concentration = ratio(walk.power(2).sum(axis=1), walk.sum(axis=1) ** 2)
    popularity = ratio(plays @ np.log(listeners.clip(1)), plays.sum(axis=1))
    scored = (items >= FEWEST_ITEMS) & ~np.isnan(gs_score)
    held = {"items": items}
    if np.count_nonzero(scored & ~np.isnan(concentration)) >= max(FEWEST_USERS, scored.sum() / 2):
        held = {"tags": concentration, **held}
    for name, other, given in (
        ("tags", concentration, {}),
        ("popularity", popularity, held),
        ("other_space", other_gs_score, {}),
    ):
        columns = np.stack([gs_score, other, *given.values()])
        columns = columns[:, scored & ~np.isnan(columns).any(axis=0)]
        if (users := columns.shape[1]) >= FEWEST_USERS:
            found = partial_spearman(*columns) if given else spearman(*columns)
            if not np.isnan(found.value):
                row = {"compared_with": name, "held_equal": " and ".join(given) or None}
                yield {**row, "users": users, **found.named("spearman")}


def partial_spearman(first: Floats, second: Floats, *given: Floats) -> Estimate:
    """The correlation of what is left of two rankings once others are regressed out."""
    ranks = np.column_stack([Ranks(column).centred for column in (first, second, *given)])
    left = ranks[:, :2] - ranks[:, 2:] @ np.linalg.lstsq(ranks[:, 2:], ranks[:, :2])[0]
    if left.std(axis=0).min() < ROUNDING:
        return UNDEFINED
    u, v = (left / left.std(axis=0)).T
    rho = float((u * v).mean())
    influence = u * v - rho * (u**2 + v**2) / 2
    return on_fishers_scale(rho, influence.var(), len(first) - 3 - len(given))
