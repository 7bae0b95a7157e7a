"""Whose music gets heard: shares, diversity and the channels' gap, by attributes of items."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from earspan.assets.core.asset import LISTENING, asset, complete_months, sql_asset
from earspan.assets.core.build import Build
from earspan.measures.arrays import Floats, Matrix, matrix, ratio
from earspan.measures.attribute_gap import gap_rows, gap_sums
from earspan.measures.hill import profile_orders
from earspan.measures.log import Windows
from earspan.measures.walk import TagWalk
from earspan.sql import files
from earspan.sql.attributes import tables
from earspan.store.shards import Shard
from earspan.store.spans import UNDATED_DAY, Span, in_spans

READS = ("interactions", "item_attributes")

item_attributes = sql_asset(
    tables.ITEM_ATTRIBUTES, "attributes/item_attributes", settings=("diversity.item_attributes",)
)


def has_attributes(build: Build) -> bool:
    return build.status["item_attributes"].row_count > 0


def shares_of(counted: str) -> str:
    """From a query for slice, item_id and plays. The slice is a struct, and becomes columns."""
    value_plays = files.query("attributes/value_plays", counted=counted)
    return files.query("attributes/shares", value_plays=value_plays)


def _monthly_plays(*spans: Span) -> str:
    events = f"FROM earspan_store.events WHERE {in_spans('played_on', spans)}"
    counted = files.query("attributes/monthly_items", events=events)
    value_plays = files.query("attributes/value_plays", counted=counted)
    return f"SELECT unnest(slice), attribute, value, plays FROM ({value_plays})"


@asset(tables.ATTRIBUTE_MONTH_PLAYS, reads=READS, applies=has_attributes)
def attribute_month_plays(build: Build) -> None:
    build.append(tables.ATTRIBUTE_MONTH_PLAYS, _monthly_plays(*build.spans))


@asset(tables.ATTRIBUTE_EXPOSURE, reads=(*READS, "attribute_month_plays"))
def attribute_exposure(build: Build) -> None:
    if has_attributes(build):
        undated = _monthly_plays(Span.of("day", UNDATED_DAY))
        build.temporary("value_plays", files.query("attributes/exposure_slices", undated=undated))
        build.append(tables.ATTRIBUTE_EXPOSURE, files.query("attributes/shares"))


def _parts(build: Build) -> dict[str, tuple[Matrix, "pd.Index[str]"]]:
    """By attribute: items by values, and the values."""
    edges = build.db.execute(
        "SELECT item_index, attribute, value, weight "
        "FROM item_attributes JOIN earspan_store.items USING (item_id) ORDER BY ALL"
    ).fetchdf()
    found = {}
    for attribute, own in edges.groupby("attribute"):
        value, values = pd.factorize(own["value"], sort=True)
        shape = len(build.events.item_ids), len(values)
        found[str(attribute)] = matrix(own["item_index"], value, own["weight"], shape), values
    return found


@asset(tables.USER_ATTRIBUTE_DIVERSITY, reads=READS, settings=LISTENING)
def user_attribute_diversity(build: Build) -> None:
    if not (parts := _parts(build)):
        return
    listening = build.listening()
    walks = {name: TagWalk(own, listening.totals) for name, (own, _) in parts.items()}
    for users in listening.map(partial(_diversity, walks), "walking to attributes"):
        build.append(tables.USER_ATTRIBUTE_DIVERSITY, build.events.named(users))


def _diversity(walks: Mapping[str, TagWalk], shard: Shard) -> pd.DataFrame:
    users, plays = shard.plays(len(next(iter(walks.values())).tagged))
    frames = []
    for attribute, walk in walks.items():
        columns = walk.users_with_profiles(plays, profile_orders(), audiences=False)[0]
        coverage = ratio(columns["tagged_plays"], plays.sum(axis=1))
        frames.append(pd.DataFrame(columns, users).assign(attribute=attribute, coverage=coverage))
    return pd.concat(frames)


@asset(
    tables.ATTRIBUTE_GAP, reads=READS, settings=(*LISTENING, "comparisons"), covers=complete_months
)
def attribute_gap(build: Build) -> None:
    if not (build.events.has_both_channels and (parts := _parts(build))):
        return
    listening, settings = build.listening(), build.settings.comparisons
    matrices = [own for own, _ in parts.values()]
    work = partial(_gap_sums, matrices, listening.windows, settings.min_streams)
    by_attribute = zip(*listening.map(work, "comparing attributes"), strict=True)
    rows = (
        {"attribute": attribute, "value": values[value], **row}
        for (attribute, (_, values)), sums in zip(parts.items(), by_attribute, strict=True)
        for value, row in gap_rows(np.sum(sums, axis=0), settings.min_group_size)
    )
    build.append(tables.ATTRIBUTE_GAP, pd.DataFrame(rows))


def _gap_sums(parts: list[Matrix], windows: Windows, fewest: int, shard: Shard) -> list[Floats]:
    log = windows.cut(shard.log())
    return [gap_sums(log, own, fewest) for own in parts]


ASSETS = (
    *(item_attributes, attribute_month_plays, attribute_exposure),
    *(user_attribute_diversity, attribute_gap),
)
