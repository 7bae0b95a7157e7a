"""Breadth before an experiment, for its segments, and during it, as an outcome."""

import numpy as np
import pandas as pd

from earspan.measures.arrays import Floats, run_starts
from earspan.measures.breadth import Measure, concentrations
from earspan.measures.listeners import by_user
from earspan.measures.log import Log
from earspan.measures.ranks import diversity_percentile

# The metric of each measure, and the column for the streams that it covers.
COLUMNS = {
    "gs_score": ("diversity", "embedded_streams"),
    "herfindahl": ("tag_diversity", "tagged_streams"),
}
COUNTS = ["sessions", "active_days", "embedded_streams", "tagged_streams"]
BREADTH_COLUMNS = [*COUNTS, "gs_score", "diversity", "tag_diversity"]


def user_breadth(log: Log, measures: list[Measure]) -> pd.DataFrame:
    """By user. The diversities are 1 minus a concentration across days, in one window.

    That expects the same value from two days as from fifty, which the GS-score does not.
    """
    log = log.as_one_month()
    users = pd.DataFrame(index=log.users)
    for name, block in (("sessions", log.session), ("active_days", log.listening_days())):
        users[name] = pd.Series(log.user[run_starts(log.user, block)[:-1]]).value_counts()
    for measure in measures:
        found, (metric, covered) = concentrations(log, measure), COLUMNS[measure.name]
        users[metric], users[covered] = 1 - found["concentration"], found["streams"]
        if measure.name == "gs_score":
            _, plays = by_user(log.user, log.item, log.plays, len(measure.scorable))
            users["gs_score"] = measure.score(plays)
    return users


def halves(gs_score: Floats, plays: Floats) -> np.ndarray:
    """The upper and lower half of diversity_percentile; None for a user who has none."""
    percentile = diversity_percentile(gs_score, plays)
    names = np.where(percentile >= 50, "generalists", "specialists").astype(object)
    names[np.isnan(percentile)] = None
    return names
