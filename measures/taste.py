"""Taste: how much more alike one user's days are than two users are, in the same month.

Only pairs of different items count. Replays are part of volume in the null models, and a log of
ratings has none at all.
"""

import numpy as np
import pandas as pd
from scipy.sparse import diags_array

from earspan.measures.arrays import Floats, Matrix, ratio, run_starts, summed_runs
from earspan.measures.crowd import GROUPS, Crowd
from earspan.measures.log import Log, Periods
from earspan.measures.pair_sums import Blocks, Vectors


class Taste:
    def __init__(self, item_to_tag: Matrix) -> None:
        self._tags = Vectors(item_to_tag)
        # An item's product with itself is its overlap on tags, and 0 with any other item.
        self._own_tags = Vectors(diags_array(np.sqrt(self._tags.squares), format="csr"))
        self._items = Vectors.identity(item_to_tag.shape[0])

    def of_shard(self, log: Log) -> tuple[Crowd, pd.DataFrame]:
        """From tagged streams: the shard's part of the crowd, and some columns by user.

        Of all pairs of a user's streams, `apart` is the share that is of different days and items,
        and `meeting_apart` the share that is so and meets on a tag. `own_overlap` is the chance
        that such a pair of one month meets.
        """
        months = Periods(log, "month", with_undated=True)
        monthly = self._pairs(months)
        whole = monthly if len(months) == len(log.users) else self._pairs(Periods(log, "all"))
        users = whole[["apart", "meeting_apart"]].div(whole["streams"] ** 2, axis=0)

        starts, counts = run_starts(months.unit_of_row), (monthly["pairs"] > 0).to_numpy()
        weights = log.plays / monthly["streams"].to_numpy()[months.unit_of_row]
        shares = summed_runs(starts, log.item, weights, len(self._items.squares))[counts]
        own = monthly[counts]
        terms = (
            own[["apart", "meeting_apart"]].div(own["pairs"], axis=0),
            own[["own_same_item", "own_meeting"]],
        )
        seeds = months.user_seed[counts]
        crowd = Crowd.of(months.period[counts], seeds, shares, *np.hstack(terms).T)
        by_user = monthly.groupby(months.user).sum()
        users["own_overlap"] = ratio(by_user["meeting_apart"], by_user["apart"])
        users["group"] = log.user_seed[run_starts(log.user)[:-1]] % GROUPS
        return crowd, users.set_axis(log.users)

    def factors(self, crowd: Crowd) -> Floats:
        """Strangers' chance of meeting over that of a user's days, by group left out."""
        if not crowd.months:
            return np.full(GROUPS + 1, np.nan)
        users, apart, meeting_apart, own_same_item, own_meeting = crowd.terms()
        meeting = (
            crowd.on(self._tags.rows).products()
            - crowd.on(self._own_tags.rows).products()
            - own_meeting
        )
        pairs = users * (users - 1) - (crowd.products() - own_same_item)
        known = (users > 1.5) & (pairs > 1e-9 * users**2)
        expected = apart * ratio(np.maximum(meeting, 0), pairs * known, 0)
        return ratio(expected.sum(axis=0), (meeting_apart * known).sum(axis=0))

    def _pairs(self, periods: Periods) -> pd.DataFrame:
        log = periods.log
        days = Blocks(periods.unit_of_row, log.listening_days(), log.item, log.plays, len(periods))
        tags, own_tags, items = map(days.sums, (self._tags, self._own_tags, self._items))
        meeting, pairs = tags.across()
        apart = pairs - items.across().products
        meeting_apart: Floats = np.clip(meeting - own_tags.across().products, 0, apart)
        columns = {
            "streams": days.streams,
            "pairs": pairs,
            "apart": apart,
            "meeting_apart": meeting_apart,
            # What the user adds to the crowd's sums by being paired with themselves.
            "own_same_item": items.whole / days.streams**2,
            "own_meeting": (tags.whole - own_tags.whole) / days.streams**2,
        }
        return pd.DataFrame(columns)
