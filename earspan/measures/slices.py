"""Naming a period and channel of the listening."""

from datetime import date
from typing import Any, NamedTuple

CHANNELS = ("organic", "programmed")
MONTHS_IN = {"year": 12, "month": 1}


class Slice(NamedTuple):
    grain: str = "overall"
    # Its first month, counted from January 1970.
    start: int = 0
    channel: str = "all"

    def labels(self) -> dict[str, Any]:
        began = first_day(self.start) if self.grain in MONTHS_IN else None
        return {"grain": self.grain, "first_day": began, "channel": self.channel}


def first_day(month: int) -> date:
    """Of a month that is counted from January 1970."""
    years, month = divmod(month, 12)
    return date(1970 + years, month + 1, 1)


def month_number(day: date) -> int:
    return 12 * (day.year - 1970) + day.month - 1
