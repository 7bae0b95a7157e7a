"""Taste: how much more alike one user's days are than two users are, in the same month.

Only pairs of different items count. Replays are part of volume in the null models, and a log of
ratings has none at all.
"""

import numpy as np
import pandas as pd

from earspan.measures.arrays import Floats, Matrix, ratio, summed_runs, with_values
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
        # What a pair that is one item twice adds to the count of pairs, and to their meetings.
        self._twice = np.column_stack([np.ones(len(self._tags.squares)), self._tags.squares])

    def of_shard(self, log: Log) -> tuple[Crowd, Crowd, pd.DataFrame]:
        """From tagged streams: the crowd on all days and on days a week apart, and the users.

        Of all pairs of a user's streams, `apart` is the share that is of different days and items,
        and `meeting_apart` the share that is so and meets on a tag. `own_overlap` is the chance
        that such a pair of one month meets.
        """
        months, overall = Periods(log, "month", with_undated=True), Periods(log, "all")
        days = Blocks.of_days(months)
        monthly, shares = self._pairs(days)
        whole = self._pairs(Blocks.of_days(overall))[0] if len(months) > len(overall) else monthly
        by_user = monthly.groupby(months.user).sum()
        users = whole[["apart", "meeting_apart"]].div(whole["streams"] ** 2, axis=0)
        users = users.set_axis(log.users).assign(
            own_overlap=ratio(by_user["meeting_apart"], by_user["apart"]),
            streams=by_user["streams"],
            group=overall.user_seed % GROUPS,
        )
        on_days, on_weeks = _crowd(months, monthly, shares), Crowd({})
        if (log.month != UNDATED).any():
            on_weeks = _crowd(months, *self._pairs(a_week_apart(days)))
        return on_days, on_weeks, users

    def factors(self, on_days: Crowd, on_weeks: Crowd) -> Floats:
        """Strangers' chance of meeting over that of a user's days, by group left out."""
        crowd = on_weeks if on_weeks.size >= ENOUGH_MONTHS * on_days.size else on_days
        if not crowd.size:
            return np.full(GROUPS + 1, np.nan)
        users, apart, meeting_apart, own_same_item, own_meeting = crowd.terms()
        (on_tags,) = crowd.on(self._tags).products()
        same_item, on_one_item = crowd.products(self._tags.squares)
        pairs = users * (users - 1) - (same_item - own_same_item)
        known = (users > 1) & (pairs > 1e-9 * users**2)
        strangers = ratio(np.maximum(on_tags - on_one_item - own_meeting, 0), pairs * known, 0)
        return ratio((apart * strangers).sum(axis=0), (meeting_apart * known).sum(axis=0))

    def _pairs(self, days: Blocks) -> tuple[pd.DataFrame, Matrix]:
        """Sums over each unit's pairs, and its shares of items."""
        tags, shares = days.sums(self._tags), days.item_shares(len(self._twice))
        same_item, its_meeting = (
            with_values(shares, shares.data**2) @ self._twice
        ).T * days.streams**2
        same_day, its_day_meeting = map(days.by_unit, self._twice_in_a_day(days).T)
        meeting, pairs = tags.across()
        apart = pairs - (np.rint(same_item) - same_day)
        columns = {
            "streams": days.streams,
            "pairs": pairs,
            "apart": apart,
            "meeting_apart": np.clip(meeting - (its_meeting - its_day_meeting), 0, apart),
            # What the user adds to the crowd's sums by being paired with themselves.
            "own_same_item": same_item,
            "own_meeting": tags.whole - its_meeting,
        }
        return pd.DataFrame(columns), shares

    def _twice_in_a_day(self, days: Blocks) -> Floats:
        plays = summed_runs(days.starts, days.item, days.plays, len(self._twice))
        others = np.where(days.dated.repeat(np.diff(plays.indptr)), plays.data, 1)
        return np.asarray(with_values(plays, plays.data * others) @ self._twice)


def _crowd(months: Periods, pairs: pd.DataFrame, shares: Matrix) -> Crowd:
    counts = (pairs["pairs"] > 0).to_numpy()
    own = pairs[counts]
    terms = (
        own[["apart", "meeting_apart"]].div(own["pairs"], axis=0),
        own[["own_same_item", "own_meeting"]].div(own["streams"] ** 2, axis=0),
    )
    labels = months.period[counts], months.user_seed[counts]
    return Crowd.of(*labels, shares[counts], *np.hstack(terms).T)


def beyond_runs(users: pd.DataFrame, factors: Floats) -> tuple[pd.DataFrame, Floats]:
    """For an undated log: what is left if pairs from one sitting may be why users' items are alike.

    Those would also make light users the narrowest, so `own_overlap` then tells nothing of volume.
    """
    overlap, streams = users[["own_overlap", "streams"]].dropna().to_numpy().T
    if np.isnan(factors[-1]) or not runs_bias(overlap, streams).low > 0:
        return users, factors
    explained = runs_could_explain(overlap - factors[-1] * overlap.mean(), streams)
    return users.assign(own_overlap=np.nan), factors * (np.nan if explained else 1)
