"""What a ranker's lists are like, beside what the same users play by themselves.

A list holds each song once, so it is compared with as many different songs of the user's own: those
met first when their streams are shuffled. A list drawn from the user's taste then shows no gap.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from earspan.measures.arrays import Columns, Floats, Integers, Matrix, matrix, ratio
from earspan.measures.breadth import BREADTH_SIGN, Measure
from earspan.measures.comparisons import UNDEFINED, share_greater
from earspan.measures.rankers.evaluation import list_breadth, mean_of, relative_change
from earspan.measures.rankers.inputs import shares


@dataclass(frozen=True)
class Sequences:
    """Each user's different songs, sorted by user and then in an order of preference."""

    user: Integers
    item: Integers
    shape: tuple[int, int]

    @classmethod
    def shuffled(
        cls, user: Integers, item: Integers, plays: Floats, uniform: Floats, shape: tuple[int, int]
    ) -> Self:
        """In the order of their first stream, were the streams in random order."""
        order = np.lexsort((item, -np.log1p(-uniform) / plays, user))
        return cls(user[order], item[order], shape)

    def among(self, items: NDArray[np.bool_]) -> Self:
        kept = items[self.item]
        return type(self)(self.user[kept], self.item[kept], self.shape)

    def lengths(self) -> Integers:
        return np.bincount(self.user, minlength=self.shape[0])

    def first(self, counts: Integers) -> Matrix:
        """One play of each user's first songs."""
        place = np.arange(len(self.user)) - np.searchsorted(self.user, self.user)
        return matrix(self.user, self.item, place < counts[self.user], self.shape)


def at_equal_size(listed: Sequences, own: Sequences) -> tuple[Matrix, Matrix]:
    counts = np.minimum(listed.lengths(), own.lengths())
    return listed.first(counts), own.first(counts)


def breadth(
    listed: Sequences, own: Sequences, plays: Matrix, measure: Measure, played_share: float
) -> Columns:
    """By user."""
    listed, own = listed.among(measure.scorable), own.among(measure.scorable)
    whole, now = listed.first(listed.lengths()), shares(csr_array(plays.multiply(measure.scorable)))
    played = measure.score((1 - played_share) * now + played_share * shares(whole))
    cut_list, cut_own = at_equal_size(listed, own)
    return {
        measure.name: list_breadth(whole, measure),
        f"equal_{measure.name}": list_breadth(cut_list, measure),
        f"own_{measure.name}": list_breadth(cut_own, measure),
        f"{measure.name}_change": np.where(listed.lengths(), played - measure.score(now), np.nan),
    }


def popularity(songs: Matrix, plays: Matrix, listeners: Floats, in_tail: Floats) -> Columns:
    """By user. Their own plays are left out, or their songs would all look more popular."""
    count: Floats = songs.sum(axis=1)
    others = songs @ listeners - songs.multiply(plays.sign()).sum(axis=1)
    return {
        "popularity": ratio(np.asarray(others), count),
        "long_tail_share": ratio(np.asarray(songs @ in_tail), count),
    }


def breadth_summary(users: pd.DataFrame, measure: str) -> dict[str, float]:
    """Of one ranker, from the columns of `breadth`."""
    whole, change = users[measure].to_numpy(), users[f"{measure}_change"].to_numpy()
    listed, own = users[[f"equal_{measure}", f"own_{measure}"]].dropna().to_numpy().T
    sign = BREADTH_SIGN[measure]
    narrower = share_greater(sign * own, sign * listed) if len(own) else UNDEFINED
    return {
        measure: mean_of(whole).value,
        f"{measure}_users": len(own),
        f"own_{measure}": mean_of(own).value,
        **mean_of(listed - own).named(f"{measure}_gap"),
        **narrower.named(f"{measure}_narrower"),
        **mean_of(change).named(f"{measure}_change"),
    }


def popularity_summary(users: pd.DataFrame) -> dict[str, float]:
    bias = relative_change(users["popularity"].to_numpy(), users["own_popularity"].to_numpy())
    tails = ("long_tail_share", "own_long_tail_share")
    return bias.named("popularity_bias") | {name: float(users[name].mean()) for name in tails}


def exposure(
    times_listed: Floats, catalogue: NDArray[np.bool_], artist: Integers
) -> dict[str, float]:
    """From how many lists hold each item. `artist` is negative where it is unknown."""
    by_artist = np.bincount(artist[artist >= 0], times_listed[artist >= 0], 1)
    total = by_artist.sum()
    covered = np.count_nonzero(times_listed[catalogue])
    return {
        "catalogue_coverage": covered / catalogue.sum() if covered else np.nan,
        "artists": int(np.count_nonzero(by_artist)) or np.nan,
        "effective_artists": float(ratio(total**2, by_artist @ by_artist)),
    }
