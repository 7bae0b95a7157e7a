"""How broadly the users of an arm listen together.

It rests on pairs of streams of two different users, so it expects the same value from an arm of any
size, however much they listen. Every user who listened weighs the same.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from earspan.measures.arrays import Floats, Integers, ratio, run_starts, summed_runs, with_values
from earspan.measures.breadth import Measure
from earspan.measures.collective_ratios import Months, across_users, between_users
from earspan.measures.crowd import Crowd, jackknife
from earspan.measures.log import Log, Periods
from earspan.measures.pair_sums import Vectors

LEVELS = ("item", "artist", "tag")


@dataclass(frozen=True)
class ArmCrowds:
    """Each arm takes the place of a month. Shards add up."""

    # For each level, and last on the tagged items.
    crowds: tuple[Crowd, ...]
    # By level and arm: the streams that it covers.
    streams: Floats

    @classmethod
    def of(cls, log: Log, arm: Integers, arms: int, artists: Integers, tags: Measure) -> Self:
        """`arm` is by user, and `artists` by item, with -1 for none."""
        users = Periods(replace(log, month=arm[log.user]), "month")
        by_tags = Months(users, log.plays > 0, tags)
        labels = log.item, artists[log.item]
        crowds = (_crowd(users, own, len(artists) + int(artists.max())) for own in labels)
        known = (*(own >= 0 for own in labels), tags.scorable[log.item])
        streams = np.array([np.bincount(arm[log.user], log.plays * own, arms) for own in known])
        return cls((*crowds, *by_tags.crowds(by_tags.streams > 0)), 1.0 * streams)

    def __add__(self, other: Self) -> Self:
        crowds = tuple(a + b for a, b in zip(self.crowds, other.crowds, strict=True))
        return type(self)(crowds, self.streams + other.streams)

    def compared(self, treatment: int, control: int, min_users: int) -> Iterator[dict[str, object]]:
        arms = {"treatment": treatment, "control": control}
        for place, level in enumerate(LEVELS):
            crowds = [self.crowds[place].only([arm]) for arm in arms.values()]
            if min(own.size for own in crowds) < min_users:
                continue
            if level == "tag":
                items = (self.crowds[-1].only([arm]) for arm in arms.values())
                ours, theirs = map(across_users, crowds, items)
                meeting = [*ours.against(theirs)[1:]]
            else:
                meeting = [*map(between_users, crowds)]
            if not np.min(meeting) > 0:  # too few pairs meet to count the kinds
                continue
            members = [own.terms()[0, 0] for own in crowds]
            has_users = [own[:-1] < own[-1] for own in members]
            times = jackknife(meeting[1] / meeting[0], np.logical_or(*has_users))
            row: dict[str, object] = {"level": level}
            row |= {name: value - 1 for name, value in times.named("lift").items()}
            for (name, arm), own, size, groups in zip(
                arms.items(), meeting, members, has_users, strict=True
            ):
                row |= jackknife(1 / own, groups).named(f"{name}_diversity")
                row[f"{name}_users"] = size[-1]
                row[f"{name}_coverage"] = self.streams[place, arm] / self.streams[0, arm]
            yield row


def _crowd(users: Periods, label: Integers, width: int) -> Crowd:
    log = users.log
    plays = summed_runs(run_starts(log.user), label.clip(0), log.plays * (label >= 0), width + 1)
    totals: Floats = plays.sum(axis=1)
    shares = with_values(plays, ratio(plays.data, totals.repeat(np.diff(plays.indptr))))[totals > 0]
    labels = users.period[totals > 0], users.user_seed[totals > 0]
    return Crowd.of(*labels, shares, Vectors(shares).squares)
