"""Organic against programmed listening, user by user and over all users."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from earspan.measures.arrays import Floats, Integers, run_starts, summed_runs
from earspan.measures.breadth import BREADTH_SIGN, Measure
from earspan.measures.comparisons import share_greater
from earspan.measures.equal_size import Streams, equal_samples
from earspan.measures.log import UNDATED
from earspan.measures.ranks import quantile_groups


def compare_channels(
    streams: Streams, item: Integers, measure: Measure, min_streams: int
) -> pd.DataFrame:
    """By user: the measure on side 0 (organic) and side 1 (programmed), sampled and raw."""
    return next(compare_by([measure], streams, item, min_streams))


def compare_by(
    measures: Sequence[Measure], streams: Streams, item: Integers, min_streams: int
) -> Iterator[pd.DataFrame]:
    """`compare_channels` for each measure. Those that can score the same streams share a draw."""
    samples, drawn_from = None, None
    for measure in measures:
        scorable = measure.scorable[item]
        if samples is None or (scorable != drawn_from).any():
            own = streams.where(scorable)
            samples = _Samples(own, item[scorable], len(measure.scorable), min_streams)
            drawn_from = scorable
        scores = {name: measure.score(plays) for name, plays in samples.plays.items()}
        yield samples.users.assign(measure=measure.name, **scores).dropna()


class _Samples:
    """The users who can be compared, and their plays on each side, sampled and raw."""

    def __init__(self, streams: Streams, item: Integers, items: int, min_streams: int) -> None:
        starts, second = run_starts(streams.user), streams.side == 1

        def by_user(plays: Integers) -> Integers:
            return np.add.reduceat(plays, starts[:-1])

        taken = equal_samples(streams)
        sides = {"organic": taken * ~second, "programmed": taken * second}
        sides |= {"raw_organic": streams.plays * ~second, "raw_programmed": streams.plays * second}
        size = by_user(sides["organic"])
        fewer = np.minimum(by_user(sides["raw_organic"]), by_user(sides["raw_programmed"]))
        kept = (fewer >= min_streams) & (size > 1)  # one stream has no breadth to compare
        self.plays = {
            name: summed_runs(starts, item, own, items)[kept] for name, own in sides.items()
        }
        by_session = by_user(taken * (streams.session == UNDATED)) == 0
        self.users = pd.DataFrame(
            {"sample_size": size.astype(np.float64), "by_session": by_session},
            index=streams.user[starts[:-1]],
        )[kept]


def gap_summary(users: pd.DataFrame, measure: str) -> dict[str, object]:
    share = share_greater(*_breadths(users, measure, ""))
    drawn = {"sessions" if whole else "single streams" for whole in users["by_session"].unique()}
    return {
        "measure": measure,
        "users": len(users),
        "share_organic_broader": share.value,
        "share_low": share.low,
        "share_high": share.high,
        "raw_share": share_greater(*_breadths(users, measure, "raw_")).value,
        "sampling": drawn.pop() if len(drawn) == 1 else "both",
    }


def joint_distribution(users: pd.DataFrame, measure: str) -> pd.DataFrame:
    cells = []
    for basis, prefix in (("equal_size", ""), ("raw", "raw_")):
        pooled = quantile_groups(np.concatenate(_breadths(users, measure, prefix)))
        organic, programmed = np.split(pooled, 2)
        deciles = pd.DataFrame({"organic_decile": organic, "programmed_decile": programmed})
        counts = deciles.value_counts().sort_index().reset_index(name="users")
        cells.append(counts.assign(measure=measure, basis=basis))
    return pd.concat(cells)


def _breadths(users: pd.DataFrame, measure: str, prefix: str) -> tuple[Floats, Floats]:
    sign = BREADTH_SIGN[measure]
    organic, programmed = users[f"{prefix}organic"], users[f"{prefix}programmed"]
    return sign * organic.to_numpy(), sign * programmed.to_numpy()
