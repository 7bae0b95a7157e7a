"""Experiments on separate users, several to a log. Arm b is the treatment."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.validation import listening as sim
from benchmarks.validation.trial import Probe, Simulated, World
from earspan.answers import experiments

START, END, NEW_SONGS = 20, 34, 30
CATALOGUE = sim.Catalogue()
OLD_SONGS = CATALOGUE.songs_per_style - NEW_SONGS


@dataclass(frozen=True)
class Design:
    users: int = 600
    sessions: float = 8
    spread: float = 0.7
    treated: float = 0.5
    entry_days: int = 1
    more_sessions: float = 0
    only_specialists: bool = False
    # Shares of the treatment's streams that go to the user's top style, and to new songs.
    narrowing: float = 0
    discovery: float = 0
    # The share of the treatment's users who never listened that the file lacks.
    lost: float = 0
    given_vectors: bool = True
    # The treatment plays songs of the same styles that have more tags.
    hits: bool = False
    # Moods last a week, and the treatment does all its listening in the first.
    bursts: bool = False
    # Half of the sessions are organic. The share of the treatment's effect that reaches them.
    spillover: float | None = None
    # Those streams go to one style for all, in place of each user's own.
    herding: bool = False


def experiment(rng: np.random.Generator, design: Design) -> Simulated:
    users = design.users
    treated, taste = rng.random(users) < design.treated, sim.tastes(rng, users)
    rate = (design.sessions * np.exp(design.spread * rng.normal(size=users))).clip(max=100) / END
    before = sim.streams(rng, rng.poisson(rate * START), 0, START)
    responds = ((taste**2).sum(axis=1) > 0.25) | (not design.only_specialists)
    more = 1 + design.more_sessions * treated * responds
    during = sim.streams(
        rng,
        rng.poisson(rate * more * (END - START)),
        START,
        START + 7 if design.bursts else END,
    )
    later = (during["day"] - START) * (design.bursts & ~treated[during["user"]])
    during = during.assign(
        day=during["day"] + later, second=during["second"] + later * sim.SECONDS_PER_DAY
    )
    heard = pd.concat([before, during.assign(session=during["session"] + 10**7)], ignore_index=True)
    user = heard["user"].to_numpy()
    moved = treated[user] & (heard["day"].to_numpy() >= START)
    mood = np.eye(sim.STYLES)[sim.draw(rng, taste.repeat(6, axis=0))] * design.bursts
    moody = (taste.repeat(6, axis=0) + mood) / (1 + design.bursts)
    usual = sim.styles(
        rng, heard, moody, row=6 * user + (heard["day"].to_numpy() - START + 21) // 7
    )
    luck = np.where(moved, rng.random(len(user)), 1)
    columns = {}
    if design.spillover is not None:
        organic = heard["session"].to_numpy() % 2 == 0
        luck[organic & (rng.random(len(user)) >= design.spillover)] = 1
        columns["context"] = np.where(organic, "search", "radio")
    top_style = taste.argmax(axis=1)[user] * (not design.herding)
    style = np.where(luck < design.narrowing, top_style, usual)
    new = CATALOGUE.songs(rng, rng.integers(sim.STYLES, size=len(user)), NEW_SONGS, 0) + OLD_SONGS
    song = np.where(luck < design.discovery, new, CATALOGUE.songs(rng, style, OLD_SONGS))
    tags_per_song, half = np.full(len(CATALOGUE.styles), 4), CATALOGUE.songs_per_style // 2
    if design.hits:
        song = (2 * (song // (2 * half)) + ~moved) * half + rng.integers(half, size=len(song))
        tags_per_song = np.tile([8, 2], sim.STYLES).repeat(half)
    assignments = pd.DataFrame(
        {
            "experiment": "trial",
            "user_id": np.arange(users),
            "arm": np.where(treated, "b", "a"),
            "started_at": sim.moment(START + rng.integers(design.entry_days, size=users)),
            "ended_at": sim.moment(np.full(users, END)),
        }
    )
    lost = treated & ~np.isin(np.arange(users), during["user"]) & (rng.random(users) < design.lost)
    skipped = rng.random(len(user)) < rng.beta(2, 8, users)[user]
    # One style's tags then set the true lift, so they must not differ between seeds.
    tagging = np.random.default_rng(0) if design.herding else rng
    files = {
        "events": sim.events(heard, song, skipped=skipped, **columns),
        "item_tags": CATALOGUE.tags(tagging, tags_per_song),
        "assignments": assignments[~lost],
    }
    if design.given_vectors:
        files["item_vectors"] = CATALOGUE.vectors(rng)
    allocation = f"experiments.allocation.trial={{a={1 - design.treated}, b={design.treated}}}"
    return Simulated(files, settings=[allocation])


def _lifts(condition: str) -> str:
    return f"SELECT lift, lift_low, lift_high FROM experiment_effects WHERE {condition}"


def _world(
    name: str, streams: str | None = None, breadth: str | None = None, **dials: float
) -> World:
    design = Design(**dials)
    simulate: Callable[[np.random.Generator], Simulated] = partial(experiment, design=design)
    adjusted = _lifts("segment = 'all' AND metric = 'streams'").replace("lift", "adjusted_lift")
    # Sessions that fall on one time merge, which takes a little from a planted lift.
    of_streams = None if design.more_sessions or design.bursts else 0
    of_breadth = "segment = 'all' AND metric " + (
        "= 'tag_diversity'" if breadth else "LIKE '%diversity'"
    )
    gaps = "SELECT gap, gap_low, gap_high FROM experiment_segment_gaps WHERE metric = 'streams'"
    probes = [
        Probe("streams", _lifts("segment = 'all' AND metric = 'streams'"), of_streams),
        Probe("adjusted", adjusted, of_streams),
    ]
    # There, the users with a breadth differ between the arms, and so do the segments' lifts.
    if not design.only_specialists:
        probes += [
            Probe("breadth", _lifts(of_breadth), None if breadth else 0),
            Probe("segment gap", gaps, 0),
        ]
    planted = {"experiment_streams": streams, "experiment_breadth": breadth}
    return World(f"Experiment: {name}", simulate, experiments, planted, probes)


def _beyond(
    name: str, organic: str | None = None, together: str | None = None, **dials: float
) -> World:
    """Of what an experiment does to organic listening, and to an arm as a whole."""
    design = Design(**{"sessions": 16, "spillover": 0, **dials})
    lifts = "SELECT COLUMNS('^lift') FROM experiment_"
    by_channel = f"{lifts}channel_effects WHERE channel = 'organic' AND segment = 'all' AND metric"
    planted = {"experiment_organic_breadth": organic, "experiment_organic_streams": None}
    probes = [Probe("organic breadth", f"{by_channel} = 'tag_diversity'", None if organic else 0)]
    if design.more_sessions:
        planted["experiment_organic_streams"] = "higher"
    else:
        probes.append(Probe("organic streams", f"{by_channel} = 'streams'", 0))
    planted["experiment_collective"] = together
    levels = "level = 'tag'" if together else "true"
    probes.append(Probe("collective", f"{lifts}collective WHERE {levels}", None if together else 0))
    simulate = partial(experiment, design=design)
    return World(f"Beyond the person: {name}", simulate, experiments, planted, probes)


WORLDS = (
    _beyond("no difference, a fifth treated", users=1000, treated=0.2),
    _beyond("twice the sessions", more_sessions=1),
    _beyond("the radio narrows each to their own style", narrowing=0.6),
    _beyond(
        "the radio herds all, and it spills over",
        "lower",
        "lower",
        narrowing=0.6,
        herding=True,
        spillover=1,
    ),
    _world("no difference, staggered entry", entry_days=12),
    _world("no difference, heavy tails", users=1200, sessions=1.7, spread=2),
    _world(
        "no difference, heavy tails, a tenth treated",
        users=2000,
        sessions=1.7,
        spread=1.5,
        treated=0.1,
    ),
    _world("one arm lost its non-listeners", users=1200, sessions=3, spread=1, lost=1),
    _world("one arm lost its few non-listeners", users=1200, sessions=6, spread=0.7, lost=1),
    _world("the treatment plays hits with more tags", sessions=16, hits=True),
    _world("moods of a week, the treatment in a burst", sessions=16, bursts=True),
    _world("twice the sessions, the same taste", "higher", more_sessions=1),
    _world(
        "only specialists listen more",
        "higher",
        users=1500,
        sessions=4,
        more_sessions=1.5,
        only_specialists=True,
    ),
    _world("30% more sessions", "higher", users=1000, more_sessions=0.3),
    _world("30% of streams go to the top style", breadth="lower", users=1000, narrowing=0.3),
    _world("new releases, trained vectors", breadth="higher", discovery=0.4, given_vectors=False),
)
