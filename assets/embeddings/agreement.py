"""How far the GS-score can be read as taste. It is worked out once for each fit."""

from datetime import date
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import vstack

from earspan.assets.core.asset import GRAPH, asset
from earspan.assets.core.build import Build
from earspan.assets.embeddings import corpora, vectors
from earspan.measures.arrays import Matrix
from earspan.measures.listeners import by_user
from earspan.measures.space import Space
from earspan.measures.space_agreement import FEWEST_USERS, agreements
from earspan.sql.embeddings.tables import SPACE_AGREEMENT
from earspan.store.database import one_row
from earspan.store.shards import Shard, where
from earspan.store.spans import UNDATED_DAY

USERS_TO_SAMPLE = 30_000


def _triggers(build: Build) -> dict[date, object]:
    tables = build.digests("fit", "item_embeddings", "tag_vocabulary")
    return {UNDATED_DAY: (vectors.triggers(build)[UNDATED_DAY], tables)}


@asset(
    SPACE_AGREEMENT,
    reads=tuple(sorted({*vectors.READS, *GRAPH, "embedding_space"})),
    settings=corpora.SETTINGS,
    triggers=_triggers,
    in_fit=True,
)
def space_agreement(build: Build) -> None:
    usable, method = one_row(build.db, "SELECT usable, method FROM embedding_space")
    if not usable or (users := len(build.events.user_ids)) < FEWEST_USERS:
        return
    listening, other_method = build.listening(), vectors.other_method(method)
    sample = partial(_sampled_plays, USERS_TO_SAMPLE / users, len(build.events.item_ids))
    plays = vstack([*listening.map(sample, "sampling users")], format="csr")
    ours, other = (space.gs_score(plays) for space in (build.space, _other_space(build)))
    found = agreements(plays, ours, other, build.weights, listening.totals.listeners)
    if len(rows := pd.DataFrame(found)):
        rows["other_method"] = rows["compared_with"].map({"other_space": other_method})
        build.append(SPACE_AGREEMENT, rows)


def _sampled_plays(share: float, items: int, shard: Shard) -> Matrix:
    rows = shard.streams("user", "user_seed", "item", "plays")
    rows = where(rows, rows["user_seed"] < share * 2**32)
    return by_user(rows["user"], rows["item"], rows["plays"], items)[1]


def _other_space(build: Build) -> Space:
    """No item has a vector if the method finds no usable space."""
    verdict, rows = vectors.other_space(build)
    placed = np.zeros((len(build.events.item_ids), build.settings.embeddings.dimensions))
    if not verdict.reason:
        row = pd.Index(rows["item_id"]).get_indexer(pd.Index(build.events.item_ids))
        placed[row >= 0] = np.stack(rows["vector"].tolist())[row[row >= 0]]
    return Space(placed)
