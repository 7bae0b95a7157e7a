"""Results of shards that wait on disk, so that memory holds only those that are being summed up."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from earspan.store.listening import Listening
from earspan.store.shards import Shard

Key = TypeVar("Key")


class Parked(NamedTuple):
    file: str
    offset: int

    def value(self) -> Any:
        with Path(self.file).open("rb") as stream:
            stream.seek(self.offset)
            return pickle.load(stream)


def _park(
    work: Callable[[Shard], Mapping[Key, object]], folder: Path, shard: Shard
) -> dict[Key, Parked]:
    places = {}
    with (folder / uuid4().hex).open("wb") as stream:
        for key, value in work(shard).items():
            places[key] = Parked(stream.name, stream.tell())
            pickle.dump(value, stream, protocol=5)
    return places


@contextmanager
def parked(
    listening: Listening, work: Callable[[Shard], Mapping[Key, object]], activity: str
) -> Iterator[dict[Key, list[Parked]]]:
    """For each key, the results of the shards that have one, in the order of the users."""
    with listening.workers.folder() as folder:
        found = defaultdict(list)
        for shard in listening.map(partial(_park, work, folder), activity):
            for key, place in shard.items():
                found[key].append(place)
        yield dict(found)
