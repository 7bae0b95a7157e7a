"""Rows that a source has delivered more than once."""

import numpy as np
import pyarrow.compute as pc

from earspan.sources.reader import Batches, grouped, with_column
from earspan.store.database import arrays, new_session


def without_repeats(batches: Batches, identity: str, known: str, reason: str) -> Batches:
    """Gives this problem to each row with the `identity` of an earlier one, where it is `known`.

    Both are SQL over the cells. It takes eight bytes a row.
    """
    # Sorted runs of hashes, each under half as long as the one before.
    seen: list[np.ndarray] = []
    with new_session() as db:
        for batch in grouped(batches):
            db.register("cells", batch)
            query = f"SELECT hash({identity}), (problem IS NULL AND {known}) IS TRUE FROM cells"
            hashes, is_repeat = map(np.array, arrays(db, query))
            new, first = np.unique(hashes[is_repeat], return_index=True)
            for run in seen:
                is_new = run.take(np.searchsorted(run, new), mode="clip") != new
                new, first = new[is_new], first[is_new]
            is_repeat[np.flatnonzero(is_repeat)[first]] = False
            while seen and len(seen[-1]) < 2 * len(new):
                new = np.sort(np.concatenate([seen.pop(), new]), kind="stable")
            seen += [new] if len(new) else []
            yield with_column(batch, "problem", pc.if_else(is_repeat, reason, batch["problem"]))
