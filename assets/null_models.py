"""The four null models for users and for tags, and the causes of users' narrowness."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from earspan.assets import diversity, graph, walks
from earspan.assets.shard_files import read_log
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.measures.arrays import Floats, Integers
from earspan.measures.crowd import Crowd
from earspan.measures.listeners import by_user
from earspan.measures.log import Windows
from earspan.measures.narrowness import narrowness, without_taste
from earspan.measures.null_models import MODELS, same_object, with_null_models
from earspan.measures.taste import Taste, beyond_runs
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
    users = pd.DataFrame(columns=[*MODELS, "tie_chance", "own_overlap", "without_taste"])
    if walk.has_tags:
        users, tags = (side[["herfindahl", "volume"]] for side in diversity.overall(shards))
        measured, taste = _measure(shards, walk)
        items_per_tag = np.bincount(weights.indices)
        users = with_null_models(measured.join(users), items_per_tag, build.settings.seed)
        users["without_taste"] = without_taste(users, taste[-1])
        _write_tags(build, walk, tags, users["links"].to_numpy())
        if not np.isnan(taste[-1]):
            causes = narrowness(users, int(np.count_nonzero(items_per_tag)), taste)
            writing.append(build.db, NARROWNESS, causes)
    writing.append(build.db, USER_NULL_MODELS, shards.named(users.reindex(shards.user_ids.index)))


def _measure(shards: Shards, walk: TagWalk) -> tuple[pd.DataFrame, Floats]:
    taste, on_days, on_weeks, frames = Taste(walk.item_to_tag), Crowd({}), Crowd({}), []
    work = partial(_measure_shard, walk, taste, shards.windows)
    for days, weeks, users in shards.map(work, "fitting null models"):
        on_days, on_weeks = on_days + days, on_weeks + weeks
        frames.append(users)
    users, factors = pd.concat(frames), taste.factors(on_days, on_weeks)
    return (users, factors) if shards.windows.mostly_dated else beyond_runs(users, factors)


def _measure_shard(
    walk: TagWalk, taste: Taste, windows: Windows, file: Path
) -> tuple[Crowd, Crowd, pd.DataFrame]:
    log = read_log(file).on(walk.tagged > 0)
    on_days, on_weeks, users = taste.of_shard(windows.cut(log))
    _, plays = by_user(log.user, log.item, log.plays, len(walk.tagged))
    return (
        on_days,
        on_weeks,
        users.assign(same=same_object(plays, walk), links=np.diff(plays.indptr)),
    )


def _write_tags(build: Build, walk: TagWalk, tags: pd.DataFrame, links: Integers) -> None:
    tags = tags.assign(same=walk.same_link_of_tags()[tags.index])
    tags = with_null_models(tags, links, build.settings.seed)
    for name in MODELS:
        tags[f"{name}_calibrated"] = tags["herfindahl"] / tags[name]
    writing.append(build.db, TAG_NULL_MODELS, tags.join(graph.tag_keys(build)))


GROUPS = {"walks": (Step(TABLES, _write, reads=graph.CHECKED_READS),)}
