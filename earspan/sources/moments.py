"""Whole columns of ordinary times, which seldom repeat and so are too slow to parse as text.

Any other column is left to `as_time`, which would give these the same values.
"""

import re

import pyarrow as pa
import pyarrow.compute as pc

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(?P<zone>Z|[+-]\d\d:?\d\d)?")
_UNIX_UNITS = {9: "s", 10: "s", 13: "ms", 16: "us"}
_DAY = 86_400 * 10**6
# Microseconds from 1971 to 2200, where no time is a placeholder.
_ORDINARY = range(365 * _DAY, 230 * 365 * _DAY)


def as_moments(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        typed = _typed(column)
        if not pa.types.is_timestamp(typed.type):
            return None
        kind = pa.timestamp("us", typed.type.tz and "UTC")
        moments = pc.cast(typed, options=pc.CastOptions(kind, allow_time_truncate=True))
    except pa.ArrowInvalid:
        return None
    return moments if all(end in _ORDINARY for end in _ends(moments.cast(pa.int64()))) else None


def _typed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_integer(column.type):
        return _from_unix(column, [len(str(end)) for end in _ends(column)])
    if column.type != pa.string():
        return column
    if not _ends(pc.binary_length(column))[0]:
        column = pc.if_else(pc.equal(column, ""), None, column)
    lengths = _ends(pc.binary_length(column))
    first = _ISO.fullmatch(pc.first(column).as_py() or "")
    # Arrow also reads an hour with no minutes, which is shorter.
    if first and lengths[0] >= (20 if first["zone"] else 19):
        return column.cast(pa.timestamp("us", first["zone"] and "UTC"))
    return _from_unix(column, lengths) if pc.all(pc.ascii_is_decimal(column)).as_py() else column


def _from_unix(column: pa.ChunkedArray, digit_counts: list[int]) -> pa.ChunkedArray:
    unit, other = map(_UNIX_UNITS.get, digit_counts)
    if unit is None or unit != other:
        return column
    return column.cast(pa.int64()).cast(pa.timestamp(unit, "UTC"))


def _ends(numbers: pa.ChunkedArray) -> list[int]:
    return [end or 0 for end in pc.min_max(numbers).as_py().values()]


def with_days_local(times: pa.ChunkedArray, timezone: str) -> pa.ChunkedArray:
    """Times that are all midnight in UTC are dates, which must not move to the day before."""
    if timezone == "UTC":
        return times
    first, last = _ends(times.cast(pa.int64()))
    if first == last or first % _DAY or last % _DAY:
        return times
    if not pc.all(pc.equal(times, pc.floor_temporal(times, unit="day"))).as_py():
        return times
    naive = times.cast(pa.timestamp("us"))
    return pc.assume_timezone(naive, timezone, ambiguous="earliest", nonexistent="latest").cast(
        times.type
    )
