"""Frames that take long to work out, kept between runs while what they come from stands."""

from collections.abc import Callable

import pandas as pd

from earspan.files import replacing
from earspan.project import Project


class Cached:
    """`name` says what it is, and `key` identifies all that it depends on."""

    def __init__(self, project: Project, name: str, key: str) -> None:
        self._project, self._name = project, name
        self._file = project.derived / f"{name}.{key}.parquet"

    def exists(self) -> bool:
        return self._file.exists()

    def read(self) -> pd.DataFrame:
        with self._file.open("rb") as file:
            return pd.read_parquet(file)

    def write(self, rows: pd.DataFrame) -> None:
        self._project.derived.mkdir(exist_ok=True)
        for outdated in self._project.derived.glob(f"{self._name}.*"):
            outdated.unlink()
        with replacing(self._file, by_way_of=self._project.scratch) as new, new.open("wb") as file:
            rows.to_parquet(file)

    def or_else(self, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        if not self.exists():
            self.write(compute())
        return self.read()
