"""Cutting users by the attributes of comparisons.cut_by."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from earspan.assets.core.build import Build
from earspan.measures.arrays import Integers
from earspan.sql import files
from earspan.store.database import arrays, scalar

READS, SETTINGS = ("user_attributes", "user_listening_mix"), ("comparisons",)


def is_cut_by_mix(build: Build) -> bool:
    return bool(
        scalar(build.db, f"SELECT count(*) FROM ({_by_mix('true')}) WHERE segment <> 'unknown'")
    )


def mix_chosen_until(build: Build) -> Integers:
    """By user index, in the microseconds of a shard."""
    query = """SELECT coalesce(epoch_us(chosen_until), 0) FROM earspan_store.users
        LEFT JOIN user_listening_mix USING (user_id) ORDER BY user_index"""
    return np.asarray(*arrays(build.db, query))


def _by_mix(usable: str) -> str:
    return files.query("store/mix_segments", mixes=f"FROM user_listening_mix WHERE {usable}")


class Segments:
    def __init__(
        self, build: Build, *, by_users: bool = True, by_mix: bool = False, usable_mix: str = "true"
    ) -> None:
        """Cut by the mix only what leaves out the listening that set it."""
        cuts = [files.query("store/segments")] * by_users + [_by_mix(usable_mix)] * by_mix
        query = " UNION ALL ".join(
            f"SELECT attribute, segment, user_index FROM ({q})" for q in cuts
        )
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
