"""How users' scores are distributed, by how much they listen."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from earspan.measures.arrays import Floats

BINS_PER_FACTOR_OF_TEN = 10


def percentiles(scores: Floats, ranks: Sequence[int], digits: int = 1) -> dict[str, float]:
    found = np.percentile(scores, ranks)
    return {f"p{rank:0{digits}}": own for rank, own in zip(ranks, found, strict=True)}


def volume_curves(users: pd.DataFrame, measures: Sequence[str]) -> Iterator[dict[str, object]]:
    volume = users["volume"].to_numpy(dtype=float)
    bins = users.groupby(np.floor(BINS_PER_FACTOR_OF_TEN * np.log10(volume))).indices
    for measure in sorted(measures):
        scores = users[measure].to_numpy(dtype=float)
        for members in bins.values():
            if len(known := members[~np.isnan(scores[members])]):
                volumes, own = volume[known], scores[known]
                yield {
                    "measure": measure,
                    "volume_from": volumes.min(),
                    "volume_to": volumes.max(),
                    "volume": np.median(volumes),
                    "users": len(known),
                    "mean": own.mean(),
                    **percentiles(own, (5, 30, 70, 95)),
                }
