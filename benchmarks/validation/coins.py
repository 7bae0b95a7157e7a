"""Real listening with sessions labelled by a coin: `python -m benchmarks.validation.coins DATA`.

DATA holds lastfm-1k-2009, and HetRec to lend it tags. With one process behind both channels,
organic listening should be the broader for half of the users.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.embeddings.sets import make_project
from benchmarks.validation.trial import Probe, Simulated, World, run
from earspan.answers import channels
from tests.support import build, frame

COINS, PROGRAMMED = 20, 0.3
SHARES = tuple(
    Probe(
        measure,
        "SELECT share_organic_broader, share_low, share_high FROM channel_gap "
        f"WHERE measure = '{measure}'",
        0.5,
    )
    for measure in ("gs_score", "herfindahl")
)


def world(data: Path) -> World:
    with TemporaryDirectory() as scratch:
        folder = make_project("Last.fm 2009", data, Path(scratch), ())
        build(folder, up_to=["item_tags", "items"])
        events = frame(
            folder, "SELECT user_id, item_id, played_at FROM interactions ORDER BY 1, 3, 2"
        )
        files = {
            "items": frame(folder, "SELECT item_id, artist FROM items"),
            "item_tags": frame(
                folder, "SELECT item_id, tag_key AS tag, weight AS strength FROM item_tags"
            ),
        }
    pause = events.groupby("user_id")["played_at"].diff()
    session = (~(pause < pd.Timedelta(minutes=30))).cumsum().to_numpy() - 1

    def label(rng: np.random.Generator) -> Simulated:
        context = np.where(rng.random(session[-1] + 1) < PROGRAMMED, "radio", "library")
        return Simulated(files | {"events": events.assign(context=context[session])})

    return World("coins", label, channels, {"programmed_breadth": None}, SHARES)


def main(data: Path) -> None:
    labelled = world(data)
    trials = [run(labelled, coin) for coin in range(COINS)]
    rows = [row for trial in trials for row in trial.intervals]
    found = pd.DataFrame(rows, columns=["measure", "share", "low", "high", "truth"])
    found["covered"] = found["truth"].between(found["low"], found["high"])
    print(
        found.groupby("measure").agg({"share": ["count", "mean", "min", "max"], "covered": "sum"})
    )
    print(pd.Series([a.verdict for trial in trials for a in trial.answers]).value_counts())


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
