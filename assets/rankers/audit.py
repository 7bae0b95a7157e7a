"""Auditing the lists of the recommendations file and, once they are built, Earspan's own."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from earspan.assets import attributes, tags
from earspan.assets.core.asset import asset
from earspan.assets.core.build import Build
from earspan.assets.ingest import from_files
from earspan.assets.rankers import indexes
from earspan.assets.rankers.training import ranked_lists
from earspan.measures.arrays import Columns, Floats, Matrix, matrix
from earspan.measures.breadth import BREADTH_SIGN, breadth_measures
from earspan.measures.rankers import audit
from earspan.measures.rankers.audit import Sequences
from earspan.measures.space import Space
from earspan.sql import files
from earspan.sql.attributes.tables import RANKER_ATTRIBUTE_EXPOSURE
from earspan.sql.rankers.audit_tables import RANKER_AUDIT, RECOMMENDATIONS, USER_RANKER_AUDIT
from earspan.store import catalogue
from earspan.store.database import arrays

# Exposure is counted in whole lists, in lists cut to equal size, and in as many own songs.
_COUNTED = ("", "equal_", "own_")


class _Auditor:
    """Measures lists a shard of users at a time, and counts how often each item is in them."""

    def __init__(self, build: Build) -> None:
        self._build = build
        indexes.index(build, "FROM interactions", "entries")
        weights = catalogue.tag_weights(build.db, indexes.ITEMS, catalogue.STORED_VOCABULARY)
        space = Space(catalogue.item_vectors(build.db, indexes.ITEMS))
        self._size, self._measures = weights.shape[0], breadth_measures(weights, space)
        items = arrays(build.db, files.query("rankers/audit/items"))
        self._listeners, self._in_tail, self._artist = items
        self._known = np.any([self._listeners > 0, *(m.scorable for m in self._measures)], axis=0)
        self._shown: defaultdict[int, Floats] = defaultdict(lambda: np.zeros((3, self._size)))
        build.temporary("listed_users", files.query("rankers/audit/users"))
        build.temporary("own_links", files.query("rankers/audit/links"))
        build.db.execute(
            "CREATE TEMP TABLE listed AS SELECT shard, ranker_index, listed_user, rank, item_index "
            "FROM entries JOIN listed_users USING (user_id) JOIN item_index USING (item_id) "
            "ORDER BY shard"
        )

    def lists(self, shard: int) -> Iterator[pd.DataFrame]:
        build = self._build
        users = build.db.execute(
            "FROM listed_users WHERE shard = ? ORDER BY listed_user", [shard]
        ).fetchdf()
        first, shape = users["listed_user"].iloc[0], (len(users), self._size)
        _, user, item, counts, uniform = arrays(build.db, "FROM own_links WHERE shard = ?", shard)
        plays = matrix(user - first, item, counts, shape)
        own = Sequences.shuffled(user - first, item, counts, uniform, shape)
        _, ranker, user, _, item = arrays(
            build.db, "FROM listed WHERE shard = ? ORDER BY listed_user, rank", shard
        )
        for index in np.unique(ranker).tolist():
            listed = Sequences(user[ranker == index] - first, item[ranker == index], shape)
            found = users.assign(ranker_index=index, **self._measure(index, listed, own, plays))
            yield found[listed.lengths() > 0]

    def _measure(self, ranker: int, listed: Sequences, own: Sequences, plays: Matrix) -> Columns:
        whole = listed.first(listed.lengths())
        found: Columns = {
            "items": whole.sum(axis=1),
            "unknown_items": whole @ ~self._known,
            "familiar_items": whole.multiply(plays.sign()).sum(axis=1),
            "known_user": np.sign(plays.sum(axis=1)),
        }
        share = self._build.settings.rankers.played_share
        for measure in self._measures:
            found |= audit.breadth(listed, own, plays, measure, share)
        # An id that matches nothing says nothing of how popular its song is.
        samples = audit.at_equal_size(listed.among(self._known), own)
        self._shown[ranker] += [songs.sum(axis=0) for songs in (whole, *samples)]
        for side, songs in zip(("", "own_"), samples, strict=True):
            columns = audit.popularity(songs, plays, self._listeners, self._in_tail)
            found |= {side + name: values for name, values in columns.items()}
        return found

    def summary(self, ranker: int, users: pd.DataFrame) -> dict[str, float]:
        row = {
            "users": len(users),
            "unknown_users": (~users["known_user"]).sum(),
            "items": users["items"].sum(),
            "unknown_items": users["unknown_items"].sum(),
            "familiar_share": users["familiar_items"].sum() / users["items"].sum(),
        } | audit.popularity_summary(users)
        for measure in BREADTH_SIGN:
            row |= audit.breadth_summary(users, measure)
        for side, shown in zip(_COUNTED, self._shown[ranker], strict=True):
            found = audit.exposure(shown, self._listeners > 0, self._artist)
            row |= {side + name: value for name, value in found.items()}
        return row

    def times_shown(self, rankers: pd.DataFrame) -> pd.DataFrame:
        counts = (
            pd.DataFrame({"plays": shown}).assign(ranker_index=ranker, side=side).query("plays > 0")
            for ranker, sides in self._shown.items()
            for side, shown in zip(_COUNTED, sides, strict=True)
        )
        return pd.concat(counts).reset_index(names="item_index").merge(rankers)


recommendations = from_files(RECOMMENDATIONS, "rankers/recommendations", "recommendations")


@asset(
    *(RANKER_AUDIT, USER_RANKER_AUDIT, RANKER_ATTRIBUTE_EXPOSURE),
    reads=(
        "interactions",
        *tags.SOURCES,
        "tag_vocabulary",
        "item_embeddings",
        "items",
        "item_attributes",
        "recommendations",
    ),
    settings=("seed", "tags.weighting", "rankers", "diversity.head_share"),
    may_read=ranked_lists,
)
def ranker_audit(build: Build) -> None:
    db = build.db
    build.temporary("entries", files.query("rankers/audit/entries"))
    rankers = db.sql("SELECT DISTINCT ranker_index, origin, ranker FROM entries ORDER BY ALL").df()
    if rankers.empty:
        return
    auditor = _Auditor(build)
    (shards,) = arrays(db, "SELECT DISTINCT shard FROM listed_users ORDER BY shard")
    for done, shard in enumerate(shards.tolist(), 1):
        build.progress(f"auditing lists: shard {done} of {len(shards)}")
        build.append(USER_RANKER_AUDIT, pd.concat(auditor.lists(shard)).merge(rankers))
    of_ranker = "FROM user_ranker_audit WHERE origin = ? AND ranker = ? ORDER BY user_id"
    rows = [
        {"origin": origin, "ranker": name}
        | auditor.summary(index, db.execute(of_ranker, [origin, name]).fetchdf())
        for index, origin, name in rankers.itertuples(index=False)
    ]
    build.append(RANKER_AUDIT, pd.DataFrame(rows))
    if attributes.has_attributes(build):
        db.register("times_shown", auditor.times_shown(rankers))
        shares = attributes.shares_of(
            "SELECT {'origin': origin, 'ranker': ranker, 'side': side} AS slice, item_id, "
            "times_shown.plays FROM times_shown JOIN item_index USING (item_index)"
        )
        build.append(RANKER_ATTRIBUTE_EXPOSURE, files.query("attributes/of_rankers", shares=shares))
        db.unregister("times_shown")
