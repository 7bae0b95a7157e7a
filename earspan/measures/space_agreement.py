"""What the GS-score follows: taste as tags show it, mere popularity, or another space."""

from collections.abc import Iterator, Sequence

import numpy as np

from earspan.measures.arrays import ROUNDING, Floats, Matrix, ratio
from earspan.measures.breadth import Measure
from earspan.measures.comparisons import UNDEFINED, Estimate, Ranks, on_fishers_scale, spearman
from earspan.measures.space import Space

# With fewer items, every score mostly counts them. With fewer users, no correlation says much.
FEWEST_ITEMS, FEWEST_USERS = 10, 10


def scores(plays: Matrix, spaces: Sequence[Space], by_tags: Measure, listeners: Floats) -> Floats:
    """What `agreements` takes, from users by items and each item's listeners."""
    ours, other = (space.gs_score(plays) for space in spaces)
    popularity = ratio(plays @ np.log(listeners.clip(1)), plays.sum(axis=1))
    return np.stack([np.diff(plays.indptr), ours, other, 1 / by_tags.score(plays), popularity])


def agreements(
    items: Floats,
    gs_score: Floats,
    in_other: Floats,
    concentration: Floats,
    popularity: Floats,
) -> Iterator[dict[str, object]]:
    """Rows of space_agreement."""
    scored = (items >= FEWEST_ITEMS) & ~np.isnan(gs_score)
    held = {"items": items}
    if np.count_nonzero(scored & ~np.isnan(concentration)) >= max(FEWEST_USERS, scored.sum() / 2):
        held = {"tags": concentration, **held}
    for name, other, given in (
        ("tags", concentration, {}),
        ("popularity", popularity, held),
        ("other_space", in_other, {}),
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
