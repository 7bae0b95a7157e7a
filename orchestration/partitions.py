"""Monthly or daily partitions over the days that the data span."""

from dataclasses import dataclass
from datetime import date, timedelta

import dagster as dg

from earspan.assets.step import Window
from earspan.orchestration.day_range import Days
from earspan.project import Project

# Dagster lists no partition past the present unless told how many more there may be.
YEARS_AHEAD = 6


@dataclass(frozen=True)
class Partitions:
    first_day: date
    last_day: date
    monthly: bool

    def definition(self) -> dg.TimeWindowPartitionsDefinition:
        start, end = self.key(self.first_day), self._day_after(self.last_day).isoformat()
        if self.monthly:
            return dg.MonthlyPartitionsDefinition(start, end, end_offset=12 * YEARS_AHEAD)
        return dg.DailyPartitionsDefinition(start, end, end_offset=366 * YEARS_AHEAD)

    def key(self, day: date) -> str:
        return (day.replace(day=1) if self.monthly else day).isoformat()

    def window(self, first_key: str, last_key: str) -> Window:
        """The outermost partitions are open-ended, so data beyond the range are never left out."""
        first, after = date.fromisoformat(first_key), self._day_after(date.fromisoformat(last_key))
        return Window(
            first if first > self.first_day else None,
            after - timedelta(days=1) if after <= self.last_day else None,
        )

    def _day_after(self, day: date) -> date:
        """The first day of the next partition."""
        if self.monthly:
            return (day.replace(day=28) + timedelta(days=4)).replace(day=1)
        return day + timedelta(days=1)


def partitions_of(project: Project, days: Days) -> Partitions | None:
    return Partitions(*days, monthly=project.settings.partitions == "monthly") if days else None
