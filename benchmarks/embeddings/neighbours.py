"""Whether songs that lie close together have the same tags."""

import numpy as np
import pandas as pd

NEAREST = 10


def tag_overlap(embeddings: pd.DataFrame, item_tags: pd.DataFrame) -> float:
    """The mean Jaccard index of a song's tags with those of its nearest, among tagged songs."""
    tags = item_tags.groupby("item_id")["tag"].agg(set)
    tagged = embeddings[embeddings["item_id"].isin(tags.index)]
    sets, unit = tags[tagged["item_id"]].tolist(), np.stack(tagged["vector"].tolist())
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    cosines = unit @ unit.T
    np.fill_diagonal(cosines, -2)
    nearest = np.argsort(-cosines)[:, :NEAREST]
    pairs = ((own, sets[other]) for own, near in zip(sets, nearest, strict=True) for other in near)
    return float(np.mean([len(a & b) / len(a | b) for a, b in pairs]))
