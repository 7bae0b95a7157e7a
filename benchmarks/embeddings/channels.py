"""Whether the space favours a channel: `python -m benchmarks.embeddings.channels [SEEDS]`.

The listening is simulated, with a long tail and few users. Both channels have the same styles.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.validation import listening as sim
from benchmarks.validation.trial import Probe, Simulated, World, run
from earspan.answers import channels

USERS, SEEDS = 300, 10
CATALOGUE = sim.Catalogue(songs_per_style=1000)
PROBES = (
    Probe("gap", "SELECT gap, gap_low, gap_high FROM channel_gap"),
    Probe("share", "SELECT share_organic_broader, share_low, share_high FROM channel_gap"),
    Probe("separation", "SELECT channel_separation, NULL, NULL FROM embedding_space"),
)


def simulate(
    rng: np.random.Generator,
    radio_share: float = 0.3,
    switches: tuple[float, float] = (0.3, 0.3),
    own_songs: float = 0,
) -> Simulated:
    """`switches` are the chances of a new style at each stream: organic first, then radio."""
    heard = sim.streams(rng, sim.session_counts(rng, USERS, 36), 0, 84)
    user, session = heard["user"].to_numpy(), heard["session"].to_numpy()
    radio = rng.random(session.max() + 1)[session] < radio_share
    style = sim.styles(rng, heard, sim.tastes(rng, USERS), np.take(switches, radio))
    favourites = CATALOGUE.songs(rng, np.tile(np.arange(sim.STYLES), 5 * USERS))
    replayed = favourites.reshape(USERS, 5, -1)[user, rng.integers(5, size=len(user)), style]
    song = np.where(rng.random(len(user)) < 0.4, replayed, CATALOGUE.songs(rng, style))
    if own_songs:
        # Each song has two twins, one for each channel alone.
        song = 3 * song + (rng.random(len(user)) < own_songs) * (1 + radio)
    return Simulated(
        {"events": sim.events(heard, song, context=np.where(radio, "radio", "search"))}
    )


WORLDS = {
    "A coin labels the sessions": simulate,
    "Radio has a tenth of them": partial(simulate, radio_share=0.1),
    "Radio keeps a style, organic shuffles": partial(simulate, switches=(1, 0.1)),
    "The reverse": partial(simulate, switches=(0.1, 1)),
    "Each plays its own songs for 30%": partial(simulate, own_songs=0.3),
    "Each plays only its own songs": partial(simulate, own_songs=1),
}


def main(seeds: int) -> None:
    print("| World | Gap | Organic broader | Gaps claimed | Withheld | Separation |")
    print("|" + " --- |" * 6)
    for name, simulation in WORLDS.items():
        world = World(name, simulation, channels, {}, PROBES)
        rows = [row[:4] for seed in range(seeds) for row in run(world, seed).intervals]
        found = pd.DataFrame(rows, columns=["probe", "value", "low", "high"]).set_index("probe")
        found = found.astype(float)
        mean, gaps = found["value"].groupby("probe").mean(), found.loc[["gap"]]
        shown = f"{mean['gap']:+.3f} | {mean['share']:.0%}" if gaps["value"].count() else "- | -"
        print(
            f"| {name} | {shown} "
            f"| {(gaps['low'] * gaps['high'] > 0).sum()} | {seeds - gaps['value'].count()} "
            f"| {mean['separation']:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else SEEDS)
