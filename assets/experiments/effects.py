"""The experiments of the assignments file, and their effects."""

from collections.abc import Iterator
from functools import cache, partial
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
from earspan.measures.breadth import Measure
from earspan.sql import files
from earspan.sql.experiments.tables import (
    ASSIGNMENTS,
    EXPERIMENT_CHANNEL_EFFECTS,
    EXPERIMENT_COLLECTIVE,
    EXPERIMENT_EFFECTS,
    EXPERIMENT_SEGMENT_GAPS,
    EXPERIMENT_USERS,
    EXPERIMENTS,
    MISMATCH_BELOW,
)
from earspan.store.database import records, set_variables

RESULTS = (
    *(EXPERIMENT_EFFECTS, EXPERIMENT_SEGMENT_GAPS, EXPERIMENT_USERS, EXPERIMENTS),
    *(EXPERIMENT_CHANNEL_EFFECTS, EXPERIMENT_COLLECTIVE),
)
# The treatment and the control.
Pair = tuple[str, str]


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
        before = cache(partial(experiment_users.before, build, measures, day))
        for overview in (found for found in overviews if found["first_day"] == day):
            name = overview["experiment"]
            users = experiment_users.during(build, measures, name, None).join(before(None))
            build.append(EXPERIMENT_USERS, users.reset_index())
            if not (pairs := _analyse(build, overview | {"no_segments": no_segments}, users)):
                continue
            _write_collective(build, measures[1], name, users, pairs)
            for channel in _channels(build):
                own = experiment_users.during(build, measures, name, channel).join(before(channel))
                for pair in pairs if own["events"].any() else ():
                    found = _effects(build, name, own.assign(segment=users["segment"]), pair)
                    build.append(EXPERIMENT_CHANNEL_EFFECTS, found.assign(channel=channel))


def _channels(build: Build) -> list[str]:
    """None if one is all the listening."""
    present = {*build.events.contexts["channel"]}
    return sorted(present - {"unknown"}) if len(present) > 1 else []


def _labels(experiment: str, pair: Pair) -> dict[str, str]:
    return {"experiment": experiment, "treatment": pair[0], "control": pair[1]}


def _effects(build: Build, experiment: str, users: pd.DataFrame, pair: Pair) -> pd.DataFrame:
    treatment, control = (users[users["arm"] == arm] for arm in pair)
    found = experiments.effects(treatment, control, build.settings.comparisons.min_group_size)
    return pd.DataFrame(found).assign(**_labels(experiment, pair))


def _write_collective(
    build: Build, tags: Measure, experiment: str, users: pd.DataFrame, pairs: list[Pair]
) -> None:
    number = {arm: place for place, arm in enumerate(sorted({*users["arm"]}))}
    crowds = experiment_users.together(build, tags, experiment, users["arm"].map(number))
    fewest = build.settings.comparisons.min_group_size
    for pair in pairs:
        found = pd.DataFrame(crowds.compared(number[pair[0]], number[pair[1]], fewest))
        build.append(EXPERIMENT_COLLECTIVE, found.assign(**_labels(experiment, pair)))


def _analyse(build: Build, overview: dict[str, Any], users: pd.DataFrame) -> list[Pair]:
    """Returns the arms that can be compared."""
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
    pairs: list[Pair] = []
    if users["events"].any():
        pairs, withheld = _comparable(arms, intended, build.settings.comparisons.min_group_size)
        caveats += withheld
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
    for pair in pairs:
        build.append(EXPERIMENT_EFFECTS, found := _effects(build, name, users, pair))
        gaps = pd.DataFrame(experiments.segment_gaps(found))
        build.append(EXPERIMENT_SEGMENT_GAPS, gaps.assign(**_labels(name, pair)))
    return pairs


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


def _comparable(
    arms: dict[str, pd.DataFrame], intended: dict[str, float], min_users: int
) -> tuple[list[Pair], list[str]]:
    """The pairs of arms that are, and why the others are not."""
    pairs, withheld = [], []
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
            pairs.append((treatment, control))
    return pairs, withheld


def _size(arm: pd.DataFrame) -> str:
    return f"{len(arm):,} users, {(arm['streams'] == 0).sum():,} of whom never listened"
