"""How much of users' narrowness is due to volume, popular styles, the catalogue and taste."""

from itertools import pairwise

import numpy as np
import pandas as pd

from earspan.measures.arrays import ROUNDING, Columns, Floats, Matrix, ratio, snap, with_values
from earspan.measures.margins import t_margin
from earspan.measures.walk import TagWalk

CAUSES = ("volume", "style_popularity", "catalogue", "taste")


def item_shares(plays: Matrix) -> Floats:
    """From a shard's tagged plays: the users' shares of each item, added up."""
    return np.asarray(plays.T @ (1 / plays.sum(axis=1)))


class Everyone:
    """All users' listening, from the sum of `item_shares` over all shards."""

    def __init__(self, pooled_shares: Floats, walk: TagWalk) -> None:
        through_any = np.asarray(walk.item_to_tag @ (walk.item_to_tag.T @ pooled_shares))
        self._pairs = pooled_shares.sum() - pooled_shares
        self._meetings = through_any - pooled_shares * walk.item_overlap

    def against(self, plays: Matrix) -> Columns:
        """Pair a walk of each user with one of every user, through a different item.

        Gives the expected number of such pairs, and of those that meet on a tag.
        """
        total: Floats = plays.sum(axis=1)
        return {
            "same_item": with_values(plays, plays.data**2).sum(axis=1) / total**2,
            "pairs": np.asarray(plays @ self._pairs) / total,
            "meetings": np.asarray(plays @ self._meetings) / total,
        }


def without_taste(users: pd.DataFrame) -> pd.DataFrame:
    """Add each user's diversity if their items were no more alike than two different users' are.

    Rewiring would not do: it also forgets which items are replayed most, so it finds taste among
    users who all draw from one distribution. `users` has herfindahl, same and `Everyone.against`.
    """
    if len(users) < 2:
        return users.assign(without_taste=np.nan)
    observed, same, same_item = users[["herfindahl", "same", "same_item"]].to_numpy().T
    pairs = users["pairs"].to_numpy() - (1 - same_item)
    meetings = users["meetings"].to_numpy() - (1 / observed - same)
    between_strangers = np.clip(ratio(meetings.sum(), pairs.sum(), 0), 0, 1)
    return users.assign(
        without_taste=snap(1 / (same + (1 - same_item) * between_strangers), 1, np.inf),
        # Each user's pull on that estimate, doubled because a user is at either end of a pair.
        influence=2 * ratio(meetings - between_strangers * pairs, pairs.mean(), 0),
    )


def narrowness(users: pd.DataFrame, tags: int) -> pd.DataFrame:
    """The fall from `tags` to the observed diversity, as one factor per cause.

    Means are harmonic, since the models predict the mean of 1 / diversity: any other mean finds
    taste in random data.
    """
    models = ("song_uniform", "tag_related", "without_taste", "herfindahl")
    stages = [np.full(len(users), 1 / tags), *(1 / users[name].to_numpy() for name in models)]
    # This has mean 0. It brings the error of the strangers' overlap into the intervals.
    stages[3] += (1 - users["same_item"]).mean() * users["influence"].to_numpy()
    whole_fall = np.log(stages[-1].mean() / stages[0].mean())
    rows = []
    for step, (before, after) in enumerate(pairwise(stages)):
        fall = np.log(after.mean() / before.mean())
        margin = t_margin(after / after.mean() - before / before.mean())
        rows.append(
            {
                "step": step + 1,
                "cause": CAUSES[step],
                "users": len(users),
                "diversity_before": 1 / before.mean(),
                "diversity_after": 1 / after.mean(),
                "factor": np.exp(-fall),
                "factor_low": np.exp(-fall - margin),
                "factor_high": np.exp(-fall + margin),
                "share": fall / whole_fall if whole_fall > ROUNDING else np.nan,
            }
        )
    return pd.DataFrame(rows)
