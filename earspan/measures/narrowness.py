"""How much of users' narrowness is due to volume, popular styles, the catalogue and taste."""

import numpy as np
import pandas as pd

from earspan.measures.arrays import ROUNDING, Floats, ratio, snap
from earspan.measures.comparisons import UNDEFINED
from earspan.measures.crowd import GROUPS, jackknife, leaving_out

CAUSES = ("volume", "style_popularity", "catalogue", "taste")


def without_taste(users: pd.DataFrame, taste: float) -> Floats:
    """Each user's diversity if their days were no more alike than two users are.

    `users` has herfindahl and the columns of `Taste.of_shard`; `taste` is from `Taste.factors`.
    """
    observed, apart, meeting = users[["herfindahl", "apart", "meeting_apart"]].to_numpy().T
    between_strangers = np.minimum(taste * ratio(meeting.sum(), apart.sum()), 1)
    return snap(1 / (1 / observed - meeting + apart * between_strangers), 1, np.inf)


def narrowness(users: pd.DataFrame, tags: int, taste: Floats) -> pd.DataFrame:
    """The fall from `tags` to the observed diversity, as one factor per cause.

    Means are harmonic, since the models predict the mean of 1 / diversity: any other mean finds
    taste in random data. They, like `taste`, are by group left out.
    """
    members = np.bincount(users["group"], minlength=GROUPS)

    def mean(values: "pd.Series[float]") -> Floats:
        return ratio(leaving_out(np.bincount(users["group"], values, GROUPS)), leaving_out(members))

    observed = mean(1 / users["herfindahl"])
    stages = [
        np.full(GROUPS + 1, 1 / tags),
        *(mean(1 / users[model]) for model in ("song_uniform", "tag_related")),
        observed - (1 - taste) * mean(users["meeting_apart"]),
        observed,
    ]
    whole_fall = np.log(observed[-1] * tags)
    rows = []
    for step, cause in enumerate(CAUSES, 1):
        before, after = stages[step - 1], stages[step]
        factor = jackknife(before / after, members > 0)
        size_free = jackknife(taste, members > 0) if cause == "taste" else UNDEFINED
        rows.append(
            {
                "step": step,
                "cause": cause,
                "users": len(users),
                "diversity_before": 1 / before[-1],
                "diversity_after": 1 / after[-1],
                **factor.named("factor"),
                **size_free.named("size_fair_factor"),
                "share": -np.log(factor.value) / whole_fall if whole_fall > ROUNDING else np.nan,
            }
        )
    return pd.DataFrame(rows)
