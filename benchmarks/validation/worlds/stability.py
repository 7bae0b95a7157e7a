"""Two years of listening, in which breadth changes or only seems to."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.special import expit
from scipy.stats import spearmanr

from benchmarks.validation import listening
from benchmarks.validation.listening import STYLES, Catalogue
from benchmarks.validation.trial import Probe, Simulated, World
from earspan.answers import stability

YEAR, MOOD_STRENGTH, CATALOGUE = 365, 0.7, Catalogue(songs_per_style=30)
MANY_USERS = 8000


@dataclass(frozen=True)
class Years:
    users: int = 400
    sessions_per_year: float = 25
    # The least evenness of a taste, as a logarithm. Where tastes differ little, activity shows.
    narrowest: float = -3
    days: tuple[int, int] = (0, 2 * YEAR)
    # The share of users who join in the first year, and of those who leave in the second.
    turnover: float = 0
    # The number and the length of a user's sessions differ between the years.
    uneven: bool = False
    # For so many days a user keeps a channel, and on the radio mostly one style.
    mood_days: int = 0
    # Shares of users whose taste in the second year is as broad in other styles, or is drawn anew.
    restyled: float = 0
    redrawn: float = 0
    # How much the log odds of the radio fall as the effective number of styles grows by e.
    exploring: float = 0

    def __call__(self, rng: np.random.Generator) -> Simulated:
        heard, song, radio = self._listening(rng)
        files = {
            "events": listening.events(heard, song, context=np.where(radio, "radio", "search")),
            "item_tags": CATALOGUE.tags(rng),
            "item_vectors": _equidistant(rng) if self.restyled else CATALOGUE.vectors(rng),
        }
        if not self.redrawn:
            return Simulated(files)
        return Simulated(files, {"reliability": _spearman(replace(self, redrawn=0))})

    def _listening(self, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        heard, taste = self._streams(rng), self._tastes(rng)
        row = (heard["day"] // YEAR * self.users + heard["user"]).to_numpy()
        habit = np.tile(rng.normal(size=self.users), 2) + rng.normal(0, 0.5, len(taste))
        chance = expit(habit + self.exploring * np.log(8 * (taste**2).sum(axis=1)) - 0.5)
        # Moods begin on a different day of the week for each user.
        spell = heard["session"]
        if self.mood_days:
            spell = row * 4 * YEAR + (heard["day"] + heard["user"] % 7) // self.mood_days
        _, first_stream, spell = np.unique(spell, return_index=True, return_inverse=True)
        of_spell = row[first_stream]
        radio = (rng.random(len(of_spell)) < chance[of_spell])[spell]
        style = listening.styles(rng, heard, taste, row=row)
        if self.mood_days:
            mood = listening.draw(rng, taste[of_spell])[spell]
            style = np.where(radio & (rng.random(len(heard)) < MOOD_STRENGTH), mood, style)
        return heard, CATALOGUE.songs(rng, style), radio

    def _streams(self, rng: np.random.Generator) -> pd.DataFrame:
        rate = self.sessions_per_year / YEAR * np.exp(0.7 * rng.normal(size=self.users))
        away = rng.integers(YEAR, size=(2, self.users)) * (
            rng.random((2, self.users)) < self.turnover
        )
        spans = (np.maximum(away[0], self.days[0]), YEAR), (YEAR, self.days[1] - away[1])
        years = []
        for year, (first, end) in enumerate(spans):
            spurt = np.exp(0.7 * self.uneven * rng.normal(size=self.users))
            sessions = rng.poisson(rate * spurt * (end - first))
            heard = listening.streams(rng, sessions, first, end, 10 if self.uneven else 6)
            if self.uneven:
                patience = rng.uniform(0.15, 1, self.users)[heard["user"]]
                heard = heard[rng.random(len(heard)) < patience]
            years.append(heard.assign(session=2 * heard["session"] + year))
        return pd.concat(years, ignore_index=True)

    def _tastes(self, rng: np.random.Generator) -> np.ndarray:
        """Every user's in the first year, and then in the second."""
        evenness = np.exp(rng.uniform(self.narrowest, 0.4, (2, self.users)))
        first, other = (listening.tastes(rng, self.users, own) for own in evenness)
        restyled, redrawn = rng.random((2, self.users, 1))
        second = np.where(restyled < self.restyled, rng.permuted(first, axis=1), first)
        return np.concatenate([first, np.where(redrawn < self.redrawn, other, second)])


def _equidistant(rng: np.random.Generator) -> pd.DataFrame:
    """Among scattered styles, other styles would be nearer or further apart: a true change."""
    columns = pd.DataFrame(rng.normal(np.eye(STYLES)[CATALOGUE.styles], 0.02)).add_prefix("v")
    return columns.assign(item_id=columns.index)


@cache
def _spearman(years: Years) -> float:
    """Of tag diversity, among very many users."""
    rng = np.random.default_rng(0)
    heard, song, _ = replace(years, users=MANY_USERS)._listening(rng)
    tags = pd.crosstab(*CATALOGUE.tags(rng).to_numpy().T, normalize="index").to_numpy()
    row = heard["day"] // YEAR * MANY_USERS + heard["user"]
    plays = coo_array((np.ones(len(song)), (row, song)), shape=(2 * MANY_USERS, len(tags)))
    by_tag = (plays @ tags).reshape(2, MANY_USERS, -1)
    by_tag = by_tag[:, (by_tag.sum(axis=2).round() >= 10).all(axis=0)]
    return float(spearmanr(*by_tag.sum(axis=2) ** 2 / (by_tag**2).sum(axis=2)).statistic)


def _probe(name: str, column: str, rows: str, truth: float | None) -> Probe:
    query = f"SELECT {column}, {column}_low, {column}_high FROM {rows} AND attribute = 'all'"
    return Probe(name, query, truth)


def _world(name: str, years: Years) -> World:
    yearly, organic = "stability_details WHERE grain = 'year'", "context_shifts WHERE source = "
    probes = [
        _probe("reliability", "reliability", f"{yearly} AND measure = 'herfindahl'", None)
        if years.redrawn
        else _probe("gap", "gap", yearly, 0),
        _probe("shift", "log_odds_ratio", f"{organic}'organic'", None if years.exploring else 0),
    ]
    planted = {"taste_change": "lower" if years.redrawn else None}
    return World(f"Stability: {name}", years, stability, planted, probes)


WORLDS = (
    _world("fixed tastes", Years()),
    _world("users join and leave", Years(narrowest=-1.2, turnover=0.5)),
    _world("activity differs between years", Years(narrowest=-1.2, uneven=True)),
    _world("the log runs from October to June", Years(sessions_per_year=50, days=(273, 546))),
    _world("moods last a day", Years(users=200, sessions_per_year=100, mood_days=1)),
    _world("moods last a week", Years(users=200, sessions_per_year=100, mood_days=7, turnover=0.5)),
    _world("other styles, as broad", Years(restyled=0.5)),
    _world("drift, and broadening is organic", Years(redrawn=0.3, exploring=1, turnover=0.5)),
)
