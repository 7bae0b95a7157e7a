"""Diversity of users and tags in each slice of the listening: a year, a month, a channel or all.

One walk over a slice serves all tables that describe it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from earspan.assets.core.asset import GRAPH, LISTENING, Asset
from earspan.assets.core.build import Build
from earspan.measures.arrays import Floats, Integers
from earspan.measures.collective import partition
from earspan.measures.hill import profile_orders
from earspan.measures.listeners import Walked, measure_listeners
from earspan.measures.null_models import same_object
from earspan.measures.ranks import diversity_percentile
from earspan.measures.slices import CHANNELS
from earspan.measures.space import Space
from earspan.measures.walk import TagWalk
from earspan.sql.diversity.tables import (
    BY_CHANNEL,
    BY_MONTH,
    BY_YEAR,
    OVERALL,
    USER_WEEK_DIVERSITY,
)
from earspan.sql.schema import Table
from earspan.store.cache import Cached
from earspan.store.listening import Listening, item_totals, map_each
from earspan.store.shards import Shard
from earspan.store.spans import EVERYTHING, Span

SETTINGS = (*LISTENING, "diversity.orders")
CHANNEL_CODES = {"unknown": -1} | {name: code for code, name in enumerate(CHANNELS)}
# Each slice has its own totals per item. So many are held at once.
SLICES_TIMES_ITEMS = 4_000_000


@dataclass(frozen=True)
class Measured:
    walk: TagWalk
    # By user index and by tag index.
    users: pd.DataFrame
    tags: pd.DataFrame
    # The same rows by orders, and all tags by orders.
    user_profiles: Floats
    tag_profiles: Floats


def orders_of(build: Build) -> Floats:
    return profile_orders(build.settings.diversity.orders)


def overall(build: Build, span: Span = EVERYTHING) -> Measured:
    """That of all events is kept for the run."""

    def new() -> Measured:
        (found,) = measure(build, [build.listening(span)], for_null_models=True)
        return found

    if span != EVERYTHING:
        return new()
    file = build.events.folder / "overall"
    return build.once("overall", build.digests(*GRAPH), lambda: _set_down(new(), file))()


def _set_down(found: Measured, file: Path) -> Callable[[], Measured]:
    """On disk, so that each asset holds only those of the users' columns that it reads."""
    names, index, walk, tags = found.users.columns, found.users.index, found.walk, found.tags
    tag_profiles = found.tag_profiles
    file.unlink(missing_ok=True)
    with file.open("wb") as stream:
        for column in (*(found.users[name] for name in names), *found.user_profiles.T):
            stream.write(np.ascontiguousarray(column, np.float64).data)

    def taken_up() -> Measured:
        rows = np.asarray(np.memmap(file, np.float64, "c")).reshape(-1, len(index)).T
        users = pd.DataFrame(rows[:, : len(names)], index, names, copy=False)
        return Measured(walk, users, tags, rows[:, len(names) :], tag_profiles)

    return taken_up


def pooled(build: Build, slices: Sequence[Listening]) -> Iterator[pd.DataFrame]:
    """Individual against collective diversity of each. It is empty if no user is in the walk."""
    missing = [own for own in slices if not _pool(build, own).exists()]
    for listening, _, shards in _walked(build, missing, None, False):
        _keep_pool(build, listening, [walked for _, walked in shards])
    return (_pool(build, own).read() for own in slices)


def measure(
    build: Build, slices: Sequence[Listening], *, for_null_models: bool = False
) -> Iterator[Measured]:
    for listening, walk, shards in _walked(build, slices, build.space, for_null_models):
        parts = [walked for _, walked in shards]
        _keep_pool(build, listening, parts)
        users = pd.DataFrame(
            {
                name: np.concatenate([p.users.pop(name) for p in parts])
                for name in [*parts[0].users]
            },
            index=np.concatenate([index for index, _ in shards]),
            copy=False,
        )
        users["diversity_percentile"] = diversity_percentile(
            users["gs_score"].to_numpy(), users["plays"].to_numpy()
        )
        audience = reduce(add, (part.audience for part in parts))
        tags = pd.DataFrame(walk.tags(audience)).dropna(subset="richness")
        profiles = np.concatenate([part.profiles for part in parts])
        yield Measured(walk, users, tags, profiles, audience.sums.diversity())


def tag_keys(build: Build) -> pd.DataFrame:
    """To join to a frame that is indexed by tag index."""
    return build.db.execute("SELECT tag_key, tag FROM tag_vocabulary ORDER BY tag_key").fetchdf()


def _walked(
    build: Build, slices: Sequence[Listening], space: Space | None, for_null_models: bool
) -> Iterator[tuple[Listening, TagWalk, list[tuple[Integers, Walked]]]]:
    at_once = max(1, SLICES_TIMES_ITEMS // max(1, len(build.events.item_ids)))
    for first in range(0, len(slices), at_once):
        batch = slices[first : first + at_once]
        totals = [batch[0].totals] if len(batch) == 1 else item_totals(batch)
        walks = [*map(build.walk.with_totals, totals)]
        work = [partial(_measure, own, space, orders_of(build), for_null_models) for own in walks]
        for place, shards in enumerate(map_each(batch, work, "measuring users")):
            yield batch[place], walks[place], shards


def _measure(
    walk: TagWalk, space: Space | None, orders: Floats, for_null_models: bool, shard: Shard
) -> tuple[Integers, Walked]:
    users, plays = shard.plays(len(walk.tagged))
    walked = measure_listeners(plays, walk, space, orders)
    if for_null_models:
        reached = np.asarray(plays @ walk.pooled_audiences)
        walked.users.update(same=same_object(plays, walk), reached=reached)
    return users, walked


def _pool(build: Build, listening: Listening) -> Cached:
    span, reads = listening.span, ("interactions", "tag_vocabulary", "item_tags")
    return build.cached(f"pool-{span.first}-{span.end}-{listening.channel}", span, reads, *SETTINGS)


def _keep_pool(build: Build, listening: Listening, parts: list[Walked]) -> None:
    users = np.concatenate([part.profiles[~np.isnan(part.profiles[:, 0])] for part in parts])
    shares = reduce(add, (part.tag_shares for part in parts))
    levels = partition(users, shares, orders_of(build)) if len(users) else {}
    _pool(build, listening).write(pd.DataFrame(levels))


def _append(build: Build, users: Table, tags: Table | None, found: Measured, **label: Any) -> None:
    build.append(users, build.events.named(found.users), **label)
    if tags:
        build.append(tags, found.tags.join(tag_keys(build)), **label)


def _write_overall(build: Build) -> None:
    _append(build, OVERALL.users, OVERALL.tags, overall(build))


def _write_periods(users: Table, tags: Table | None, build: Build) -> None:
    slices = build.listenings()
    for place, found in enumerate(measure(build, slices)):
        began = slices[place].span.first
        _append(build, users, tags, found, year=began.year, month=began, week=began)


user_week_diversity = Asset(
    (USER_WEEK_DIVERSITY,),
    partial(_write_periods, USER_WEEK_DIVERSITY, None),
    GRAPH,
    (*SETTINGS, "diversity.weeks"),
    applies=lambda build: build.events.wants_weeks(build.settings.diversity.weeks),
)


def _write_channels(build: Build) -> None:
    channels = sorted({*build.events.contexts["channel"]})
    if len(channels) == 1:  # it is all the listening
        for table, whole in ((BY_CHANNEL.users, OVERALL.users), (BY_CHANNEL.tags, OVERALL.tags)):
            build.append(table, f"FROM {whole.name}", channel=channels[0])
        return
    slices = [build.listening().of_channel(CHANNEL_CODES[name]) for name in channels]
    for place, found in enumerate(measure(build, slices)):
        _append(build, BY_CHANNEL.users, BY_CHANNEL.tags, found, channel=channels[place])


# For assets that use the overall walk, or whose rules compare them with its tables.
READS = (*GRAPH, OVERALL.users.name, OVERALL.tags.name)
ASSETS = tuple(
    Asset((slicing.users, slicing.tags), write, reads, SETTINGS)
    for slicing, write, reads in (
        (OVERALL, _write_overall, GRAPH),
        (BY_YEAR, partial(_write_periods, BY_YEAR.users, BY_YEAR.tags), GRAPH),
        (BY_MONTH, partial(_write_periods, BY_MONTH.users, BY_MONTH.tags), GRAPH),
        (BY_CHANNEL, _write_channels, READS),
    )
)
