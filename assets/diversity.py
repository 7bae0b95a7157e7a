"""Diversity of users and tags in each slice of the listening: a year, a month, a channel or all."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from earspan.assets import graph, walks
from earspan.assets.shard_files import read_events
from earspan.assets.shards import Shards
from earspan.assets.step import Build, Step
from earspan.measures.arrays import Columns, Floats, Integers, Matrix
from earspan.measures.listeners import by_user, measure_listeners
from earspan.measures.ranks import diversity_percentile
from earspan.measures.slices import CHANNELS
from earspan.measures.space import Space
from earspan.measures.walk import AudienceSums, ItemTotals, TagWalk
from earspan.sql import writing
from earspan.sql.database import literal
from earspan.sql.tables.diversity import SLICINGS, Slicing

# Each slice needs its own totals per item. So many are held at once, for one pass over the shards.
SLICES_TIMES_ITEMS = 4_000_000
SIDES = {"unknown": -1} | {name: side for side, name in enumerate(CHANNELS)}


def _write(slicing: Slicing, build: Build) -> None:
    writing.create(build.db, slicing.users)
    writing.create(build.db, slicing.tags)
    shards = Shards(build)
    labels = _labels(slicing.name, shards)
    if slicing.name == "channel" and len(labels) == 1:  # it is all the listening
        (channel,) = map(literal, labels.values())
        for table, whole in ((slicing.users, "user_diversity"), (slicing.tags, "tag_diversity")):
            writing.append(build.db, table, f"SELECT *, {channel} AS channel FROM {whole}")
        return
    tags = graph.tag_keys(build)
    measured = (
        [(0, *overall(shards))]
        if slicing.name == "overall"
        else _measure_slices(shards, slicing.name, [*labels])
    )
    for code, users, audiences in measured:
        label = {slicing.name: labels[code]}
        writing.append(build.db, slicing.users, shards.named(users).assign(**label))
        writing.append(build.db, slicing.tags, audiences.join(tags).assign(**label))


def overall(shards: Shards) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Users by user index and tags by tag index. They are kept, so the null models walk no more."""

    def write(folder: Path) -> None:
        ((_, users, tags),) = _measure_slices(shards, "overall", [0])
        users.to_feather(folder / "users.arrow", compression="uncompressed")
        tags.to_feather(folder / "tags.arrow", compression="uncompressed")

    folder = walks.kept(shards, "overall", (*walks.TAG_TABLES, "item_embeddings"), write)
    return pd.read_feather(folder / "users.arrow"), pd.read_feather(folder / "tags.arrow")


def _labels(slicing: str, shards: Shards) -> dict[int, str]:
    """Of the slices that hold events, by their code in the shards."""
    months = shards.months.tolist()
    return {
        "overall": {0: ""},
        "year": {month // 12: str(1970 + month // 12) for month in months},
        "month": {month: f"{np.datetime64(month, 'M')}-01" for month in months},
        "channel": {SIDES[name]: name for name in shards.contexts["channel"]},
    }[slicing]


def _measure_slices(
    shards: Shards, slicing: str, codes: list[int]
) -> Iterator[tuple[int, pd.DataFrame, pd.DataFrame]]:
    """Each slice's users by user index, and its tags by tag index."""
    if not codes:
        return
    whole, space = walks.whole_walk(shards), Space(walks.item_vectors(shards))
    at_once = max(1, SLICES_TIMES_ITEMS // shards.item_count)
    for first in range(0, len(codes), at_once):
        batch = codes[first : first + at_once]
        by_code = {0: whole} if slicing == "overall" else _walks(shards, whole, slicing, batch)
        frames, audiences = defaultdict(list), dict[int, AudienceSums]()
        for shard in shards.map(partial(_measure, slicing, by_code, space), "measuring users"):
            for code, (index, columns, part) in shard.items():
                frames[code].append(pd.DataFrame(columns, index=index))
                audiences[code] = audiences[code] + part if code in audiences else part
        for code in batch:
            users = pd.concat(frames.pop(code))
            users["diversity_percentile"] = diversity_percentile(
                users["gs_score"].to_numpy(), users["plays"].to_numpy()
            )
            tags = pd.DataFrame(by_code[code].tags(audiences[code]))
            yield code, users, tags.dropna(subset="richness")


def _walks(shards: Shards, whole: TagWalk, slicing: str, codes: list[int]) -> dict[int, TagWalk]:
    totals = {code: np.zeros((3, shards.item_count)) for code in codes}
    for shard in shards.map(partial(_totals, slicing, codes, shards.item_count), "counting plays"):
        for code, (played, sums) in shard.items():
            totals[code][:, played] += sums
    return {code: whole.with_totals(ItemTotals(*sums)) for code, sums in totals.items()}


def _totals(
    slicing: str, codes: list[int], items: int, file: Path
) -> dict[int, tuple[Integers, Floats]]:
    found = {}
    for code, _, plays in _slices(file, slicing, codes, items):
        totals = ItemTotals.of(plays)
        played = np.flatnonzero(totals.listeners)
        found[code] = played, np.stack([column[played] for column in vars(totals).values()])
    return found


def _measure(
    slicing: str, by_code: Mapping[int, TagWalk], space: Space, file: Path
) -> dict[int, tuple[Integers, Columns, AudienceSums]]:
    return {
        code: (users, *measure_listeners(plays, by_code[code], space))
        for code, users, plays in _slices(file, slicing, [*by_code], len(space.has_vector))
    }


def _slices(
    file: Path, slicing: str, codes: Sequence[int], items: int
) -> Iterator[tuple[int, Integers, Matrix]]:
    """The users of each of these slices in a shard, even with no counted play, and their plays."""
    user, item, plays = read_events(file, "user", "item", "plays").values()
    if slicing == "overall":
        yield 0, *by_user(user, item, plays, items)
        return
    (slices,) = read_events(file, "side" if slicing == "channel" else "month").values()
    slices = slices // 12 if slicing == "year" else slices
    for code in codes:
        if len(rows := np.flatnonzero(slices == code)):
            yield code, *by_user(user[rows], item[rows], plays[rows], items)


GROUPS = {
    "diversity": tuple(
        Step(
            (slicing.users, slicing.tags),
            partial(_write, slicing),
            reads=graph.CHECKED_READS if slicing.name == "channel" else graph.READS,
        )
        for slicing in SLICINGS
    )
}
