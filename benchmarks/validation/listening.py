"""Parts that the simulated worlds are put together from. They share no code with the product."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

STYLES, TAGS_PER_STYLE = 20, 12
FIRST_DAY = np.datetime64("2022-01-01", "s")
SECONDS_PER_DAY, SECONDS_PER_SONG, SESSIONS_PER_DAY = 86_400, 210, 5


@dataclass(frozen=True)
class Catalogue:
    """Song number `style * songs_per_style + rank`."""

    songs_per_style: int = 100

    @property
    def styles(self) -> np.ndarray:
        return np.arange(STYLES).repeat(self.songs_per_style)

    def tags(self, rng: np.random.Generator, per_song: int | np.ndarray = 4) -> pd.DataFrame:
        """Each song has some of the tags of its own style."""
        places = rng.permuted(np.tile(np.arange(TAGS_PER_STYLE), (len(self.styles), 1)), axis=1)
        song, tag = np.nonzero(places < np.reshape(per_song, (-1, 1)))
        number = self.styles[song] * TAGS_PER_STYLE + tag
        return pd.DataFrame({"item_id": song, "tag": np.char.add("tag", number.astype(str))})

    def vectors(self, rng: np.random.Generator) -> pd.DataFrame:
        """Scattered around a point for each style."""
        points = rng.normal(size=(STYLES, 16))[self.styles]
        columns = pd.DataFrame(rng.normal(points, 0.5)).add_prefix("v")
        return columns.assign(item_id=columns.index)

    def songs(
        self, rng: np.random.Generator, style: np.ndarray, among: int | None = None, skew: float = 1
    ) -> np.ndarray:
        """One of each style's first songs, by Zipf's law with this exponent."""
        chances = np.arange(1, 1 + (among or self.songs_per_style)) ** -float(skew)
        rank = rng.choice(len(chances), len(style), p=chances / chances.sum())
        return style * self.songs_per_style + rank


def tastes(rng: np.random.Generator, count: int, evenness: np.ndarray | None = None) -> np.ndarray:
    """A Dirichlet draw over styles in each row; by default from specialists to generalists."""
    if evenness is None:
        evenness = np.exp(rng.uniform(-3, 0.4, count))
    weights = rng.standard_gamma(np.reshape(evenness, (-1, 1)), (count, STYLES)) + 1e-12
    return weights / weights.sum(axis=1, keepdims=True)


def session_counts(
    rng: np.random.Generator, users: int, median: float, spread: float = 0.7
) -> np.ndarray:
    return rng.poisson(median * np.exp(spread * rng.normal(size=users)))


def streams(
    rng: np.random.Generator,
    sessions: np.ndarray,
    first_day: int | np.ndarray,
    end_day: int | np.ndarray,
    mean_length: float = 6,
) -> pd.DataFrame:
    """Each user's sessions at random between their days: user, session, day and second."""
    user = np.arange(len(sessions)).repeat(sessions)
    first, end = (
        SESSIONS_PER_DAY * np.broadcast_to(day, len(sessions))[user] for day in (first_day, end_day)
    )
    user, slot = np.unique([user, rng.integers(first, end)], axis=1)
    length = rng.geometric(1 / mean_length, len(user)).clip(max=40)
    session = np.arange(len(user)).repeat(length)
    position = np.arange(len(session)) - (length.cumsum() - length)[session]
    second = slot[session] * (SECONDS_PER_DAY // SESSIONS_PER_DAY) + SECONDS_PER_SONG * position
    day = slot[session] // SESSIONS_PER_DAY
    return pd.DataFrame({"user": user[session], "session": session, "day": day, "second": second})


def draw(rng: np.random.Generator, chances: np.ndarray) -> np.ndarray:
    """A column for each row."""
    below = chances.cumsum(axis=1)[:, :-1]
    return (below < rng.random((len(chances), 1))).sum(axis=1)


def styles(
    rng: np.random.Generator,
    heard: pd.DataFrame,
    taste: np.ndarray,
    switch: float | np.ndarray = 0.3,
    row: np.ndarray | None = None,
) -> np.ndarray:
    """A session keeps its style until it switches, so every stream's style follows the taste.

    `row` is each stream's row of `taste`, if that is not its user.
    """
    row = heard["user"].to_numpy() if row is None else row
    anew = (np.diff(heard["session"], prepend=-1) != 0) | (rng.random(len(heard)) < switch)
    return draw(rng, taste[row[anew]])[anew.cumsum() - 1]


def moment(days: int | np.ndarray) -> np.ndarray:
    return FIRST_DAY + np.asarray(days, np.int64) * SECONDS_PER_DAY


def events(heard: pd.DataFrame, song: np.ndarray, **columns: object) -> pd.DataFrame:
    played_at = FIRST_DAY + heard["second"].to_numpy()
    log = {"user_id": heard["user"].to_numpy(), "item_id": song, "played_at": played_at}
    return pd.DataFrame(log | columns)
