"""Monthly or daily partitions. They are fixed when definitions load, so their range is stored."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import dagster as dg
from pydantic import TypeAdapter

from earspan.errors import EarspanError
from earspan.project import Progress, Project
from earspan.sources.arrivals import wait_until_written
from earspan.sources.staging import Staging
from earspan.store.spans import EVERYTHING, UNDATED_DAY, Span

# Dagster lists no partition past the present unless told how many more there may be.
YEARS_AHEAD = 6
# So few days, this far from all others, are from a wrong clock. They do not stretch the range.
MOST_STRAY_DAYS, STRAY_GAP = 7, timedelta(366)

# First and last day; None if no event is dated.
Days = tuple[date, date] | None
_JSON: TypeAdapter[Days] = TypeAdapter(Days)


@dataclass(frozen=True)
class Partitions:
    """The outermost are open-ended, so events beyond the range are never left out."""

    first_day: date
    last_day: date
    grain: str

    def definition(self) -> dg.TimeWindowPartitionsDefinition:
        start, end = self.key(self.first_day), Span.of(self.grain, self.last_day).end.isoformat()
        if self.grain == "month":
            return dg.MonthlyPartitionsDefinition(start, end, end_offset=12 * YEARS_AHEAD)
        return dg.DailyPartitionsDefinition(start, end, end_offset=366 * YEARS_AHEAD)

    def key(self, day: date) -> str:
        return Span.of(self.grain, min(max(day, self.first_day), self.last_day)).first.isoformat()

    def window(self, first_key: str, last_key: str) -> Span:
        first, end = (
            date.fromisoformat(first_key),
            Span.of(self.grain, date.fromisoformat(last_key)).end,
        )
        return Span(
            first if first > self.first_day else EVERYTHING.first,
            end if end <= self.last_day else EVERYTHING.end,
        )


def days_file(project: Project) -> Path:
    return project.state / "days.json"


def stored_partitions(project: Project) -> Partitions | None:
    file = days_file(project)
    days = _JSON.validate_json(file.read_bytes()) if file.exists() else None
    grain = "month" if project.settings.partitions == "monthly" else "day"
    return Partitions(*days, grain) if days else None


def record_partitions(project: Project, staging: Staging) -> Partitions | None:
    """Call it under the project's lock. The range never shrinks, which would break a backfill."""
    days = _without_strays(staged_days(staging))
    if before := stored_partitions(project):
        days += [before.first_day, before.last_day]
    project.keep(days_file(project), _JSON.dump_json((min(days), max(days)) if days else None))
    return stored_partitions(project)


def staged_days(staging: Staging) -> list[date]:
    return sorted({day for part in staging.parts(["events"]) for day in part.days} - {UNDATED_DAY})


def refresh_partitions(project: Project, progress: Progress) -> None:
    with suppress(EarspanError), project.locked(progress):  # a run shows what is wrong
        wait_until_written(project, progress)
        record_partitions(project, Staging(project, progress))


def known_partitions(project: Project) -> Partitions | None:
    if not days_file(project).exists():
        refresh_partitions(project, lambda _: None)
    return stored_partitions(project)


def _without_strays(days: Iterable[date]) -> list[date]:
    stretches: list[list[date]] = []
    for day in days:
        if not stretches or day - stretches[-1][-1] > STRAY_GAP:
            stretches.append([])
        stretches[-1].append(day)
    fewest = min(MOST_STRAY_DAYS + 1, max(map(len, stretches), default=0))
    return [day for stretch in stretches if len(stretch) >= fewest for day in stretch]
