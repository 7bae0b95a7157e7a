"""Organic against programmed listening. Unless a gap is planted, one taste lies behind both."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.validation import listening as sim
from benchmarks.validation.trial import Probe, Simulated, World
from earspan.answers import channels

USERS, DAYS = 400, 84
CATALOGUE = sim.Catalogue()
SHARE = "SELECT share_organic_broader, share_low, share_high FROM channel_gap"
RATIO = "SELECT breadth_ratio, breadth_ratio_low, breadth_ratio_high FROM"
NO_GAP = (Probe("share", SHARE, 0.5), Probe("ratio", f"{RATIO} channel_gap", 1))
BY_TAGS = (Probe("ratio by tags", f"{RATIO} channel_gap WHERE measure = 'herfindahl'"),)
OTHER_SLICES = (
    Probe("other slices", f"{RATIO} channel_contrasts WHERE level <> 'channel'", 1),
    Probe(
        "collective",
        "SELECT gamma_ratio, gamma_ratio_low, gamma_ratio_high FROM collective_diversity "
        "WHERE hill_order = 2 AND matched_users > 0 AND grain <> 'year'",
        1,
    ),
)


def _heard(rng: np.random.Generator, sessions: float = 24, days: int = DAYS) -> pd.DataFrame:
    heard = sim.streams(rng, sim.session_counts(rng, USERS, sessions), 0, days)
    return heard.assign(luck=rng.random(heard["session"].max() + 1)[heard["session"]])


def _files(
    rng: np.random.Generator,
    heard: pd.DataFrame,
    song: np.ndarray,
    programmed: np.ndarray,
    **columns: object,
) -> dict[str, pd.DataFrame]:
    rare = (heard["session"] % 3 == 0).to_numpy(np.int64)
    context = np.array([["library", "search"], ["radio", "charts"]])[1 * programmed, rare]
    return {
        "events": sim.events(heard, song, context=context, **columns),
        "item_tags": CATALOGUE.tags(rng),
        "item_vectors": CATALOGUE.vectors(rng),
    }


def orders(
    rng: np.random.Generator,
    organic_switch: float = 0.2,
    programmed_switch: float = 0.2,
    sessions: float = 24,
    days: int = DAYS,
) -> Simulated:
    """The channels differ at most in how long a session keeps a style."""
    heard = _heard(rng, sessions, days)
    programmed = heard["luck"].to_numpy() < 0.3
    switch = np.where(programmed, programmed_switch, organic_switch)
    song = CATALOGUE.songs(rng, sim.styles(rng, heard, sim.tastes(rng, USERS), switch))
    return Simulated(_files(rng, heard, song, programmed))


def _changed(change: Callable[..., None], **dials: float) -> Callable[..., Simulated]:
    def simulate(rng: np.random.Generator) -> Simulated:
        files = dict(orders(rng, **dials).files)
        change(rng, files, files["events"]["context"].isin(["radio", "charts"]).to_numpy())
        return Simulated(files)

    return simulate


def _skip_half(rng: np.random.Generator, files: dict, programmed: np.ndarray) -> None:
    skipped = programmed & (rng.random(len(programmed)) < 0.5)
    files["events"]["ms_played"] = np.where(skipped, 4_000, 200_000)


def _lose_half(rng: np.random.Generator, files: dict, programmed: np.ndarray) -> None:
    files["events"]["item_id"] += 10**6 * (programmed & (rng.random(len(programmed)) < 0.5))


def _play_hits(rng: np.random.Generator, files: dict, programmed: np.ndarray) -> None:
    """Programming has the first half of each style's songs, with four times the tags."""
    half, song = CATALOGUE.songs_per_style // 2, files["events"]["item_id"]
    files["events"]["item_id"] = (2 * (song // (2 * half)) + ~programmed) * half + rng.integers(
        half, size=len(song)
    )
    files["item_tags"] = CATALOGUE.tags(rng, np.tile([8, 2], sim.STYLES).repeat(half))


def _cross_midnight(rng: np.random.Generator, files: dict, programmed: np.ndarray) -> None:
    """Each session moves to the night after its day, so most days hold the ends of two."""
    time = files["events"]["played_at"].to_numpy("M8[s]").astype(np.int64)
    late = sim.SECONDS_PER_DAY - 600 + time % (sim.SECONDS_PER_DAY // sim.SESSIONS_PER_DAY)
    moved = time // sim.SECONDS_PER_DAY * sim.SECONDS_PER_DAY + late
    files["events"]["played_at"] = moved.astype("M8[s]")


def _count_plays(rng: np.random.Generator, files: dict, programmed: np.ndarray) -> None:
    counts = files["events"].value_counts(["user_id", "item_id", "context"])
    files["events"] = counts.reset_index(name="plays")


def _lose_first_times(rng: np.random.Generator, files: dict, programmed: np.ndarray) -> None:
    played_at = files["events"]["played_at"]
    files["events"]["played_at"] = played_at.where(played_at > sim.moment(DAYS // 8))


def changing_taste(
    rng: np.random.Generator,
    lasts: int,
    burst: int,
    aligned: bool = True,
    narrowing: float = 0,
    sway: float = 0.5,
) -> Simulated:
    """A mood that lasts some days draws on the taste. Programming comes in bursts of days."""
    heard = _heard(rng, sessions=50)
    user, day = heard["user"].to_numpy(), heard["day"].to_numpy()
    taste = sim.tastes(rng, USERS)
    moods = DAYS // lasts + 2
    favoured = np.eye(sim.STYLES)[sim.draw(rng, taste.repeat(moods, axis=0))]
    row = user * moods + (day + (0 if aligned else rng.integers(lasts, size=USERS)[user])) // lasts
    style = sim.styles(
        rng, heard, (1 - sway) * taste.repeat(moods, axis=0) + sway * favoured, row=row
    )
    programmed = (rng.random((USERS, DAYS)) < 0.3)[user, day // burst]
    narrowed = programmed & (rng.random(len(user)) < narrowing)
    style = np.where(narrowed, taste.argmax(axis=1)[user], style)
    return Simulated(_files(rng, heard, CATALOGUE.songs(rng, style), programmed))


def late_radio(rng: np.random.Generator) -> Simulated:
    heard = _heard(rng, sessions=50, days=365)
    user, day = heard["user"].to_numpy(), heard["day"].to_numpy()
    row = 5 * user + (day + rng.integers(91, size=USERS)[user]) // 92
    style = sim.styles(rng, heard, sim.tastes(rng, 5 * USERS), row=row)
    programmed = (day > rng.integers(240, 320, USERS)[user]) & (heard["luck"].to_numpy() < 0.5)
    return Simulated(_files(rng, heard, CATALOGUE.songs(rng, style), programmed))


def trained(
    rng: np.random.Generator, discovery: float = 0, runs: bool = False, apart: bool = False
) -> Simulated:
    """No vectors are given. Users replay favourites, and programming may add songs of its own.

    With `runs`, only programming keeps a style. With `apart`, it plays other songs of the styles.
    """
    heard = _heard(rng, sessions=16)
    user, programmed = heard["user"].to_numpy(), heard["luck"].to_numpy() < 0.3
    switch = np.where(programmed, 0.1, 1) if runs else 0.3
    style = sim.styles(rng, heard, sim.tastes(rng, USERS), switch)
    favourites = CATALOGUE.songs(rng, np.tile(np.arange(sim.STYLES), (4 * USERS)), among=70)
    replayed = favourites.reshape(USERS, 4, -1)[user, rng.integers(4, size=len(user)), style]
    song = np.where(rng.random(len(user)) < 0.4, replayed, CATALOGUE.songs(rng, style, among=70))
    new = CATALOGUE.songs(rng, rng.integers(sim.STYLES, size=len(user)), among=30, skew=0) + 70
    song = np.where(programmed & (rng.random(len(user)) < discovery), new, song)
    files = _files(rng, heard, song, programmed)
    del files["item_vectors"]
    if apart:
        tags = files["item_tags"]
        files["events"]["item_id"] += 10**6 * programmed
        files["item_tags"] = pd.concat([tags, tags.assign(item_id=tags["item_id"] + 10**6)])
    return Simulated(files)


def narrower(rng: np.random.Generator, narrowing: float) -> Simulated:
    """This share of programmed streams goes to the user's top style."""
    heard, taste = _heard(rng), sim.tastes(rng, USERS)
    programmed = heard["luck"].to_numpy() < 0.3
    top = (1 - narrowing) * taste + narrowing * np.eye(sim.STYLES)[taste.argmax(axis=1)]
    row = heard["user"].to_numpy() + USERS * programmed
    song = CATALOGUE.songs(rng, sim.styles(rng, heard, np.vstack([taste, top]), row=row))
    files = _files(rng, heard, song, programmed)
    # Styles share no tag, and each has the same chance of meeting within it, but for the luck of
    # which tags its songs have.
    return Simulated(files, {"ratio by tags": (taste**2).sum() / (top**2).sum()})


def _world(
    name: str, simulate: Callable[..., Simulated], planted: str | None = None, **more: object
) -> World:
    more.setdefault("probes", BY_TAGS if planted else NO_GAP)
    return World(f"Channels: {name}", simulate, channels, {"programmed_breadth": planted}, **more)


WORLDS = (
    _world("alike", orders, probes=(*NO_GAP, *OTHER_SLICES), also_builds=["collective_diversity"]),
    _world("radio keeps a style", partial(orders, organic_switch=1, programmed_switch=0.1)),
    _world("organic plays albums", partial(orders, organic_switch=0.1, programmed_switch=1)),
    _world("mild runs", partial(orders, organic_switch=0.3, programmed_switch=0.15)),
    _world("half of radio is skipped", _changed(_skip_half)),
    _world("half of radio has no tag or vector", _changed(_lose_half)),
    _world("radio plays hits with more tags", _changed(_play_hits)),
    _world("forty sessions a year", partial(orders, sessions=40, days=365)),
    _world(
        "runs past midnight", _changed(_cross_midnight, organic_switch=1, programmed_switch=0.1)
    ),
    _world("undated counts", _changed(_count_plays, organic_switch=1, programmed_switch=1)),
    _world(
        "undated counts, radio keeps a style",
        _changed(_count_plays, organic_switch=1, programmed_switch=0.1),
    ),
    _world(
        "an eighth is undated, radio keeps a style",
        _changed(_lose_first_times, organic_switch=1, programmed_switch=0.1),
    ),
    _world("taste drifts, radio comes late", late_radio),
    _world("moods of a day, radio in bursts", partial(changing_taste, lasts=1, burst=4)),
    _world("moods of a week, radio by the week", partial(changing_taste, lasts=7, burst=7)),
    _world(
        "moods of a week, bursts out of step",
        partial(changing_taste, lasts=7, burst=5, aligned=False),
    ),
    _world(
        "faint moods of a week, radio by the week",
        partial(changing_taste, lasts=7, burst=7, sway=0.2),
    ),
    _world("moods and bursts of a fortnight", partial(changing_taste, lasts=14, burst=14)),
    _world("a coin labels sessions, trained vectors", trained),
    _world("radio keeps a style, trained vectors", partial(trained, runs=True)),
    _world("each channel has its own songs, trained vectors", partial(trained, apart=True)),
    _world("radio brings unseen songs, trained vectors", partial(trained, discovery=0.4), "higher"),
    _world("radio narrows by 40%", partial(narrower, narrowing=0.4), "lower"),
    _world("radio narrows by 15%", partial(narrower, narrowing=0.15), "lower"),
    _world(
        "radio narrows, with moods and bursts",
        partial(changing_taste, lasts=7, burst=7, narrowing=0.4),
        "lower",
    ),
)
