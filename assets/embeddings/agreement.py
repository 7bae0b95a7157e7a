"""How far the GS-score can be read as taste. It is worked out once for each fit."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from earspan.assets.core.asset import GRAPH, asset
from earspan.assets.core.build import Build
from earspan.assets.embeddings import corpora, vectors
from earspan.measures.arrays import Floats
from earspan.measures.breadth import Measure
from earspan.measures.listeners import by_user
from earspan.measures.space import Space
from earspan.measures.space_agreement import FEWEST_USERS, agreements, scores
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
    spaces, listeners = (build.space, _other_space(build)), listening.totals.listeners
    score = partial(_sampled_scores, USERS_TO_SAMPLE / users, spaces, build.measures[1], listeners)
    if len(rows := pd.DataFrame(agreements(*np.hstack([*listening.map(score, "sampling users")])))):
        rows["other_method"] = rows["compared_with"].map({"other_space": other_method})
        build.append(SPACE_AGREEMENT, rows)


def _sampled_scores(
    share: float, spaces: Sequence[Space], by_tags: Measure, listeners: Floats, shard: Shard
) -> Floats:
    rows = shard.streams("user", "user_seed", "item", "plays")
    rows = where(rows, rows["user_seed"] < share * 2**32)
    _, plays = by_user(rows["user"], rows["item"], rows["plays"], len(listeners))
    return scores(plays, spaces, by_tags, listeners)


def _other_space(build: Build) -> Space:
    """No item has a vector if the method finds no usable space."""
    verdict, rows = vectors.other_space(build)
    placed = np.zeros((len(build.events.item_ids), build.settings.embeddings.dimensions))
    if not verdict.reason:
        row = pd.Index(rows["item_id"]).get_indexer(pd.Index(build.events.item_ids))
        placed[row >= 0] = np.stack(rows["vector"].tolist())[row[row >= 0]]
    return Space(placed)
