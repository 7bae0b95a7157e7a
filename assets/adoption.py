"""What sticks, by where it was found; and listeners' groups by who chooses their music."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from earspan.assets.core import segments
from earspan.assets.core.asset import LISTENING, asset, complete_months
from earspan.assets.core.build import Build
from earspan.assets.core.study import Logs
from earspan.measures.adoption import Discoveries, adopted_share, share_gap
from earspan.measures.shifts import sources
from earspan.measures.slices import CHANNELS
from earspan.sql.adoption.tables import ADOPTION, DISCOVERY_GAP, LISTENING_MIX
from earspan.store.database import scalar
from earspan.store.spans import MICROSECONDS_PER_DAY

Rows = Iterator[dict[str, object]]


@asset(
    LISTENING_MIX,
    reads=("interactions",),
    settings=(*LISTENING, "comparisons.min_streams", "diversity.repeat_days"),
    covers=complete_months,
)
def user_listening_mix(build: Build) -> None:
    if build.events.has_both_channels and build.events.dated_days:
        build.append(LISTENING_MIX, build.listening().query("adoption/listening_mix"))


@asset(
    *(ADOPTION, DISCOVERY_GAP),
    reads=("interactions", *segments.READS),
    settings=(*LISTENING, *segments.SETTINGS, "diversity.repeat_days", "diversity.adoption_days"),
    covers=complete_months,
)
def adoption(build: Build) -> None:
    events, settings = build.events, build.settings.diversity
    if not events.dated_days or "organic" not in {*events.contexts["channel"]}:
        return
    logs = Logs(build)
    work = Discoveries(
        len(events.item_ids),
        MICROSECONDS_PER_DAY * settings.repeat_days,
        MICROSECONDS_PER_DAY * settings.adoption_days,
        scalar(build.db, f"SELECT max(epoch_us(played_at)) FROM ({events.query(build.spans[0])})"),
        logs.windows,
        build.settings.comparisons.min_streams,
    )
    shards = logs.map(work, "following new songs")
    counts, shares = pd.concat(own for own, _ in shards), pd.concat(own for _, own in shards)
    cuts = segments.Segments(build, by_mix=True)
    build.append(ADOPTION, pd.DataFrame(_adoption(counts, logs.contexts, cuts)))
    build.append(DISCOVERY_GAP, pd.DataFrame(_gaps(shares, cuts)))


def _adoption(counts: pd.DataFrame, contexts: pd.DataFrame, cuts: segments.Segments) -> Rows:
    for (level, source), members in sources(contexts, ("channel", "kind", "context")).items():
        own = counts[members[counts["context"].to_numpy(np.int64)]].groupby("user").sum()
        for segment, places in cuts.split(own.index.to_numpy(np.int64)):
            adopted, found = own[["adopted", "discoveries"]].to_numpy(np.float64)[places].T
            share, low, high = adopted_share(adopted, found)
            yield {"level": level, "source": source, **segment, "users": len(places)} | {
                "discoveries": found.sum(),
                **{"adopted_share": share, "adopted_low": low, "adopted_high": high},
            }


def _gaps(by_user: pd.DataFrame, cuts: segments.Segments) -> Rows:
    for measure, own in by_user.groupby("measure"):
        for segment, places in cuts.split(own.index.to_numpy(np.int64)):
            *sides, correction = own[[*CHANNELS, "correction"]].to_numpy()[places].T
            shares = {
                f"{n}_share": np.clip(s.mean(), 0, 1) for n, s in zip(CHANNELS, sides, strict=True)
            }
            gap = share_gap(sides[0], sides[1], correction)
            yield {
                "measure": measure,
                **segment,
                "users": len(places),
                **shares,
                **gap.named("gap"),
            }


ASSETS = (user_listening_mix, adoption)
