"""The four null models for users and for tags, and the causes of users' narrowness."""

from functools import partial, reduce
from operator import add
from pathlib import Path

import numpy as np
import pandas as pd

from earspan.assets import diversity, graph, walks
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.measures.arrays import Floats, Integers
from earspan.measures.narrowness import Everyone, item_shares, narrowness, without_taste
from earspan.measures.null_models import MODELS, same_object, with_null_models
from earspan.measures.walk import TagWalk
from earspan.sql import writing
from earspan.sql.tables.null_models import NARROWNESS, TAG_NULL_MODELS, USER_NULL_MODELS

TABLES = (USER_NULL_MODELS, TAG_NULL_MODELS, NARROWNESS)


def _write(build: Build) -> None:
    for table in TABLES:
        writing.create(build.db, table)
    shards = Shards(build)
    weights = walks.tag_weights(shards)
    walk = TagWalk(weights, walks.item_totals(shards))
    users = pd.DataFrame(columns=[*MODELS, "tie_chance", "without_taste"])
    if walk.has_tags:
        users, tags = (side[["herfindahl", "volume"]] for side in diversity.overall(shards))
        users = _measure(shards, walk).join(users)
        items_per_tag = np.bincount(weights.indices)
        users = without_taste(with_null_models(users, items_per_tag, build.settings.seed))
        _write_tags(build, walk, tags, users["links"].to_numpy())
        if len(users) > 1:
            causes = narrowness(users, int(np.count_nonzero(items_per_tag)))
            writing.append(build.db, NARROWNESS, causes)
    writing.append(build.db, USER_NULL_MODELS, shards.named(users.reindex(shards.user_ids.index)))


def _measure(shards: Shards, walk: TagWalk) -> pd.DataFrame:
    shares = reduce(add, shards.map(partial(_shares, walk.tagged), "pooling shares"))
    work = partial(_measure_shard, walk, Everyone(shares, walk))
    return pd.concat(shards.map(work, "fitting null models"))


def _shares(tagged: Floats, file: Path) -> Floats:
    return item_shares(walks.plays_of(tagged, file)[1])


def _measure_shard(walk: TagWalk, everyone: Everyone, file: Path) -> pd.DataFrame:
    users, plays = walks.plays_of(walk.tagged, file)
    frame = pd.DataFrame(everyone.against(plays), index=users)
    return frame.assign(same=same_object(plays, walk), links=np.diff(plays.indptr))


def _write_tags(build: Build, walk: TagWalk, tags: pd.DataFrame, links: Integers) -> None:
    tags = tags.assign(same=walk.same_link_of_tags()[tags.index])
    tags = with_null_models(tags, links, build.settings.seed)
    for name in MODELS:
        tags[f"{name}_calibrated"] = tags["herfindahl"] / tags[name]
    writing.append(build.db, TAG_NULL_MODELS, tags.join(graph.tag_keys(build)))


GROUPS = {"walks": (Step(TABLES, _write, reads=graph.CHECKED_READS),)}
