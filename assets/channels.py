"""Organic against programmed listening: overall, by period, by kind, by context and in total."""

from functools import partial
from itertools import chain, product
from typing import Any, NamedTuple

import pandas as pd

from earspan.assets.core.asset import asset, complete_months
from earspan.assets.core.build import Build
from earspan.assets.core.study import READS, SETTINGS, Grouping, Study, first_day, studies
from earspan.measures.breadth import Measure
from earspan.measures.channel_gap import Gap
from earspan.measures.contrasts import Comparison, Contrast, contrasts
from earspan.measures.log import Log, Periods, Windows
from earspan.sql.channels.tables import (
    CHANNEL_CONTRASTS,
    CHANNEL_GAP,
    CHANNEL_JOINT,
    USER_CHANNEL_GAP,
)
from earspan.store.database import scalar
from earspan.store.parking import Parked

_TABLES = (CHANNEL_GAP, USER_CHANNEL_GAP, CHANNEL_JOINT, CHANNEL_CONTRASTS)


class _Part(NamedTuple):
    measure: str
    contrast: Contrast
    period: int
    users: list[Parked]
    listeners: list[Parked]


@asset(*_TABLES, reads=(*READS, "embedding_space"), settings=SETTINGS, covers=complete_months)
def channel_gap(build: Build) -> None:
    for study in studies(build) if len(build.events.contexts) > 1 else ():
        _write(build, study)


def _write(build: Build, study: Study) -> None:
    settings = build.settings.comparisons
    if not (possible := contrasts(study.contexts)):
        return
    compare = partial(_compare, possible, study.measures, study.windows, settings.min_streams)
    query = "SELECT coalesce(max(channel_separation), 0) FROM embedding_space"
    separation = scalar(build.db, query)
    summarise = partial(_summaries, study.grouping, separation, settings.min_group_size)
    with study.parked(compare, "comparing channels") as parked:
        parts = [
            _Part(measure.name, contrast, period, parked[key], parked[contrast.grain, period])
            for measure, contrast in product(study.measures, possible)
            for period in sorted(key[1] for key in parked if key[0] == contrast.grain)
            if (key := ((measure.name, contrast), period)) in parked
        ]
        rows = chain.from_iterable(build.workers.map((summarise, part) for part in parts))
        build.append(CHANNEL_CONTRASTS, pd.DataFrame(rows))
        for part in parts if study.is_whole else ():
            if (part.contrast.level, part.contrast.grain) == ("channel", "all"):
                gap = Gap(_joined(part.users), measure=part.measure, separation=separation)
                _write_gap(build, gap, len(_joined(part.listeners)))


def _compare(
    possible: list[Contrast], measures: list[Measure], windows: Windows, min_streams: int, log: Log
) -> dict[tuple[object, Any], pd.DataFrame]:
    """By period: who listened, for each grain, and the users of each measure and contrast."""
    found: dict[object, pd.DataFrame] = {}
    for grain in {contrast.grain for contrast in possible}:
        periods = Periods(log, grain)
        found[grain] = pd.DataFrame({"user": periods.user, "period": periods.period})
    whole = windows.cut(log)
    for measure in measures:
        overall = Comparison(whole, measure, min_streams)
        by_period = Comparison(log, measure, min_streams) if windows.is_short else overall
        for own in possible:
            found[measure.name, own] = (overall if own.grain == "all" else by_period).users(own)
    return {(key, n): own for key, users in found.items() for n, own in users.groupby("period")}


def _joined(shards: list[Parked]) -> pd.DataFrame:
    users: pd.DataFrame = pd.concat(own.value() for own in shards)
    return users


def _summaries(
    grouping: Grouping, separation: float, min_users: int, part: _Part
) -> list[dict[str, object]]:
    grain, users, rows = part.contrast.grain, _joined(part.users), []
    labels = vars(part.contrast) | {
        "first_day": None if grain == "all" else first_day(grain, part.period),
        "complete": None if grain == "all" else grouping.is_complete(grain, part.period),
    }
    del labels["in_baseline"], labels["in_compared"]
    everyone = grouping.segments.split(_joined(part.listeners)["user"].to_numpy())
    sizes = {tuple(segment.values()): len(places) for segment, places in everyone}
    for segment, places in grouping.segments.split(users["user"].to_numpy()):
        gap = Gap(users.iloc[places], measure=part.measure, separation=separation)
        if len(gap.users) >= min_users:
            left_out = sizes[*segment.values()] - len(gap.users)
            rows.append({**segment, **labels, **gap.summary(), "users_left_out": left_out})
    return rows


def _write_gap(build: Build, gap: Gap, listeners: int) -> None:
    """These tables also serve a single listener, so they have no smallest group."""
    if len(gap.users):
        row = pd.DataFrame([gap.summary()]).assign(users_left_out=listeners - len(gap.users))
        names = row.columns.str.replace("baseline", "organic").str.replace("compared", "programmed")
        row = row.set_axis(names, axis=1).rename(columns={"share": "share_organic_broader"})
        build.append(CHANNEL_GAP, row)
        build.append(USER_CHANNEL_GAP, build.events.named(gap.by_user()))
        build.append(CHANNEL_JOINT, gap.joint_distribution())
