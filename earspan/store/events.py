"""The stored events as they stand: their days, users and items, and the files that shards read."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from earspan.measures.arrays import Integers, run_starts
from earspan.measures.log import UNDATED
from earspan.measures.slices import CHANNELS
from earspan.sql import files
from earspan.store.database import Connection, arrays
from earspan.store.shards import COLUMNS
from earspan.store.sorting import ROWS_AT_A_TIME
from earspan.store.spans import EVERYTHING, UNDATED_DAY, Span, in_spans, periods
from earspan.store.status import Partition

HALF_A_YEAR, LONG_LOG_DAYS = 183, 366
# An open month with more of the events is the bulk of the log, and the rest are strays.
LARGEST_OPEN_SHARE = 1 / 4


class Stretch(NamedTuple):
    """Rows of the shards' files that are sorted by user and time, such as a month."""

    first_row: int
    users: Integers
    # Each user's first row in it, and the end.
    starts: Integers
    items: Integers
    played_items: Integers
    dated_streams: int


class Events:
    """Indexes are places in the order of the ids, so no result depends on when an id arrived."""

    def __init__(self, db: Connection, days: Mapping[date, Partition], folder: Path) -> None:
        self.db, self.days, self.folder = db, days, folder
        self.dated_days = sorted(days.keys() - {UNDATED_DAY})
        self._months: dict[Span, Stretch] = {}
        self._rows_written = 0

    @cached_property
    def user_ids(self) -> "pd.Series[str]":
        return self._ids("user")

    @cached_property
    def item_ids(self) -> "pd.Series[str]":
        return self._ids("item")

    @cached_property
    def contexts(self) -> pd.DataFrame:
        return self.db.execute("FROM earspan_store.contexts ORDER BY context_index").fetchdf()

    @property
    def has_both_channels(self) -> bool:
        return {*CHANNELS} <= {*self.contexts["channel"]}

    def named(self, users: pd.DataFrame) -> pd.DataFrame:
        """A frame that is indexed by user index, with `user_id`."""
        return users.assign(user_id=self.user_ids.array.take(users.index.to_numpy(np.int64)))

    def periods(self, grain: str) -> list[Span]:
        """Those with events."""
        return periods(grain, self.dated_days)

    def is_complete(self, period: Span) -> bool:
        """Whether the log spans all of it, and none of its months is empty."""
        days, last_day = self.dated_days, period.end - timedelta(1)
        weekly = (period.first + timedelta(later) for later in range(0, period.days, 7))
        is_spanned = bool(days) and days[0] <= period.first and days[-1] >= last_day
        return is_spanned and {*periods("month", [*weekly, last_day])} <= {*self._dated_months}

    def wants_weeks(self, setting: bool | str) -> bool:
        """By diversity.weeks."""
        days = self.dated_days
        is_short = bool(days) and (days[-1] - days[0]).days < HALF_A_YEAR
        return is_short if setting == "auto" else bool(setting)

    @cached_property
    def complete_months(self) -> Span:
        """In a log of over a year, all but an open last month. In a shorter one, everything."""
        days = self.dated_days
        if not days or (days[-1] - days[0]).days < LONG_LOG_DAYS:
            return EVERYTHING
        last = self._dated_months[-1]
        if self.count(last) > LARGEST_OPEN_SHARE * self.count(Span(days[0])):
            return EVERYTHING
        return Span(end=last.end if (last.end - days[-1]).days == 1 else last.first)

    def count(self, span: Span) -> int:
        return sum(own.row_count for day, own in self.days.items() if span.holds(day))

    def digest(self, span: Span) -> str:
        """Identifies the events of these days."""
        return Partition.total(own for day, own in self.days.items() if span.holds(day)).digest

    def query(self, span: Span) -> str:
        return f"FROM earspan_store.events WHERE {in_spans('played_on', [span])}"

    def months(self, span: Span) -> list[Stretch]:
        """Each is written to the files when it is first asked for."""
        months = [m.within(span) for m in periods("month", filter(span.holds, self.days))]
        for month in months:
            if month not in self._months:
                self._months[month] = self.write(self.query(month))
        return [self._months[month] for month in months]

    def write(self, events: str) -> Stretch:
        """From a query for stored events in their stored order."""
        first_row, plays = self._rows_written, np.zeros(len(self.item_ids))
        heard, per_user = np.zeros(len(plays), np.bool_), np.zeros(len(self.user_ids), np.int64)
        last_user = dated_streams = 0
        for rows in self._batches(events):
            user = rows["user"]
            assert np.diff(user, prepend=last_user).min() >= 0, "The events are out of order."
            for name, kind in COLUMNS.items():
                with (self.folder / name).open("ab") as file:
                    file.write(np.ascontiguousarray(rows[name], kind).data)
            starts, last_user = run_starts(user), user[-1]
            per_user[user[starts[:-1]]] += np.diff(starts)
            heard[rows["item"]] = True
            plays += np.bincount(rows["item"], rows["plays"], len(plays))
            dated_streams += int(np.sum((rows["plays"] > 0) & (rows["day"] != UNDATED)))
            self._rows_written += len(user)
        users = np.flatnonzero(per_user)
        starts = np.append(0, per_user[users].cumsum())
        items = np.flatnonzero(heard), np.flatnonzero(plays)
        return Stretch(first_row, users, starts, *items, dated_streams)

    def _batches(self, events: str) -> Iterator[dict[str, Any]]:
        indexes = self._indexes
        query = files.query("store/shard_columns", events=events)
        for batch in self.db.sql(query).to_arrow_reader(ROWS_AT_A_TIME):
            rows = {name: batch[name].to_numpy() for name in COLUMNS}
            if len(batch):
                yield rows | {name: index.take(rows[name]) for name, index in indexes.items()}

    @cached_property
    def _indexes(self) -> dict[str, Integers]:
        """By stored number. It also writes what shards look up."""
        seeds = "SELECT (seeded(user_id) >> 32)::BIGINT FROM earspan_store.users"
        (by_user,) = arrays(self.db, f"{seeds} ORDER BY user_index")
        (self.folder / "user_seed").write_bytes(np.asarray(by_user, np.int64).tobytes())
        channels = pd.Index(CHANNELS).get_indexer(pd.Index(self.contexts["channel"]))
        (self.folder / "channel").write_bytes(np.asarray(channels, np.int64).tobytes())
        indexes = {}
        for name in ("user", "item", "context"):
            query = f"SELECT {name}_number, {name}_index FROM earspan_store.{name}s"
            number, index = arrays(self.db, query)
            indexes[name] = np.zeros(number.max(initial=0) + 1, np.int32)
            indexes[name][number] = index
        return indexes

    @cached_property
    def _dated_months(self) -> list[Span]:
        return self.periods("month")

    def _ids(self, name: str) -> "pd.Series[str]":
        query = f"SELECT {name}_id FROM earspan_store.{name}s ORDER BY {name}_index"
        ids: pd.Series[str] = self.db.sql(query).to_arrow_table()[0].combine_chunks().to_pandas()
        return ids
