"""How far the measures rank users, or tags, in the same way."""

from collections import defaultdict
from functools import partial
from itertools import chain, combinations

import numpy as np
import pandas as pd

from earspan.measures.comparisons import Ranks, spearman
from earspan.measures.ranks import levels
from earspan.parallel import on_threads


def agreement(scores: pd.DataFrame) -> pd.DataFrame:
    """Spearman's correlation of each two columns, over the rows that have both."""
    known = {name: scores[name].notna().to_numpy() for name in scores.columns}
    ranking = on_threads(partial(levels, scores[name].to_numpy(dtype=float)) for name in known)
    values = dict(zip(known, ranking, strict=True))
    # Most columns are known in the same rows, so they need ranking only a few times.
    pairs_by_rows = defaultdict(list)
    for first, second in combinations(values, 2):
        pairs_by_rows[(known[first] & known[second]).tobytes()].append((first, second))
    found: dict[tuple[str, str], tuple[float, ...]] = {}
    for rows_known, pairs in pairs_by_rows.items():
        if (both := np.frombuffer(rows_known, dtype=np.bool_)).any():
            ranks = {name: Ranks(values[name][both]) for name in {*chain(*pairs)}}
            estimates = on_threads(partial(spearman, ranks[a], ranks[b]) for a, b in pairs)
            found |= {p: (int(both.sum()), *own) for p, own in zip(pairs, estimates, strict=True)}
            ranks.clear()  # before the next are made
    rows = [(*pair, *found[pair]) for pair in combinations(values, 2) if pair in found]
    names = ["measure", "other_measure", "members", "spearman", "spearman_low", "spearman_high"]
    return pd.DataFrame(rows, columns=names)
