"""Some users' events as arrays of integers, read from files that last for one run.

| Column | Holds |
| --- | --- |
| user, item, context | Places in the sorted lists of all of them |
| user_seed | Seeds the user's random draws |
| session, day, month | The last two since 1970. UNDATED for an event with no time |
| time | Microseconds since 1970, or 0 |
| channel | 0 for organic, 1 for programmed, -1 for unknown |
| plays, ms_played | The latter is -1 if unknown |
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from earspan.measures.arrays import Integers, Matrix
from earspan.measures.listeners import by_user
from earspan.measures.log import UNDATED, Log
from earspan.measures.sessions import session_numbers

Rows = dict[str, Integers]
# A file for each. The other columns follow from these.
COLUMNS = {
    **dict.fromkeys(("user", "item", "context", "day", "plays"), np.int32),
    **dict.fromkeys(("time", "ms_played"), np.int64),
}


@dataclass(frozen=True)
class Shard:
    folder: Path
    # The first row and the number of rows of each month, which is sorted by user, time and item.
    stretches: tuple[tuple[int, int], ...]
    gap_minutes: float
    # To keep only this channel's events.
    channel: int | None = None

    def events(self, *names: str) -> Rows:
        """By user and time, with each user's undated events first."""
        return self._read(names, counted_only=False)

    def streams(self, *names: str) -> Rows:
        """Only the events that count as plays."""
        return self._read(names, counted_only=True)

    def log(self) -> Log:
        return Log(**self.streams(*(field.name for field in fields(Log))))

    def plays(self, items: int) -> tuple[Integers, Matrix]:
        """The users, even those with no counted play, and their plays of each item."""
        user, item, plays = self.events("user", "item", "plays").values()
        return by_user(user, item, plays, items)

    def _read(self, names: tuple[str, ...], counted_only: bool) -> Rows:
        stored = cache(self._column)
        order = np.argsort(stored("user"), kind="stable")
        kept = stored("plays") > 0 if counted_only else np.ones(len(order), np.bool_)
        if self.channel is not None:
            kept &= self._looked_up("channel", stored("context")) == self.channel
        in_order = kept[order]
        rows = order[in_order]

        @cache
        def column(name: str) -> Integers:
            return stored(name).take(rows).astype(np.int64, copy=False)

        def sessions() -> Integers:
            """A short play keeps a session going."""
            user, time, day = (stored(name).take(order) for name in ("user", "time", "day"))
            return session_numbers(user, time, day != UNDATED, 60e6 * self.gap_minutes)[in_order]

        derived: dict[str, Callable[[], Integers]] = {
            "user_seed": lambda: self._looked_up("user_seed", column("user")),
            "channel": lambda: self._looked_up("channel", column("context")),
            "month": lambda: _months(column("day")),
            "session": sessions,
        }
        return {name: derived[name]() if name in derived else column(name) for name in names}

    def _column(self, name: str) -> Integers:
        values: Integers = np.empty(sum(count for _, count in self.stretches), COLUMNS[name])
        done = 0
        with (self.folder / name).open("rb") as file:
            for first, count in self.stretches:
                file.seek(first * values.itemsize)
                if file.readinto(values[done : done + count].data) < count * values.itemsize:
                    raise EOFError(f"{file.name} was cut short.")
                done += count
        return values

    def _looked_up(self, name: str, places: Integers) -> Integers:
        # Not .npy, whose header is parsed by `ast`: in Python 3.11 that can fail on two threads.
        return np.asarray(np.memmap(self.folder / name, np.int64, "r")).take(places)


def where(rows: Rows, kept: np.ndarray) -> Rows:
    return rows if kept.all() else {name: column[kept] for name, column in rows.items()}


def _months(days: Integers) -> Integers:
    # The day before 1970 falls in the month before it, so UNDATED stays UNDATED.
    calendar = np.arange(UNDATED, days.max(initial=0) + 1).astype("M8[D]").astype("M8[M]")
    return calendar.astype(np.int64).take(days - UNDATED)
