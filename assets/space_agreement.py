"""How far the GS-score can be read as taste. It is worked out once for each fit."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import vstack

from earspan.assets import corpora, embeddings, walks
from earspan.assets.shard_files import read_streams, where
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.measures.arrays import Floats, Matrix
from earspan.measures.listeners import by_user
from earspan.measures.space import Space
from earspan.measures.space_agreement import FEWEST_USERS, agreements
from earspan.sql import writing
from earspan.sql.database import one_row
from earspan.sql.tables.fit import SPACE_AGREEMENT

USERS_TO_SAMPLE = 30_000


def _write(build: Build) -> None:
    writing.create(build.db, SPACE_AGREEMENT)
    usable, method = one_row(build.db, "SELECT usable, method FROM embedding_space")
    if not usable or len((shards := Shards(build)).user_ids) < FEWEST_USERS:
        return
    sample = partial(_sampled_plays, USERS_TO_SAMPLE / len(shards.user_ids), shards.item_count)
    plays = vstack([*shards.map(sample, "sampling users")], format="csr")
    other_method = "word2vec" if method == "svd" else "svd"
    found = agreements(
        plays,
        Space(walks.item_vectors(shards)).gs_score(plays),
        Space(_trained(shards, other_method)).gs_score(plays),
        walks.tag_weights(shards),
        walks.item_totals(shards).listeners,
    )
    if len(rows := pd.DataFrame(found)):
        rows["other_method"] = rows["compared_with"].map({"other_space": other_method})
        writing.append(build.db, SPACE_AGREEMENT, rows)


def _sampled_plays(share: float, items: int, file: Path) -> Matrix:
    rows = read_streams(file, "user", "user_seed", "item", "plays")
    rows = where(rows, rows["user_seed"] < share * 2**32)
    return by_user(rows["user"], rows["item"], rows["plays"], items)[1]


def _trained(shards: Shards, method: str) -> Floats:
    """By item index. All are zero if the method finds no usable space."""
    verdict, rows = embeddings.train(shards.build, method)
    placed = np.zeros((shards.item_count, shards.build.settings.embeddings.dimensions))
    if not verdict.reason:
        row = pd.Index(rows["item_id"]).get_indexer(pd.Index(shards.ids("item")))
        placed[row >= 0] = np.stack(rows["vector"].tolist())[row[row >= 0]]
    return placed


def _triggers(build: Build) -> object:
    return embeddings.triggers(build), build.digests("fit", "item_embeddings", "tag_vocabulary")


_READS = ("fit", "fit_sample", "item_vectors", "item_embeddings", "embedding_space")
GROUPS = {
    "fit": (
        Step(
            (SPACE_AGREEMENT,),
            _write,
            reads=(*_READS, *corpora.READS, *walks.TAG_TABLES),
            triggers=_triggers,
            in_fit=True,
        ),
    )
}
