"""Size-fair and similarity-sensitive diversity of each user."""

from collections.abc import Iterable

import pandas as pd

from earspan.assets.shards import Shards
from earspan.assets.streams import Shard
from earspan.measures import size_fair
from earspan.measures.arrays import Floats, run_starts
from earspan.measures.listeners import by_user
from earspan.measures.similarity import similarity_diversity
from earspan.measures.space import Space
from earspan.measures.walk import TagWalk
from earspan.sql.tables.adjusted import MEASURES, USER_ADJUSTED_DIVERSITY

# Fewer than for artists, since each draw takes a walk.
MOST_DRAWS = 20


def write(shards: Shards, parts: Iterable[pd.DataFrame]) -> None:
    names = [column.name for column in MEASURES]
    users = pd.concat(parts).reindex(index=shards.user_ids.index, columns=names)
    shards.build.replace(USER_ADJUSTED_DIVERSITY, shards.named(users))


def over_tags(tagged: Shard, walk: TagWalk, raw: Floats, size: int, draws: int) -> pd.DataFrame:
    """`raw` is each user's Herfindahl diversity."""
    heard, item = tagged.streams, tagged.item
    columns = size_fair.rarefied(heard, item, walk, size, min(MOST_DRAWS, draws))
    columns["herfindahl_size_fair"] = size_fair.herfindahl_size_fair(heard, item, walk, raw)
    return pd.DataFrame(columns, index=tagged.users)


def in_space(embedded: Shard, space: Space) -> pd.DataFrame:
    heard, item = embedded.streams, embedded.item
    if not len(item):
        return pd.DataFrame()
    users, plays = by_user(heard.user, item, heard.plays, len(space.unit))
    columns = similarity_diversity(plays, space.unit, heard.user_seed[run_starts(heard.user)[:-1]])
    columns["cosine_size_fair"] = size_fair.cosine_size_fair(heard, item, space.unit)
    return pd.DataFrame(columns, index=users)
