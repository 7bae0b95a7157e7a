"""What one would write without Earspan. `python -m benchmarks.speed.baselines INPUT RESULTS`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

ORDERS = ["richness", "shannon", "herfindahl", "berger_parker"]


def _by_row(weights: csr_array) -> csr_array:
    totals = weights.sum(axis=1)
    return diags_array(1 / np.where(totals > 0, totals, 1)) @ weights


def _hill_numbers(walks: csr_array) -> pd.DataFrame:
    reached = np.flatnonzero(np.diff(walks.indptr))
    p, starts = walks.data, walks.indptr[reached]
    columns = (
        np.diff(walks.indptr)[reached],
        np.exp(-np.add.reduceat(p * np.log(p), starts)),
        1 / np.add.reduceat(p * p, starts),
        1 / np.maximum.reduceat(p, starts),
    )
    return pd.DataFrame(dict(zip(ORDERS, columns, strict=True)), index=reached)


def sparse_walks(plays: csr_array, weights: csr_array) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Raw diversity of users and of tags, by sparse products. Every item has a tag."""
    weights = diags_array(np.sign(plays.sum(axis=0))) @ weights
    users = _hill_numbers(_by_row(plays) @ _by_row(weights))
    return users, _hill_numbers(_by_row(weights.T.tocsr()) @ _by_row(plays.T.tocsr()))


def script(folder: str, results: str) -> None:
    """From the CSV files to raw diversity, and nothing else."""
    events, edges = (pd.read_csv(Path(folder, f"{name}.csv")) for name in ("events", "item_tags"))
    user, user_ids = pd.factorize(events["user_id"])
    item, item_ids = pd.factorize(pd.concat([events["item_id"], edges["item_id"]]))
    tag, tag_names = pd.factorize(edges["tag"])
    played, tagged = np.split(item.astype(np.int32), [len(events)])
    plays = csr_array(
        (events["plays"].astype(float), (user.astype(np.int32), played)),
        (len(user_ids), len(item_ids)),
    )
    weights = csr_array(
        (edges["strength"].astype(float), (tagged, tag.astype(np.int32))),
        (len(item_ids), len(tag_names)),
    )
    del events
    users, tags = sparse_walks(plays, weights)
    users.assign(user_id=user_ids[users.index]).to_parquet(Path(results, "user.parquet"))
    tags.assign(tag=tag_names[tags.index]).to_parquet(Path(results, "tag.parquet"))


if __name__ == "__main__":
    script(*sys.argv[1:])
