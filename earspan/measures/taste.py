"""Taste: how much more alike one user's days are than two users are, in the same month.

Only pairs of different items count. Replays are part of volume in the null models, and a log of
ratings has none at all.
"""

import numpy as np
import pandas as pd
from scipy.sparse import diags_array

from earspan.measures.arrays import Floats, Matrix, ratio
from earspan.measures.crowd import GROUPS, Crowd
from earspan.measures.doubts import runs_bias, runs_could_explain
from earspan.measures.log import UNDATED, Log, Periods
from earspan.measures.pair_sums import Blocks, Vectors
from earspan.measures.slice_months import a_week_apart

# Days a week apart share no mood. They are used if they leave this share of the users' months.
ENOUGH_MONTHS = 1 / 3


class Taste:
    def __init__(self, item_to_tag: Matrix) -> None:
        self._tags = Vectors(item_to_tag)
        # An item's product with itself is its overlap on tags, and 0 with any other item.
        self._own_tags = Vectors(diags_array(np.sqrt(self._tags.squares), format="csr"))
        self._items = Vectors.identity(item_to_tag.shape[0])

    def of_shard(self, log: Log) -> tuple[Crowd, Crowd, pd.DataFrame]:
        """From tagged streams: the crowd on all days and on days a week apart, and the users.

        Of all pairs of a user's streams, `apart` is the share that is of different days and items,
        and `meeting_apart` the share that is so and meets on a tag. `own_overlap` is the chance
        that such a pair of one month meets.
        """
        months, overall = Periods(log, "month", with_undated=True), Periods(log, "all")
        days = Blocks.of_days(months)
        monthly = whole = self._pairs(days)
        if len(months) > len(overall):
            whole = self._pairs(Blocks.of_days(overall))
        by_user = monthly.groupby(months.user).sum()
        users = whole[["apart", "meeting_apart"]].div(whole["streams"] ** 2, axis=0)
        users = users.set_axis(log.users).assign(
            own_overlap=ratio(by_user["meeting_apart"], by_user["apart"]),
            streams=by_user["streams"],
            group=overall.user_seed % GROUPS,
        )
        on_days, on_weeks = self._crowd(months, days, monthly), Crowd({})
        if (log.month != UNDATED).any():
            weeks = a_week_apart(days)
            on_weeks = self._crowd(months, weeks, self._pairs(weeks))
        return on_days, on_weeks, users

    def factors(self, on_days: Crowd, on_weeks: Crowd) -> Floats:
        """Strangers' chance of meeting over that of a user's days, by group left out."""
        crowd = on_weeks if on_weeks.size >= ENOUGH_MONTHS * on_days.size else on_days
        if not crowd.size:
            return np.full(GROUPS + 1, np.nan)
        users, apart, meeting_apart, own_same_item, own_meeting = crowd.terms()
        on_tags, on_one_item = (
            crowd.on(own.rows).products() for own in (self._tags, self._own_tags)
        )
        pairs = users * (users - 1) - (crowd.products() - own_same_item)
        known = (users > 1) & (pairs > 1e-9 * users**2)
        strangers = ratio(np.maximum(on_tags - on_one_item - own_meeting, 0), pairs * known, 0)
        return ratio((apart * strangers).sum(axis=0), (meeting_apart * known).sum(axis=0))

    def _crowd(self, months: Periods, days: Blocks, pairs: pd.DataFrame) -> Crowd:
        counts = (pairs["pairs"] > 0).to_numpy()
        own = pairs[counts]
        terms = (
            own[["apart", "meeting_apart"]].div(own["pairs"], axis=0),
            own[["own_same_item", "own_meeting"]].div(own["streams"] ** 2, axis=0),
        )
        shares = days.item_shares(len(self._items.squares))[counts]
        return Crowd.of(
            months.period[counts], months.user_seed[counts], shares, *np.hstack(terms).T
        )

    def _pairs(self, days: Blocks) -> pd.DataFrame:
        tags, own_tags, items = map(days.sums, (self._tags, self._own_tags, self._items))
        meeting, pairs = tags.across()
        apart = pairs - items.across().products
        columns = {
            "streams": days.streams,
            "pairs": pairs,
            "apart": apart,
            "meeting_apart": np.clip(meeting - own_tags.across().products, 0, apart),
            # What the user adds to the crowd's sums by being paired with themselves.
            "own_same_item": items.whole,
            "own_meeting": tags.whole - own_tags.whole,
        }
        return pd.DataFrame(columns)


def beyond_runs(users: pd.DataFrame, factors: Floats) -> tuple[pd.DataFrame, Floats]:
    """For an undated log: what is left if pairs from one sitting may be why users' items are alike.

    Those would also make light users the narrowest, so `own_overlap` then tells nothing of volume.
    """
    overlap, streams = users[["own_overlap", "streams"]].dropna().to_numpy().T
    if np.isnan(factors[-1]) or not runs_bias(overlap, streams).low > 0:
        return users, factors
    explained = runs_could_explain(overlap - factors[-1] * overlap.mean(), streams)
    return users.assign(own_overlap=np.nan), factors * (np.nan if explained else 1)
