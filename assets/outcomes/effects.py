"""Rates of churn, conversion and inactivity, and how they go with breadth."""

from itertools import product

import pandas as pd

from earspan.assets.core import segments
from earspan.assets.core.asset import asset
from earspan.assets.core.build import Build
from earspan.measures.outcomes import effect_summary, rates
from earspan.sql.outcomes.tables import (
    BASES,
    OUTCOME,
    OUTCOME_EFFECTS,
    OUTCOME_RATES,
    SEGMENT_OUTCOME_EFFECTS,
)
from earspan.store.database import scalar

_TABLES = (OUTCOME_EFFECTS, SEGMENT_OUTCOME_EFFECTS, OUTCOME_RATES)


@asset(
    *_TABLES,
    reads=("user_outcomes", "outcome_window", *segments.READS),
    settings=(*segments.SETTINGS, "outcomes"),
)
def outcome_effects(build: Build) -> None:
    if not scalar(build.db, "SELECT count(*) FROM user_outcomes"):
        return
    earlier = "chosen_until <= (SELECT lookback_start::TIMESTAMPTZ FROM outcome_window)"
    cuts = segments.Segments(build, by_mix=True, usable_mix=earlier)
    attributes = _chosen_attributes(build)
    min_users = build.settings.comparisons.min_group_size
    groups = build.settings.outcomes.rate_groups
    cohorts = build.db.execute(
        "SELECT * REPLACE (happened::DOUBLE AS happened) FROM user_outcomes "
        "JOIN (SELECT user_id, user_index FROM earspan_store.users) USING (user_id) "
        "ORDER BY user_index"
    ).fetchdf()
    effects: list[dict[str, object]] = []
    cells: list[dict[str, object]] = []
    for outcome, (measure, basis) in product(OUTCOME.allowed, BASES.items()):
        cohort = cohorts[cohorts["outcome"] == outcome]
        cohort = cohort.assign(breadth=-cohort[f"{basis}_concentration"])
        for segment, places in cuts.split(cohort["user_index"].to_numpy()):
            labels = {**segment, "outcome": outcome, "measure": measure}
            users = cohort.iloc[places]
            measured = users.dropna(subset=["happened", "breadth"])
            cells += ({**labels, **cell} for cell in rates(measured, groups, min_users))
            if effect := effect_summary(users, attributes.reindex(users["user_id"]), min_users):
                covered = (users["plays"] * users[f"{basis}_coverage"]).sum()
                effects.append({**labels, **effect, "coverage": covered / users["plays"].sum()})
    build.append(OUTCOME_RATES, pd.DataFrame(cells))
    build.append(SEGMENT_OUTCOME_EFFECTS, pd.DataFrame(effects))
    build.append(OUTCOME_EFFECTS, "FROM segment_outcome_effects WHERE attribute = 'all'")


def _chosen_attributes(build: Build) -> pd.DataFrame:
    """A column for each attribute of outcomes.adjust_for, by user id."""
    cells = build.db.execute(
        "FROM user_attributes "
        "WHERE listed(attribute, folded_list(getvariable('outcomes_adjust_for')))"
    ).fetchdf()
    return cells.set_index(["user_id", "attribute"])["value"].unstack()
