"""Cutting streams into periods and channels."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np

from earspan.measures.arrays import Integers

CHANNELS = ("organic", "programmed")
MONTHS_IN = {"year": 12, "month": 1}


class Slice(NamedTuple):
    grain: str = "overall"
    # Its first month, counted from January 1970.
    start: int = 0
    channel: str = "all"

    def labels(self) -> dict[str, object]:
        years, month = divmod(self.start, 12)
        first_day = date(1970 + years, month + 1, 1) if self.grain in MONTHS_IN else None
        return {"grain": self.grain, "first_day": first_day, "channel": self.channel}


def cut(month: Integers, channel: Integers) -> Iterator[tuple[Slice, Integers]]:
    """Each slice with its rows, in their order. An unknown month or channel is negative."""
    for period, rows in _periods(month):
        yield period, rows
        if period.grain == "month":  # splitting these too would triple the number of slices
            continue
        for code, name in enumerate(CHANNELS):
            if len(of_channel := rows[channel[rows] == code]):
                yield period._replace(channel=name), of_channel


def _periods(month: Integers) -> Iterator[tuple[Slice, Integers]]:
    if len(month):
        yield Slice(), np.arange(len(month))
    dated = np.flatnonzero(month >= 0)
    for grain, months in MONTHS_IN.items():
        start = month[dated] // months * months
        order = np.argsort(start, kind="stable")
        starts, first_rows = np.unique(start[order], return_index=True)
        for value, rows in zip(starts, np.split(dated[order], first_rows)[1:], strict=True):
            yield Slice(grain, int(value)), rows
