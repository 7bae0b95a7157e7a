"""The short pandas or SQL that one would write in place of each function and macro.

Each gives less: one raw score, with no cleaning, calibration, intervals or checks.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from earspan.settings import Settings


def _links(events: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    return (
        events[events["ms_played"] >= 30_000].groupby([*by, "item_id"]).size().reset_index(name="n")
    )


def herfindahl(events: pd.DataFrame, item_tags: pd.DataFrame, *by: str) -> pd.Series:
    keys = ["user_id", *by]
    chance = item_tags["strength"] / item_tags.groupby("item_id")["strength"].transform("sum")
    steps = _links(events, keys).merge(item_tags.assign(chance=chance), on="item_id")
    mass = steps.assign(n=steps["n"] * steps["chance"]).groupby([*keys, "tag"])["n"].sum()
    return mass.groupby(keys).sum() ** 2 / (mass**2).groupby(keys).sum()


def gs_score(events: pd.DataFrame, item_vectors: pd.DataFrame) -> np.ndarray:
    links, vectors = _links(events, ["user_id"]), item_vectors.set_index("item_id")
    links = links[links["item_id"].isin(vectors.index)]
    places = pd.factorize(links["user_id"])[0], vectors.index.get_indexer(links["item_id"])
    plays = csr_array((links["n"], places), (places[0].max() + 1, len(vectors)))
    return np.linalg.norm(plays @ vectors.to_numpy(), axis=1) / plays.sum(axis=1)


def channel_share(events: pd.DataFrame, item_tags: pd.DataFrame) -> float:
    organic = events["context"].isin(Settings().channels.organic)
    both = herfindahl(events.assign(organic=organic), item_tags, "organic").unstack().dropna()
    return float((both[True] > both[False]).mean())


def year_to_year(events: pd.DataFrame, item_tags: pd.DataFrame) -> pd.DataFrame:
    years = events.assign(year=events["played_at"].dt.year)
    return herfindahl(years, item_tags, "year").unstack().corr("spearman")


def word2vec(playlists: pd.DataFrame, epochs: int) -> object:
    from gensim.models import Word2Vec

    lists = playlists.groupby("playlist_id")["item_id"].agg(list).tolist()
    return Word2Vec(lists, vector_size=40, window=3, sg=1, epochs=epochs, workers=1)


_QUARTER = "FROM interactions WHERE played_on BETWEEN '2024-01-01' AND '2024-03-31'"
_WALK = """SELECT {side}, sum(p) ** 2 / sum(p * p) FROM (
    SELECT user_id, tag_key, sum(plays * weight) AS p
    FROM (SELECT user_id, item_id, sum(plays) AS plays FROM ({rows}) GROUP BY ALL)
    JOIN item_tags USING (item_id) GROUP BY ALL) GROUP BY 1"""
_CENTRES = """SELECT user_id, sqrt(sum(x * x)) FROM (
    SELECT user_id, axis, sum(plays * x) / sum(plays) AS x
    FROM (SELECT user_id, item_id, sum(plays) AS plays FROM ({rows}) GROUP BY ALL)
    JOIN (SELECT item_id, unnest(vector) AS x, unnest(range(40)) AS axis FROM item_embeddings)
    USING (item_id) GROUP BY ALL) GROUP BY 1"""
SQL = {
    f"{name}{call}": query.format(side=side, rows=rows)
    for call, rows in (
        ("_between('2024-01-01', '2024-03-31')", _QUARTER),
        ("_of('interactions')", "FROM interactions"),
    )
    for name, query, side in (
        ("user_diversity", _WALK, "user_id"),
        ("tag_diversity", _WALK, "tag_key"),
        ("gs_score", _CENTRES, ""),
    )
} | {
    "nearest_items('song00000')": """SELECT item_id FROM item_embeddings
        ORDER BY list_cosine_similarity(
            vector, (SELECT vector FROM item_embeddings WHERE item_id = 'song00000')) DESC
        LIMIT 10""",
    "explain_user('user00003')": """SELECT tag_key, sum(plays * weight) FROM interactions
        JOIN item_tags USING (item_id) WHERE user_id = 'user00003' GROUP BY 1 ORDER BY 2 DESC""",
}
