"""Herfindahl diversity expected when user-item links are rewired with all degrees kept.

Both closed forms give 1 / E[sum p^2]: two steps of a walk collide either because they cross the
same link, or because two different links happen to lead to the same place.
"""

import numpy as np

from earspan.measures.arrays import Floats, ratio, snap


def link_overlaps(listeners: Floats, item_overlap: Floats, by_tag: Floats) -> tuple[float, float]:
    """The chance of reaching one tag twice: from one random link, and from two different ones.

    `by_tag` is where one step from every link leads, added up.
    """
    links = float(listeners.sum())
    if links == 0:
        return 0.0, 0.0
    same = float((listeners * item_overlap).sum()) / links
    if links == 1:
        return same, 0.0
    return same, (float((by_tag**2).sum()) / links - same) / (links - 1)


def expected_for_users(same_link: Floats, overlaps: tuple[float, float]) -> Floats:
    """`same_link` is each user's sum of squared play shares."""
    same, different = overlaps
    return _inverse(same_link * same + (1 - same_link) * different)


def expected_for_tags(same_link: Floats, links: float, same_user_pairs: float) -> Floats:
    """`same_user_pairs` is the sum of d(d - 1) over users with d links."""
    same_user = same_user_pairs / (links * (links - 1)) if links > 1 else 0.0
    return _inverse(same_link + (1 - same_link) * same_user)


def _inverse(collision: Floats) -> Floats:
    return snap(ratio(1, collision), 1, np.inf)
