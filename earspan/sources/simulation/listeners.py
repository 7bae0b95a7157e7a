"""The simulated listeners: how active they are, and their taste in each year."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtr

from earspan.measures.arrays import Floats
from earspan.sources.simulation.catalogue import STYLES
from earspan.sources.simulation.service import Service


@dataclass(frozen=True)
class Listeners:
    ids: np.ndarray
    activity: Floats  # in standard deviations of its logarithm
    is_generalist: NDArray[np.bool_]  # by listener and year
    programmed: Floats  # by listener and year
    taste: Floats  # by listener, year and style

    def truth(self) -> pd.DataFrame:
        """Styles are those of the whole log; `kind` is that of its first year."""
        taste = self.taste.mean(axis=1)
        return pd.DataFrame(
            {
                "user_id": self.ids,
                "kind": np.where(self.is_generalist[:, 0], "generalist", "specialist"),
                "top_style": np.array(STYLES)[taste.argmax(axis=1)],
                "effective_styles": 1 / (taste**2).sum(axis=1),
                "activity": self.activity,
                "generalist_by_year": self.is_generalist.tolist(),
                "programmed_by_year": self.programmed.tolist(),
            }
        )


def make_listeners(rng: np.random.Generator, service: Service) -> Listeners:
    shape = (service.users, service.tastes)
    activity = rng.normal(size=service.users)
    link = service.active_breadth
    leaning = link * activity[:, None] + np.sqrt(1 - link**2) * rng.normal(size=shape)
    is_generalist = ndtr(-leaning) < service.generalists
    taste = _tastes(rng, is_generalist)
    for year in range(1, service.tastes):
        stays = rng.random(service.users) >= service.drift
        is_generalist[stays, year] = is_generalist[stays, year - 1]
        taste[stays, year] = taste[stays, year - 1]
    broadened = is_generalist.astype(np.float64) - is_generalist[:, :1]
    # A generator of its own leaves the rest of the service as it is without this dial.
    habit = service.mix_spread * np.random.default_rng([service.seed, 2]).normal(size=(shape[0], 1))
    programmed = expit(logit(service.programmed) + habit - service.exploring * broadened)
    ids = np.array([f"user{index:05}" for index in range(service.users)], dtype=object)
    return Listeners(ids, activity, is_generalist, programmed, taste)


def _tastes(rng: np.random.Generator, is_generalist: np.ndarray) -> Floats:
    """Each listener's shares of the styles. The first styles are the more popular."""
    popularity = 1 / np.arange(2, len(STYLES) + 2) ** 0.7
    concentration = np.where(is_generalist, 14.0, 1.5)[..., None]
    weights = rng.gamma(concentration * popularity / popularity.sum()) + 1e-9
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares
