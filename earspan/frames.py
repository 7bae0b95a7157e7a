"""Data frames as matrices, by way of a project's own reader, assets and rules."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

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
from earspan.quality.profile import profile
from earspan.quality.rules import is_blocking
from earspan.settings import Settings, Source
from earspan.sources.inputs import INPUTS
from earspan.sources.staged_views import expose
from earspan.sources.staging import Staging
from earspan.sql import files
from earspan.sql.embeddings.tables import FIT_ITEMS
from earspan.sql.ingest.tables import ITEMS
from earspan.sql.schema import Table
from earspan.store import catalogue, working, writing
from earspan.store.database import Connection, arrays, literal, new_session, scalar
from earspan.store.spans import Span
from earspan.warning import warn

FOR_TAGS = (ingest.source_tags, *tags.ASSETS)
FOR_VECTORS = (ingest.item_vectors, vectors.item_embeddings)


@dataclass(frozen=True)
class Graph:
    """Rows of `plays` follow `user_ids`, and columns of `weights` follow `tags`."""

    user_ids: "pd.Series[str] | pd.Series[int]"
    tags: pd.DataFrame
    plays: Matrix
    weights: Matrix
    space: Space


def tag_graph(events: pd.DataFrame, item_tags: pd.DataFrame, settings: Settings) -> Graph:
    found = _graph({"events": events, "item_tags": item_tags}, FOR_TAGS, settings)
    if not found.weights.nnz:
        warn("No played item has a tag. Do events and item_tags use the same item ids?")
    return found


def vector_graph(events: pd.DataFrame, item_vectors: pd.DataFrame, settings: Settings) -> Graph:
    found = _graph({"events": events, "item_vectors": item_vectors}, FOR_VECTORS, settings)
    if not found.space.has_vector.any():
        warn("No played item has a usable vector. Do both frames use the same item ids?")
    return found


def with_user_ids(users: pd.DataFrame, ids: "pd.Series[str] | pd.Series[int]") -> pd.DataFrame:
    named = pd.concat([ids, users.astype({"plays": np.int64})], axis=1)
    return named.sort_values("user_id", ignore_index=True)


def _graph(frames: dict[str, pd.DataFrame], assets: Sequence[Asset], settings: Settings) -> Graph:
    tables = {name: frame_columns.plain_table(f, name, settings) for name, f in frames.items()}
    with _temporary_project(tables, settings) as build:
        db = build.db
        writing.create(db, ITEMS, FIT_ITEMS, *(t for a in FOR_TAGS + FOR_VECTORS for t in a.tables))
        _run(build, ingest.interactions, ingest.items)
        build.append(FIT_ITEMS, files.query("embeddings/fit_items"))
        _run(build, *assets)
        _warn_of_dropped_rows(db)
        weights, space = catalogue.tag_weights(db), Space(catalogue.item_vectors(db))
        user_ids = build.events.user_ids.rename("user_id")
        user, item, counts = arrays(db, files.query("store/links"))
        plays = matrix(user, item, counts, (len(user_ids), weights.shape[0]))
        # Whole numbers come back as they were given, so that the result joins to the caller's data.
        if pa.types.is_integer(id_type := tables["events"]["user_id"].type):
            user_ids = user_ids.astype(id_type.to_pandas_dtype())
        return Graph(user_ids, tag_keys(build), plays, weights, space)


@contextmanager
def _temporary_project(tables: dict[str, pa.Table], settings: Settings) -> Iterator[Build]:
    """A project of these inputs, in a private folder that is removed afterwards."""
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
            days = {Span.of("day", day) for part in staging.parts(["events"]) for day in part.days}
            yield Build(db, project, staging, _quiet, settings, {}, spans=sorted(days))
        except EarspanError as error:
            message = str(error).replace(f"{folder}{os.sep}", "").replace(".parquet", "")
            raise EarspanError(message) from None


def _source(name: str) -> Source:
    return Source.model_validate({"format": "plain", "path": f"{name}.parquet", "input": name})


def _run(build: Build, *assets: Asset) -> None:
    for asset in assets:
        asset.write(build)
        for table in asset.tables:
            _check(build.db, table)


def _check(db: Connection, table: Table) -> None:
    for seen in profile(db, table, {}):
        high = np.inf if seen.high is None else seen.high
        if seen.value is None or not (seen.low or 0) <= seen.value <= high:
            found = seen.note or f"{table.name} has {seen.in_words()}."
            message = f"{found} The rule is that {seen.rule.name}."
            if is_blocking(seen.rule):
                raise EarspanError(message)
            warn(message)


def _warn_of_dropped_rows(db: Connection) -> None:
    if dropped := scalar(db, files.query("ingest/dropped_rows")):
        warn(f"Rows were left out: {dropped}.")


def _quiet(message: str) -> None:
    pass
