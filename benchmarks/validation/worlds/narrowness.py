"""Taste and saturation."""

from functools import partial

import numpy as np

from benchmarks.validation import listening as sim
from benchmarks.validation.trial import Probe, Simulated, World
from earspan.answers import narrowness

USERS, DAYS = 400, 120
CATALOGUE = sim.Catalogue()
FACTOR = "SELECT COLUMNS('^size_fair_factor') FROM narrowness WHERE cause = 'taste'"
POPULARITY = 1 / np.arange(1, sim.STYLES + 1) / (1 / np.arange(1, sim.STYLES + 1)).sum()


def _files(rng, heard, style) -> dict:
    return {
        "events": sim.events(heard, CATALOGUE.songs(rng, style)),
        "item_tags": CATALOGUE.tags(rng),
        "item_vectors": CATALOGUE.vectors(rng),
    }


def identical(rng: np.random.Generator, switch: float) -> Simulated:
    heard = sim.streams(rng, sim.session_counts(rng, USERS, 14, spread=1.1), 0, DAYS)
    return Simulated(
        _files(rng, heard, sim.styles(rng, heard, np.tile(POPULARITY, (USERS, 1)), switch))
    )


def fashions(rng: np.random.Generator) -> Simulated:
    """Everyone follows the month's fashion, and each user stays for six weeks."""
    joined = rng.integers(DAYS - 42, size=USERS)
    heard = sim.streams(rng, sim.session_counts(rng, USERS, 14, spread=1.1), joined, joined + 42)
    month = sim.moment(heard["day"].to_numpy()).astype("M8[M]").astype(np.int64) % 12
    style = sim.styles(rng, heard, sim.tastes(rng, 12, np.full(12, 0.3)), row=month)
    return Simulated(_files(rng, heard, style))


def on_repeat(rng: np.random.Generator) -> Simulated:
    """Identical users, with no times. A song that they take to is played again and again."""
    files = dict(identical(rng, switch=1).files)
    links = files["events"].drop(columns="played_at")
    return Simulated(files | {"events": links.assign(plays=rng.geometric(0.2, len(links)))})


def undated_runs(rng: np.random.Generator) -> Simulated:
    files = dict(identical(rng, switch=0.2).files)
    return Simulated(files | {"events": files["events"].drop(columns="played_at")})


def moods(rng: np.random.Generator) -> Simulated:
    """Identical users, each with a style of the week that comes from the shared taste."""
    heard, weeks = sim.streams(rng, sim.session_counts(rng, USERS, 25), 0, DAYS), DAYS // 7 + 1
    favoured = np.eye(sim.STYLES)[rng.choice(sim.STYLES, USERS * weeks, p=POPULARITY)]
    row = (heard["user"] * weeks + heard["day"] // 7).to_numpy()
    style = sim.styles(rng, heard, 0.7 * POPULARITY + 0.3 * favoured, row=row)
    return Simulated(_files(rng, heard, style))


def own_tastes(rng: np.random.Generator, knee: float | None = None) -> Simulated:
    """With a knee, breadth grows with a user's sessions up to that many."""
    sessions = sim.session_counts(rng, USERS, 20, spread=1.1) + 2
    heard = sim.streams(rng, sessions, 0, DAYS)
    evenness = None if knee is None else 3 * np.minimum(sessions / knee, 1) ** 3
    style = sim.styles(rng, heard, sim.tastes(rng, USERS, evenness))
    return Simulated(_files(rng, heard, style))


def _world(name, simulate, taste=None, saturation=None) -> World:
    planted = {"taste": taste, "saturation": saturation}
    return World(
        f"Taste: {name}",
        simulate,
        narrowness,
        planted,
        [Probe("factor", FACTOR, None if taste else 1)],
    )


WORLDS = (
    _world("identical users", partial(identical, switch=1)),
    _world("identical users, sessions keep a style", partial(identical, switch=0.2)),
    _world("identical users follow fashions", fashions),
    _world("identical users replay, undated", on_repeat),
    _world("identical users, undated runs", undated_runs),
    _world("identical users, moods of a week", moods),
    _world("own tastes, whatever the volume", own_tastes, "lower"),
    _world("breadth grows up to a volume", partial(own_tastes, knee=25), "lower", "lower"),
)
