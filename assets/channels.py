"""Organic against programmed listening: overall, by period, by kind, by context and in total."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from earspan.assets.core.asset import asset, complete_months
from earspan.assets.core.build import Build
from earspan.assets.core.study import READS, SETTINGS, Study, first_day, studies
from earspan.measures.breadth import Measure
from earspan.measures.channel_gap import Gap
from earspan.measures.contrasts import Comparison, Contrast, contrasts
from earspan.measures.log import Grain, Log, Periods, Windows
from earspan.sql.channels.tables import (
    CHANNEL_CONTRASTS,
    CHANNEL_GAP,
    CHANNEL_JOINT,
    USER_CHANNEL_GAP,
)
from earspan.store.database import scalar

_TABLES = (CHANNEL_GAP, USER_CHANNEL_GAP, CHANNEL_JOINT, CHANNEL_CONTRASTS)


@asset(*_TABLES, reads=(*READS, "embedding_space"), settings=SETTINGS, covers=complete_months)
def channel_gap(build: Build) -> None:
    for study in studies(build) if len(build.events.contexts) > 1 else ():
        _write(build, study)


def _write(build: Build, study: Study) -> None:
    settings = build.settings.comparisons
    possible = contrasts(study.contexts)
    compare = partial(_compare, possible, study.measures, study.windows, settings.min_streams)
    shards = study.map_logs(compare, "comparing channels") if possible else []
    listeners = {
        grain: pd.concat(by_grain[grain] for by_grain, _ in shards)
        for grain in {contrast.grain for contrast in possible if shards}
    }
    separation = scalar(
        build.db, "SELECT coalesce(max(channel_separation), 0) FROM embedding_space"
    )
    rows: list[dict[str, object]] = []
    for measure, contrast in product(study.measures, possible):
        users = pd.concat(compared.pop(0) for _, compared in shards)
        gap_of = partial(Gap, measure=measure.name, separation=separation)
        rows += _summaries(
            study, contrast, gap_of, users, listeners[contrast.grain], settings.min_group_size
        )
        if (contrast.level, contrast.grain) == ("channel", "all") and study.is_whole:
            _write_gap(build, study, gap_of(users), len(listeners["all"]))
    build.append(CHANNEL_CONTRASTS, pd.DataFrame(rows))


def _compare(
    possible: list[Contrast], measures: list[Measure], windows: Windows, min_streams: int, log: Log
) -> tuple[dict[Grain, pd.DataFrame], list[pd.DataFrame]]:
    """Who listened in each period, and the users of each measure and contrast."""
    found, whole = [], windows.cut(log)
    for measure in measures:
        overall = Comparison(whole, measure, min_streams)
        by_period = Comparison(log, measure, min_streams) if windows.is_short else overall
        found += [(overall if c.grain == "all" else by_period).users(c) for c in possible]
    by_grain = {grain: Periods(log, grain) for grain in {contrast.grain for contrast in possible}}
    listeners = {
        grain: pd.DataFrame({"user": own.user, "period": own.period})
        for grain, own in by_grain.items()
    }
    return listeners, found


def _summaries(
    study: Study,
    contrast: Contrast,
    gap_of: Callable[[pd.DataFrame], Gap],
    users: pd.DataFrame,
    listeners: pd.DataFrame,
    min_users: int,
) -> Iterator[dict[str, object]]:
    grain = contrast.grain
    for period in np.unique(users["period"]).tolist():
        labels = vars(contrast) | {
            "first_day": None if grain == "all" else first_day(grain, period),
            "complete": None if grain == "all" else study.is_complete(grain, period),
        }
        del labels["in_baseline"], labels["in_compared"]
        own = users[users["period"] == period]
        everyone = listeners["user"].to_numpy()[listeners["period"] == period]
        sizes = {tuple(of.values()): len(places) for of, places in study.segments.split(everyone)}
        for segment, places in study.segments.split(own["user"].to_numpy()):
            if len((gap := gap_of(own.iloc[places])).users) >= min_users:
                left_out = sizes[*segment.values()] - len(gap.users)
                yield {**segment, **labels, **gap.summary(), "users_left_out": left_out}


def _write_gap(build: Build, study: Study, gap: Gap, listeners: int) -> None:
    """These tables also serve a single listener, so they have no smallest group."""
    if len(gap.users):
        row = pd.DataFrame([gap.summary()]).assign(users_left_out=listeners - len(gap.users))
        names = row.columns.str.replace("baseline", "organic").str.replace("compared", "programmed")
        row = row.set_axis(names, axis=1).rename(columns={"share": "share_organic_broader"})
        build.append(CHANNEL_GAP, row)
        build.append(USER_CHANNEL_GAP, study.named(gap.by_user()))
        build.append(CHANNEL_JOINT, gap.joint_distribution())
