"""Data frames through a project's own reader, assets and rules, in a temporary folder."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from earspan import frame_columns
from earspan.assets import ingest, tags
from earspan.assets.core.asset import Asset
from earspan.assets.core.build import Build
from earspan.assets.diversity.walks import tag_keys
from earspan.assets.embeddings import vectors
from earspan.errors import EarspanError
from earspan.measures.arrays import Matrix, matrix
from earspan.measures.space import Space
from earspan.project import Project
from earspan.quality import sql_rules
from earspan.settings import Settings, Source
from earspan.sources.inputs import INPUTS
from earspan.sources.staged_views import expose
from earspan.sources.staging import Staging
from earspan.sql import files
from earspan.sql.adoption.tables import LISTENING_MIX
from earspan.sql.embeddings.tables import FIT_ITEMS
from earspan.sql.ingest.accounts import USER_ATTRIBUTES
from earspan.sql.ingest.tables import FEW_REJECTS, INTERACTIONS, USABLE_EVENTS
from earspan.store import loading, status, working, writing
from earspan.store.database import arrays, literal, new_session, scalar
from earspan.store.spans import UNDATED_DAY, Span
from earspan.warning import warn

ASSETS_FOR = {
    "item_tags": (ingest.source_tags, *tags.ASSETS),
    "item_vectors": (ingest.item_vectors, vectors.item_embeddings),
    "playlists": (ingest.playlists,),
}
# In the `attrs` of trained vectors: what they were trained on.
ORIGIN = "earspan_origin"

Frames = Mapping[str, pd.DataFrame | None]


@dataclass(frozen=True)
class Graph:
    """Rows of `plays` follow `user_ids`, and columns of `weights` follow `tags`."""

    user_ids: "pd.Series[Any]"
    tags: pd.DataFrame
    plays: Matrix
    weights: Matrix
    space: Space


def graph(frames: Frames, settings: Settings) -> Graph:
    tables = _tables(frames, settings, dated=False)
    tables["events"] = tables["events"].drop_columns({"context"} & {*tables["events"].column_names})
    with _loaded(tables, settings, LINKS) as build:
        user_ids = _as_given(build.events.user_ids.rename("user_id"), tables)
        user, item, counts = arrays(build.db, files.query("store/links"))
        plays = matrix(user, item, counts, (len(user_ids), build.weights.shape[0]))
        return Graph(user_ids, tag_keys(build), plays, build.weights, build.space)


def _load_links(build: Build) -> None:
    build.db.execute("CREATE TEMP VIEW staged_wanted AS FROM staged_events")
    build.temporary("links", files.query("ingest/as_links", events=files.query("ingest/arriving")))
    loading.replace_days(build.db, [Span.of("day", UNDATED_DAY)], "FROM links", build.workers)


# In place of the events, for measures that need no times: each user's plays of each item.
LINKS = Asset((replace(INTERACTIONS, rules=(FEW_REJECTS, *USABLE_EVENTS)),), _load_links)


def with_user_ids(users: pd.DataFrame, ids: "pd.Series[Any]") -> pd.DataFrame:
    named = pd.concat([ids, users.astype({"plays": np.int64})], axis=1)
    return named.sort_values("user_id", ignore_index=True)


def trained_vectors(frames: Frames, settings: Settings) -> pd.DataFrame:
    tables = _tables(frames, settings, dated=True)
    if "events" not in tables:  # a project needs some listening
        entries = tables["playlists"].rename_columns({"playlist_id": "user_id"})
        entries = entries.select([name for name in entries.column_names if name != "position"])
        tables["events"] = entries
    with _loaded(tables, settings) as build:
        verdict, rows = vectors.train(build, build.listening())
    if verdict.reason:
        raise EarspanError(verdict.reason)
    found = pd.DataFrame(np.stack(rows["vector"].tolist())).add_prefix("v")
    found.insert(0, "item_id", _as_given(rows["item_id"].astype(str), tables))
    found = found.sort_values("item_id", ignore_index=True)
    found.attrs[ORIGIN] = verdict.origin
    return found


def study(asset: Asset, frames: Frames, settings: Settings) -> pd.DataFrame:
    """The asset's first table."""
    given = frames["item_vectors"]
    if given is None and frames["item_tags"] is None:
        raise EarspanError("Give item_tags, item_vectors or both. train_vectors makes the vectors.")
    with _loaded(_tables(frames, settings, dated=True), settings) as build:
        if given is not None and given.attrs.get(ORIGIN) == "sessions":
            separation = scalar(build.db, files.query("embeddings/channel_separation"))
            build.db.execute("UPDATE embedding_space SET channel_separation = ?", [separation])
        writing.create(build.db, *asset.tables)
        _run(replace(build, spans=[asset.covers(build)]), asset)
        rows: pd.DataFrame = build.db.table(asset.name).order(", ".join(asset.tables[0].key)).df()
        return rows


def _tables(frames: Frames, settings: Settings, dated: bool) -> dict[str, pa.Table]:
    return {
        name: frame_columns.plain_table(frame, name, settings, dated)
        for name, frame in frames.items()
        if frame is not None
    }


def _as_given(ids: "pd.Series[Any]", tables: Mapping[str, pa.Table]) -> "pd.Series[Any]":
    """Whole numbers come back as such, so that the result joins to the caller's data."""
    given = [t[ids.name].type if ids.name in t.column_names else None for t in tables.values()]
    kinds = {*given} - {None}
    if given[0] and all(map(pa.types.is_integer, kinds)):
        return ids.astype(given[0].to_pandas_dtype() if len(kinds) == 1 else np.int64)
    return ids


@contextmanager
def _loaded(
    tables: Mapping[str, pa.Table], settings: Settings, events: Asset = ingest.interactions
) -> Iterator[Build]:
    """A project of these inputs, built up to its tags and vectors. Those not given are empty."""
    with _temporary_project(tables, settings) as build:
        db = build.db
        later = (table for own in ASSETS_FOR.values() for asset in own for table in asset.tables)
        writing.create(db, *ingest.items.tables, FIT_ITEMS, USER_ATTRIBUTES, LISTENING_MIX, *later)
        days = {day for part in build.staging.parts(["events"]) for day in part.days}
        _run(replace(build, spans=[Span.of("day", day) for day in sorted(days)]), events)
        by_day = status.summed_up(db, "SELECT played_on FROM earspan_store.events", "played_on")
        status.write_partitions(db, INTERACTIONS, by_day)
        _run(build, ingest.items)
        build.append(FIT_ITEMS, files.query("embeddings/fit_items"))
        _run(build, *(asset for name in tables for asset in ASSETS_FOR.get(name, ())))
        if dropped := scalar(db, files.query("ingest/dropped_rows")):
            warn(f"Rows were left out: {dropped}.")
        if "item_tags" in tables and not build.weights.nnz:
            warn("No played item has a tag. Do events and item_tags use the same item ids?")
        if "item_vectors" in tables and not build.space.has_vector.any():
            warn("No played item has a usable vector. Do both frames use the same item ids?")
        yield build


@contextmanager
def _temporary_project(tables: Mapping[str, pa.Table], settings: Settings) -> Iterator[Build]:
    sources = tuple(map(_source, tables))
    settings = settings.model_copy(update={"sources": sources, "columns": {}})
    with TemporaryDirectory() as name, new_session(settings.timezone) as db:
        folder = Path(name).resolve()
        db.execute(f"SET temp_directory = {literal(str(folder / 'spill'))}")
        for source, table in zip(sources, tables.values(), strict=True):
            pq.write_table(table, folder / source.path)
        staging = Staging(project := Project(folder, settings), _quiet)
        try:
            working.prepare(db)
            working.expose_settings(db, settings)
            expose(db, staging, INPUTS)
            yield Build(db, project, staging, _quiet, settings, {})
        except EarspanError as error:
            message = str(error).replace(f"{folder}{os.sep}", "").replace(".parquet", "")
            raise EarspanError(message) from None


def _source(name: str) -> Source:
    return Source.model_validate({"format": "plain", "path": f"{name}.parquet", "input": name})


def _run(build: Build, *assets: Asset) -> None:
    """With the SQL rules, which see every row. Great Expectations would take seconds to load."""
    for asset in assets:
        asset.write(build)
        rows = {"events": build.events.query(build.spans[0])} if asset.grain is None else {}
        for result in (r for own in asset.tables for r in sql_rules.check(build.db, own, rows)):
            message = f"{result.table_name}, rule '{result.rule}': {result.message}"
            if result.stops_run:
                raise EarspanError(message)
            if not result.passed:
                warn(message)


def _quiet(message: str) -> None:
    pass
