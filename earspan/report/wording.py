"""What the sentences of every subject share."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import scipy

from earspan.store.database import Connection, one_row

MEASURE_NAMES = {
    "gs_score": "GS-score",
    "herfindahl": "tag diversity",
    "diversity_percentile": "GS-score at like activity",
}


class Sentence(NamedTuple):
    text: str
    # The smallest group of users that it describes; None if it describes the files.
    users: int | None = None
    # It names someone, so it is for the terminal alone.
    private: bool = False


def sample(row: Mapping[str, Any], column: str, style: str, size: str | None = None) -> str:
    """What stands in brackets after a number: its interval, if it has one, and its sample size."""
    low, high = row[f"{column}_low"], row[f"{column}_high"]
    interval = "" if low is None else f"95% interval {low:{style}} to {high:{style}}; "
    return f"{interval}n = {size or format(row['users'], ',')}"


def listed(parts: Iterable[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def median_of(db: Connection, column: str, source: str) -> dict[str, Any]:
    """With the distribution-free interval: two order statistics, which take six users."""
    users, median = one_row(db, f"SELECT count({column}), median({column}) FROM {source}")
    low = high = None
    if rank := int(scipy.stats.binom.ppf(0.025, users, 0.5)):
        place = (rank - 0.5) / users
        ends = f"SELECT quantile_disc({column}, [{place}, {1 - place}]::DOUBLE[]) FROM {source}"
        ((low, high),) = one_row(db, ends)
    return {"users": users, "median": median, "median_low": low, "median_high": high}
