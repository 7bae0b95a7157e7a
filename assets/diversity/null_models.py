"""The four null models for users and for tags, and the causes of users' narrowness."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earspan.assets.core.asset import GRAPH, asset, complete_months
from earspan.assets.core.build import Build
from earspan.assets.diversity import walks
from earspan.assets.diversity.walks import Measured
from earspan.measures.arrays import Integers
from earspan.measures.crowd import Crowd
from earspan.measures.log import Windows
from earspan.measures.narrowness import narrowness as causes_of
from earspan.measures.narrowness import without_taste
from earspan.measures.null_models import MODELS, with_null_models
from earspan.measures.taste import Taste, beyond_runs
from earspan.sql.diversity.null_models import NARROWNESS, TAG_NULL_MODELS, USER_NULL_MODELS
from earspan.store.shards import Shard
from earspan.store.spans import EVERYTHING, Span

_OF_TASTE = ["own_overlap", "without_taste"]


@asset(USER_NULL_MODELS, TAG_NULL_MODELS, reads=walks.READS, settings=walks.SETTINGS)
def user_null_models(build: Build) -> None:
    users = pd.DataFrame(columns=[*MODELS, "tie_chance", *_OF_TASTE])
    if build.walk.has_tags:
        found = walks.overall(build)
        users = _with_models(build, found, EVERYTHING).join(_taste(build)[0])
        tags = found.tags.assign(same=found.walk.same_link_of_tags()[found.tags.index])
        tags = with_null_models(tags, users["links"].to_numpy(np.int64), build.settings.seed)
        for name in MODELS:
            tags[f"{name}_calibrated"] = tags["herfindahl"] / tags[name]
        build.append(TAG_NULL_MODELS, tags.join(walks.tag_keys(build)))
    build.append(USER_NULL_MODELS, build.events.named(users.reindex(build.events.user_ids.index)))


@asset(NARROWNESS, reads=GRAPH, settings=walks.SETTINGS, covers=complete_months)
def narrowness(build: Build) -> None:
    build.append(NARROWNESS, _taste(build)[1])


def _with_models(build: Build, found: Measured, span: Span) -> pd.DataFrame:
    users = found.users[["herfindahl", "volume", "same", "links"]].dropna(subset="volume")
    return with_null_models(users, _items_per_tag(build, span), build.settings.seed)


def _items_per_tag(build: Build, span: Span) -> Integers:
    return np.bincount(build.weights[build.listening(span).played_items].indices)


def _taste(build: Build) -> list[pd.DataFrame]:
    """On complete months: the users' columns by user index, and the causes of narrowness."""
    span = complete_months(build)
    kept = [build.cached(name, span, GRAPH, *walks.SETTINGS) for name in ("taste", "causes")]
    if not all(own.exists() for own in kept):
        for own, rows in zip(kept, _measure(build, span), strict=True):
            own.write(rows)
    users, causes = (own.read() for own in kept)
    # Among the users of those months, since a new one moves the indexes of others.
    return [users.set_axis(build.listening(span).users), causes]


def _measure(build: Build, span: Span) -> tuple[pd.DataFrame, pd.DataFrame]:
    listening, items_per_tag = build.listening(span), _items_per_tag(build, span)
    if not items_per_tag.any():
        return pd.DataFrame(np.nan, listening.users, _OF_TASTE), pd.DataFrame()
    taste, on_days, on_weeks, frames = Taste(build.walk.item_to_tag), Crowd({}), Crowd({}), []
    work = partial(_measure_shard, build.walk.tagged > 0, taste, listening.windows)
    for days, weeks, users in listening.map(work, "measuring taste"):
        on_days, on_weeks = on_days + days, on_weeks + weeks
        frames.append(users)
    users, factors = pd.concat(frames), taste.factors(on_days, on_weeks)
    if not listening.windows.mostly_dated:
        users, factors = beyond_runs(users, factors)
    users = users.join(_with_models(build, walks.overall(build, span), span))
    users["without_taste"] = without_taste(users, factors[-1])
    tags = int(np.count_nonzero(items_per_tag))
    causes = pd.DataFrame() if np.isnan(factors[-1]) else causes_of(users, tags, factors)
    return users[_OF_TASTE].reindex(listening.users), causes


def _measure_shard(
    tagged: NDArray[np.bool_], taste: Taste, windows: Windows, shard: Shard
) -> tuple[Crowd, Crowd, pd.DataFrame]:
    return taste.of_shard(windows.cut(shard.log().on(tagged)))
