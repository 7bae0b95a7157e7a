"""Individual against collective diversity, per period and channel."""

from collections.abc import Iterator
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from earspan.assets.core.asset import GRAPH, asset, complete_months
from earspan.assets.core.build import Build
from earspan.assets.diversity import walks
from earspan.measures.breadth import Measure
from earspan.measures.collective import partition
from earspan.measures.collective_ratios import Matched, matched_slices
from earspan.measures.comparisons import UNDEFINED, Estimate
from earspan.measures.log import Windows
from earspan.measures.slices import CHANNELS, MONTHS_IN, Slice, first_day, month_number
from earspan.sql import files
from earspan.sql.diversity.collective import COLLECTIVE_DIVERSITY
from earspan.store.database import records
from earspan.store.listening import Listening
from earspan.store.parking import Parked, parked
from earspan.store.shards import Shard
from earspan.store.spans import EVERYTHING, Span

_READS = (*GRAPH, "channel_contrasts")
_SETTINGS = (*walks.SETTINGS, "comparisons")
_SHARING_WALKS = tuple(f"user_{name}_diversity" for name in ("year", "month", "channel"))
_KEY = ["grain", "first_day", "channel", "hill_order"]


@asset(
    COLLECTIVE_DIVERSITY,
    reads=(*walks.READS, "channel_contrasts"),
    after=_SHARING_WALKS,
    settings=_SETTINGS,
)
def collective_diversity(build: Build) -> None:
    if not build.walk.has_tags:
        return
    slices = dict(_slices(build))
    pools = zip(slices, walks.pooled(build, [*slices.values()]), strict=True)
    rows = pd.concat(pool.assign(side="user", **part.labels()) for part, pool in pools if len(pool))
    span = complete_months(build)
    ratios = build.cached("ratios", span, _READS, *_SETTINGS).or_else(lambda: _ratios(build, span))
    if len(ratios):
        rows = rows.merge(ratios, "left", on=_KEY)
    columns = [column.name for column in COLLECTIVE_DIVERSITY.columns]
    build.append(COLLECTIVE_DIVERSITY, pd.concat([rows, _tag_side(build)]).reindex(columns=columns))


def _slices(build: Build) -> Iterator[tuple[Slice, Listening]]:
    """Months are not split by channel, which would triple the number of slices."""
    channels = [name for name in CHANNELS if name in {*build.events.contexts["channel"]}]
    for grain in ("overall", *MONTHS_IN):
        for span in build.events.periods(grain) if grain in MONTHS_IN else [EVERYTHING]:
            part = Slice(grain, month_number(span.first)) if grain in MONTHS_IN else Slice()
            yield part, (listening := build.listening(span))
            for name in channels * (grain != "month"):
                yield part._replace(channel=name), listening.of_channel(CHANNELS.index(name))


def _ratios(build: Build, span: Span) -> pd.DataFrame:
    """Of the slices that have a reference, at order 2."""
    # An undated log with one channel has no two slices.
    if not (build.events.dated_days or (build.events.contexts["channel"] != "unknown").any()):
        return pd.DataFrame()
    listening, fewest = build.listening(span), build.settings.comparisons.min_streams
    work = partial(_match, build.measures[1], listening.windows, fewest)
    with parked(listening, work, "matching listeners") as slices:
        found = [*build.workers.map((_compared, shards) for shards in slices.values())]
    return pd.DataFrame(
        part.labels() | {"hill_order": 2.0} | ratio | gamma.named("gamma_ratio")
        for part, (users, individual, gamma) in zip(slices, found, strict=True)
        if (ratio := _individual_ratio(build, part, users, individual))
    )


def _match(tags: Measure, windows: Windows, fewest: int, shard: Shard) -> dict[Slice, Matched]:
    return matched_slices(shard.log(), windows, tags, fewest)


def _compared(shards: list[Parked]) -> tuple[int, Estimate, Estimate]:
    """The users, and the individual and the collective ratio."""
    matched: Matched = reduce(add, (own.value() for own in shards))
    users = len(matched.users)
    return users, matched.individual_ratio() if users else UNDEFINED, matched.gamma_ratio()


def _individual_ratio(
    build: Build, part: Slice, users: int, ratio: Estimate
) -> dict[str, Any] | None:
    if part.channel == "programmed":
        query = files.query("channels/channel_ratio")
        return next(iter(records(build.db, query, part.labels()["first_day"])), None)
    # The days of a part of a month lie closer together, and so share more of their moods.
    months = (Span.of("month", first_day(part.start - back)) for back in (0, 1))
    if part.grain == "month" and not all(map(build.events.is_complete, months)):
        return None
    if users < build.settings.comparisons.min_users or np.isnan(ratio.value):
        return None
    return {"matched_users": users, **ratio.named("individual_ratio")}


def _tag_side(build: Build) -> pd.DataFrame:
    found = walks.overall(build)
    tags = found.tag_profiles[~np.isnan(found.tag_profiles[:, 0])]
    columns = partition(tags, found.users["reached"].to_numpy(), walks.orders_of(build))
    return pd.DataFrame({"side": "tag", **Slice().labels(), **columns})
