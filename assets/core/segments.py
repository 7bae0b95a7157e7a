"""Cutting users by the attributes of comparisons.cut_by."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from earspan.assets.core.build import Build
from earspan.measures.arrays import Integers
from earspan.sql import files

READS, SETTINGS = ("user_attributes",), ("comparisons",)


class Segments:
    def __init__(self, build: Build) -> None:
        query = f"SELECT attribute, segment FROM ({files.query('store/segments')})"
        members = build.db.execute(f"{query} ORDER BY attribute, user_index").fetchdf()
        self._cuts = {
            str(attribute): pd.factorize(users["segment"], sort=True)
            for attribute, users in members.groupby("attribute")
        }
        self._min_users = build.settings.comparisons.min_group_size

    def split(self, users: Integers) -> Iterator[tuple[dict[str, str], Integers]]:
        """Each segment that is not too small: its labels, and its places among these users."""
        for attribute, (segment_of, names) in self._cuts.items():
            segment = segment_of[users]
            for large in np.flatnonzero(np.bincount(segment) >= self._min_users).tolist():
                labels = {"attribute": attribute, "segment": names[large]}
                yield labels, np.flatnonzero(segment == large)
