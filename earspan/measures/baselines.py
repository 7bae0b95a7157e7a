"""Entropy and Gini of each user's plays: the baselines that ignore how alike items are."""

import numpy as np

from earspan.measures.arrays import Columns, Floats, Integers, Matrix, compiled


def item_baselines(plays: Matrix) -> Columns:
    entropy, gini = _entropy_and_gini(plays.indptr.astype(np.int64, copy=False), plays.data)
    return {"item_entropy": entropy, "item_gini": gini}


@compiled
def _entropy_and_gini(starts: Integers, plays: Floats) -> tuple[Floats, Floats]:
    entropy = np.full(len(starts) - 1, np.nan)
    gini = np.full(len(starts) - 1, np.nan)
    for user in range(len(starts) - 1):
        ascending = np.sort(plays[starts[user] : starts[user + 1]])
        items, total = len(ascending), ascending.sum()
        if items == 0:
            continue
        bits = spread = 0.0
        for rank in range(items):
            bits += ascending[rank] / total * np.log2(total / ascending[rank])
            spread += (2 * rank + 1 - items) * ascending[rank]
        entropy[user] = bits
        gini[user] = spread / (items * total)
    return entropy, gini
