"""How much of users' narrowness is due to volume, popular styles, the catalogue and taste."""

from itertools import pairwise

import numpy as np
import pandas as pd

from earspan.measures.arrays import ROUNDING, Floats, ratio, snap
from earspan.measures.comparisons import Estimate
from earspan.measures.margins import t_margin

CAUSES = ("volume", "style_popularity", "catalogue", "taste")


def without_taste(users: pd.DataFrame, taste: float) -> Floats:
    """Each user's diversity if their days were no more alike than two users are.

    `users` has herfindahl and the columns of `Taste.of_shard`; `taste` is `Taste.factor`.
    """
    observed, apart, meeting = users[["herfindahl", "apart", "meeting_apart"]].to_numpy().T
    between_strangers = np.minimum(taste * ratio(meeting.sum(), apart.sum()), 1)
    return snap(1 / (1 / observed - meeting + apart * between_strangers), 1, np.inf)


def narrowness(users: pd.DataFrame, tags: int, taste: Estimate) -> pd.DataFrame:
    """The fall from `tags` to the observed diversity, as one factor per cause.

    Means are harmonic, since the models predict the mean of 1 / diversity: any other mean finds
    taste in random data.
    """
    models = ("song_uniform", "tag_related", "without_taste", "herfindahl")
    stages = [np.full(len(users), 1 / tags), *(1 / users[name].to_numpy() for name in models)]
    whole_fall = np.log(stages[-1].mean() / stages[0].mean())
    # How far the error of the taste factor moves the stage that rests on it, in logs.
    ends = np.log([(1 / without_taste(users, end)).mean() / stages[3].mean() for end in taste[1:]])
    rows = []
    for step, (before, after) in enumerate(pairwise(stages)):
        fall = np.log(after.mean() / before.mean())
        margin = t_margin(after / after.mean() - before / before.mean())
        below, above = {
            "catalogue": np.hypot(margin, ends[::-1]),
            "taste": abs(ends),
        }.get(CAUSES[step], np.full(2, margin))
        rows.append(
            {
                "step": step + 1,
                "cause": CAUSES[step],
                "users": len(users),
                "diversity_before": 1 / before.mean(),
                "diversity_after": 1 / after.mean(),
                "factor": np.exp(-fall),
                "factor_low": np.exp(-fall - below),
                "factor_high": np.exp(-fall + above),
                "share": fall / whole_fall if whole_fall > ROUNDING else np.nan,
            }
        )
    return pd.DataFrame(rows)
