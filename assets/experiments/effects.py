"""The experiments of the assignments file, and their effects."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import pandas as pd

from earspan.assets.core.asset import LOADING, asset
from earspan.assets.core.build import Build
from earspan.assets.embeddings import early
from earspan.assets.experiments import users as experiment_users
from earspan.assets.ingest import AFTER_THE_LEDGER
from earspan.errors import EarspanError
from earspan.measures import experiments
from earspan.sql import files
from earspan.sql.experiments.tables import (
    ASSIGNMENTS,
    EXPERIMENT_EFFECTS,
    EXPERIMENT_SEGMENT_GAPS,
    EXPERIMENT_USERS,
    EXPERIMENTS,
    MISMATCH_BELOW,
)
from earspan.store.database import records, set_variables

RESULTS = (EXPERIMENT_EFFECTS, EXPERIMENT_SEGMENT_GAPS, EXPERIMENT_USERS, EXPERIMENTS)


@asset(
    ASSIGNMENTS,
    inputs=("assignments",),
    settings=(*LOADING, "experiments", "exclude.users"),
    after=AFTER_THE_LEDGER,
)
def assignments(build: Build) -> None:
    set_variables(build.db, allocated_experiments=list(build.settings.experiments.allocation))
    build.append(ASSIGNMENTS, files.query("experiments/assignments"))


@asset(
    *RESULTS,
    reads=(ASSIGNMENTS.name, "tag_vocabulary", "item_tags", *early.READS),
    settings=(*early.SETTINGS, "experiments", "comparisons", "exclude.users"),
)
def experiment_effects(build: Build) -> None:
    if not build.status[ASSIGNMENTS.name].row_count:
        return
    for name in ("logged_days", "windows"):
        build.temporary(name, files.query(f"experiments/{name}"))
    overviews = records(build.db, files.query("experiments/overview"))
    # Experiments that begin on one day share their space and segments.
    for day in sorted({overview["first_day"] for overview in overviews}):
        measures, no_segments = experiment_users.early_measures(build, day)
        before = experiment_users.before(build, measures, day)
        for overview in (found for found in overviews if found["first_day"] == day):
            users = experiment_users.during(build, measures, overview["experiment"]).join(before)
            build.append(EXPERIMENT_USERS, users.reset_index())
            _analyse(build, overview | {"no_segments": no_segments}, users)


def _analyse(build: Build, overview: dict[str, Any], users: pd.DataFrame) -> None:
    name, settings = overview["experiment"], build.settings.experiments
    listed = records(build.db, "SELECT DISTINCT arm FROM windows WHERE experiment = ?", name)
    order = experiments.in_order((row["arm"] for row in listed), settings.arm_order)
    arms = {arm: users[users["arm"] == arm] for arm in order}
    sizes = {arm: len(own) for arm, own in arms.items()}
    intended = settings.allocation.get(name) or dict.fromkeys(order, 1.0)
    if unlisted := [arm for arm in order if arm not in intended]:
        raise EarspanError(
            f"experiments.allocation.{name} gives no size for the arm {unlisted[0]}."
        )
    chance = experiments.sample_ratio_p(sizes, intended)
    caveats = list(_caveats(overview, sizes, intended))
    if users["events"].any():
        caveats += _compare_arms(build, name, arms, intended)
    else:
        caveats.append(
            "No assigned user has an event in it. Check its dates, and that the events use the "
            "same user ids."
        )
    row = overview | {
        "arms": order,
        "arm_users": list(sizes.values()),
        "sample_ratio_p": chance,
        "caveat": " ".join(dict.fromkeys(caveats)) or None,
    }
    build.append(EXPERIMENTS, pd.DataFrame([row]))


def _caveats(
    overview: dict[str, Any], sizes: dict[str, int], intended: dict[str, float]
) -> Iterator[str]:
    if len(sizes) < 2:
        yield "It has one arm, and nothing to compare that with."
    for arm in sorted(intended.keys() - sizes.keys()):
        yield f"The arm {arm} of experiments.allocation has no user."
    if not overview["last_day"]:
        yield f"It has no end, so results are for the {overview['days_logged']} days logged so far."
    elif not overview["complete"]:
        days = (overview["last_day"] - overview["first_day"]).days + 1
        yield f"The log has events on only {overview['days_logged']} of its {days} days."


def _compare_arms(
    build: Build, experiment: str, arms: dict[str, pd.DataFrame], intended: dict[str, float]
) -> list[str]:
    """Write every pair's effects. Returns why some are withheld."""
    min_users, withheld = build.settings.comparisons.min_group_size, []
    for control, treatment in combinations(arms, 2):
        if small := [arm for arm in (control, treatment) if len(arms[arm]) < min_users]:
            withheld += [
                f"The arm {arm} is withheld: it has fewer than {min_users} users "
                "(comparisons.min_group_size)."
                for arm in small
            ]
        elif experiments.lost_users(
            {arm: arms[arm] for arm in (control, treatment)}, intended, MISMATCH_BELOW
        ):
            withheld.append(
                f"One arm seems to have lost users, so {treatment} ({_size(arms[treatment])}) is "
                f"not compared with {control} ({_size(arms[control])}). List every assigned user, "
                "or give their intended sizes in experiments.allocation."
            )
        elif experiments.same_time_p(arms[treatment], arms[control]) < MISMATCH_BELOW:
            withheld.append(
                f"{treatment} is not compared with {control}: their users entered or left at "
                "different times. Assign both arms over the same days."
            )
        else:
            pair = {"experiment": experiment, "treatment": treatment, "control": control}
            found = pd.DataFrame(experiments.effects(arms[treatment], arms[control], min_users))
            gaps = pd.DataFrame(experiments.segment_gaps(found))
            build.append(EXPERIMENT_EFFECTS, found.assign(**pair))
            build.append(EXPERIMENT_SEGMENT_GAPS, gaps.assign(**pair))
    return withheld


def _size(arm: pd.DataFrame) -> str:
    return f"{len(arm):,} users, {(arm['streams'] == 0).sum():,} of whom never listened"
