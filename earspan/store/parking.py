"""Results of shards that wait on disk, so that memory holds only those that are being summed up."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

Key = TypeVar("Key")


class Parked(NamedTuple):
    file: str
    offset: int

    def value(self) -> Any:
        with Path(self.file).open("rb") as stream:
            stream.seek(self.offset)
            return pickle.load(stream)


def park(values: Mapping[Key, object], folder: Path) -> dict[Key, Parked]:
    places = {}
    with (folder / uuid4().hex).open("wb") as stream:
        for key, value in values.items():
            places[key] = Parked(stream.name, stream.tell())
            pickle.dump(value, stream, protocol=5)
    return places


def by_key(shards: Iterable[Mapping[Key, Parked]]) -> dict[Key, list[Parked]]:
    found = defaultdict(list)
    for shard in shards:
        for key, place in shard.items():
            found[key].append(place)
    return dict(found)
